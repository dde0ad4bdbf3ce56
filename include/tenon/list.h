// Freeing lists. A list is a null-terminated array of pointers, which a function gives through a
// parameter named `list`.
#pragma once

#include <tenon/abi.h>

TN_BEGIN_C

// Frees a list, on any thread. Ignores null. Never release the items themselves: types and plugins
// are borrowed from the runtime, and all other items are freed with the list.
TN_API void tn_list_free(const void* list) TN_NOEXCEPT;

TN_END_C
