// The build includes this before any header of Cap'n Proto.
//
// Version 0.9 relies on C++20 to reverse the operands of these comparisons. Clang 16, GCC 13 and
// later no longer do so for a class that declares both == and !=.
#pragma once

#include <capnp/common.h>
#include <kj/string.h>

#if CAPNP_VERSION < 10000
namespace kj {
inline bool operator==(const char* left, const StringPtr& right) { return right.operator==(left); }
inline bool operator!=(const char* left, const StringPtr& right) { return right.operator!=(left); }
} // namespace kj
#endif
