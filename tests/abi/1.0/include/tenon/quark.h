// Quarks: strings interned as integers. They last as long as the process; any thread may use them.
#pragma once

#include <tenon/abi.h>

TN_BEGIN_C

// Equal strings have the same quark. Zero is no quark.
typedef uint32_t tn_quark;

// Copies the text. Zero only for null, or without memory.
TN_API tn_quark tn_quark_intern(const char* text) TN_NOEXCEPT;

// Zero if the text has never been interned.
TN_API tn_quark tn_quark_find(const char* text) TN_NOEXCEPT;

// Null if it is not a quark.
TN_API const char* tn_quark_text(tn_quark quark) TN_NOEXCEPT;

TN_END_C
