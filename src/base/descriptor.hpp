// Checks the descriptor structs that callers pass to the C API. Each starts with its own size,
// since the caller may have been built against older or newer headers.
#pragma once

#include <cstddef>

#include "base/failure.hpp"

namespace tenon::core {

// Returns `*desc`. Fails if `desc` is null or its `size` field is less than sizeof(Desc); `what`
// names it in the error. A larger size is accepted, since newer headers may have added fields.
template <class Desc> const Desc& require_descriptor(const Desc* desc, const char* what) {
    if (require(desc, what).size < sizeof(Desc))
        fail(TN_INVALID_ARGUMENT, "{} gives its size as {}, not {}", what, desc->size,
             sizeof(Desc));
    return *desc;
}

// Returns element `index` of an array whose elements are `stride` bytes apart.
template <class T> const T& element(const T* array, std::size_t stride, std::size_t index) {
    if (!array || stride < sizeof(T) || stride % alignof(T) != 0)
        fail(TN_INVALID_ARGUMENT, "its array is null, or the size of its elements is wrong");
    return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(array) + index * stride);
}

inline const char* require_name(const char* name, const char* what) {
    if (!name || !*name) fail(TN_INVALID_ARGUMENT, "{} is empty", what);
    return name;
}

} // namespace tenon::core
