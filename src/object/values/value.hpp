// Owned values, and the passage between values and plain memory.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <tenon/value.h>

#include "object/values/shape.hpp"

namespace tenon::core {

inline bool is_owned(tn_value value) noexcept { return (value.tag & TN_VALUE_OWNED) != 0; }

// Whether it points at memory or at an object that it does not keep alive.
inline bool is_borrowed(tn_value value) noexcept {
    return TN_UNLIKELY(tn_value_kind(value) >= TN_KIND_STRING) && !is_owned(value);
}

inline std::string_view text_of(tn_value string) noexcept {
    return {static_cast<const char*>(string.as.data), tn_value_size(string)};
}

inline std::span<const tn_value> items_of(tn_value list) noexcept {
    return {static_cast<const tn_value*>(list.as.data), tn_value_size(list)};
}

inline const Shape& shape_of(tn_value structure) {
    return Shape::from_id(static_cast<tn_shape>(tn_value_size(structure)));
}

// Clears its value when it goes.
class OwnedValue {
public:
    OwnedValue() = default;
    explicit OwnedValue(tn_value adopted) noexcept : value_(adopted) {}
    OwnedValue(OwnedValue&& other) noexcept : value_(other.detach()) {}
    OwnedValue& operator=(OwnedValue&& other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    TN_INLINE ~OwnedValue() {
        if (TN_UNLIKELY(is_owned(value_))) release(value_);
    }

    static OwnedValue copy(tn_value value);
    static OwnedValue string(std::string_view text) {
        return copy(tn_value_string(text.data(), text.size()));
    }

    static OwnedValue adopt(tn_object* object) noexcept {
        return OwnedValue(object ? tn_value_view(TN_KIND_OBJECT | TN_VALUE_OWNED, object, 0)
                                 : tn_value_none());
    }
    static OwnedValue share(tn_kind kind, tn_object* handle) {
        return copy(tn_value_handle(kind, handle));
    }

    tn_object* handle() const noexcept { return value_.as.object; } // Null for none.
    tn_value get() const noexcept { return value_; }
    tn_value detach() noexcept { return std::exchange(value_, tn_value{}); }

private:
    static void release(tn_value value) noexcept; // By value, so that this can live in registers.

    tn_value value_{};
};

// Between values and numbers of any alignment. The value must fit.
tn_value load_number(tn_number number, const void* from) noexcept;
void store_number(tn_number number, tn_value value, void* to) noexcept;

// Borrows from `from` if the shape is a struct.
tn_value load_plain(const Shape& shape, const void* from) noexcept;

// The value must conform.
void store_plain(const Shape& shape, tn_value value, void* to) noexcept;

// An element of an array or a list, borrowed.
tn_value element_of(tn_value sequence, std::size_t index) noexcept;

} // namespace tenon::core
