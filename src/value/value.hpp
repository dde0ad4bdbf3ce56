// Owning a dynamic value, and reading and writing values in the form that C code stores them in.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <tenon/value.h>

#include "lifetime/side_table.hpp"
#include "value/shape.hpp"

namespace tenon::core {

inline bool is_owned(tn_value value) noexcept { return (value.tag & TN_VALUE_OWNED) != 0; }

// Returns whether the value points at memory or at an object that it does not keep alive.
inline bool is_borrowed(tn_value value) noexcept {
    return TN_UNLIKELY(tn_value_kind(value) >= TN_KIND_STRING) && !is_owned(value);
}

inline std::string_view text_of(tn_value string) noexcept {
    return {static_cast<const char*>(string.as.data), tn_value_size(string)};
}

inline const Shape& shape_of(tn_value value) { return Shape::from_id(tn_value_shape(value)); }

inline bool is_handle(tn_value value) noexcept {
    return tn_value_kind(value) >= TN_KIND_OBJECT && tn_value_kind(value) <= TN_KIND_BOXED;
}

// Returns whether the value's data is an array of further values.
inline bool has_items(tn_value value) noexcept {
    const tn_kind kind = tn_value_kind(value);
    return kind == TN_KIND_LIST || (kind >= TN_KIND_RECORD && kind <= TN_KIND_VARIANT);
}

// If `value` is a bare number and `declared` is an enum, a duration or a time that is stored in
// such a number, marks the value with that shape. `declared` may be null.
inline tn_value with_mark(tn_value value, const Shape* declared) noexcept {
    if (!declared || !declared->needs_marks || !declared->plain() ||
        value.tag != number_info[declared->number].kind)
        return value;
    return declared->is_time() ? tn_value_time(declared->id, value)
                               : tn_value_enumerator(declared->id, value);
}

// Returns the values inside a list, a record, a map or a variant. Fails if the value is malformed.
std::span<const tn_value> items_of(tn_value value);

// Fails if a value at this depth would nest too deep.
void check_nesting(std::size_t depth);

// Owns a value, and frees or releases what the value points at when it is destroyed.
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

    // Makes a value with the tag of `like`, whose data is `bytes` of zeros. The caller fills the
    // data in before it shares the value, and then calls seal() if the value has items.
    static OwnedValue zeroed(tn_value like, std::size_t bytes);
    void seal() const;

    // Takes ownership of the caller's reference to an object. A null pointer gives the value none.
    static OwnedValue adopt(tn_object* object) noexcept {
        return OwnedValue(object ? tn_value_view(TN_KIND_OBJECT | TN_VALUE_OWNED, object, 0)
                                 : tn_value_none());
    }

    // Takes a new reference to an object, a function or a box.
    static OwnedValue share(tn_kind kind, tn_object* handle) {
        return copy(tn_value_handle(kind, handle));
    }

    // Returns the object, function or box that the value holds, or null if the value is none.
    tn_object* handle() const noexcept { return value_.as.object; }
    tn_value get() const noexcept { return value_; }
    tn_value detach() noexcept { return std::exchange(value_, tn_value{}); }

private:
    // Clears `value`. It takes the value by copy, not by pointer, so that the compiler can keep an
    // OwnedValue in registers.
    static void release(tn_value value) noexcept;

    tn_value value_{};
};

// Turns a weak reference into a strong reference. `table` is the side table that an object's weak
// references point to. Returns none if the object is gone or being destroyed.
inline OwnedValue strong_reference(SideTable& table) noexcept {
    return OwnedValue::adopt(table.retain_object());
}

// Stores a value in a C caller's `result`. If that is null, the value is dropped.
TN_INLINE void hand_over(OwnedValue value, tn_value* result) noexcept {
    if (!result) return;
    // Copy the value's two words one at a time. They were just stored separately, and one wide load
    // of both would stall the processor.
    const tn_value given = value.detach();
    result->tag = given.tag;
    result->as.u = given.as.u;
}

// These read and write a C number of the type `number`, at an address that need not be aligned. The
// value given to store_number() must fit that type.
tn_value load_number(tn_number number, const void* from) noexcept;
void store_number(tn_number number, tn_value value, void* to) noexcept;

// Reads the C value at `from`, whose type `shape` is plain. An enumerator or a time is marked with
// its shape. For a struct, the result borrows from `from`.
tn_value load_plain(const Shape& shape, const void* from) noexcept;

// Writes `value` to `to` as a C value of the plain type `shape`, which the value must already have.
void store_plain(const Shape& shape, tn_value value, void* to) noexcept;

// Returns element `index` of an array or a list. The result borrows from `sequence`.
tn_value element_of(tn_value sequence, std::size_t index) noexcept;

} // namespace tenon::core
