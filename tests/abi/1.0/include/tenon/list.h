// Lists: the arrays of pointers, ending with null, that functions give through a parameter `list`.
#pragma once

#include <tenon/abi.h>

TN_BEGIN_C

// The caller owns a list, and frees it with this, on any thread. Ignores null. The items are never
// released singly: types and plugins are borrowed from the runtime, and all else lives as long as
// the list.
TN_API void tn_list_free(const void* list) TN_NOEXCEPT;

TN_END_C
