// Builds the null-terminated arrays that the listing functions of the C API return.
#pragma once

#include <memory>
#include <vector>

namespace tenon::core {

// Copies `items` into a new array, which keeps `owner` alive until tn_list_free() frees it.
const void* make_list(const std::vector<const void*>& items, std::shared_ptr<const void> owner);

template <class T>
const T* const* make_list(const std::vector<const T*>& items,
                          std::shared_ptr<const void> owner = {}) {
    const std::vector<const void*> untyped(items.begin(), items.end());
    return static_cast<const T* const*>(make_list(untyped, std::move(owner)));
}

} // namespace tenon::core
