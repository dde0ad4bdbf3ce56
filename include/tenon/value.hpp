// Values whose type is known only at run time.
#pragma once

#include <string>
#include <utility>

#include <tenon/describe.hpp>
#include <tenon/detail/containers.hpp>

namespace tenon {

// Anything that can cross between binaries, or none. It owns its contents, which are immutable and
// shared between copies.
class Value {
public:
    Value() = default;
    Value(std::nullopt_t) noexcept {}
    Value(const char* text)
        : value_(text ? detail::own_copy_of(std::string_view(text)) : tn_value{}) {}
    template <class T>
        requires(!std::is_same_v<T, Value> && detail::Crosses<T>)
    Value(const T& value) : value_(detail::own_copy_of(value)) {}

    Value(const Value& other) : value_(detail::own(other.value_)) {}
    Value(Value&& other) noexcept : value_(std::exchange(other.value_, {})) {}
    Value& operator=(Value other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    ~Value() {
        if (value_.tag & TN_VALUE_OWNED) tn_value_clear(&value_);
    }

    tn_kind kind() const noexcept { return tn_value_kind(value_); }

    // Throws if the value is of another type, or is a number that does not fit.
    template <class T> T as() const {
        static_assert(!detail::CodecOf<T>::is_view,
                      "tenon: a view could outlive the value; use std::string or std::vector");
        Value converted;
        detail::checked(tn_value_convert, value_, detail::shape_of<T>(), &converted.value_);
        return detail::CodecOf<T>::read(converted.value_);
    }

    // For people to read.
    std::string to_string() const {
        Value text;
        detail::checked(tn_value_format, value_, &text.value_);
        return detail::Codec<std::string>::read(text.value_);
    }

    // To and from the C API.
    static Value adopt(tn_value owned) noexcept {
        Value value;
        value.value_ = owned;
        return value;
    }
    tn_value handle() const noexcept { return value_; }

private:
    tn_value value_{};
};

namespace detail {

template <> struct Codec<Value> : CodecBase<> {
    static constexpr bool may_be_none = true;

    static constexpr void spell(Writer& out) { out << "any"; }
    static tn_value lend(const Value& value, Scratch&) { return value.handle(); }
    static Value read(tn_value value) { return Value::adopt(own(value)); }
};

// An argument of a dynamic call, which may also be a literal.
template <class T> TN_INLINE tn_value lend_argument(const T& argument, Scratch& scratch) {
    if constexpr (std::is_same_v<T, std::nullopt_t> || std::is_null_pointer_v<T>) {
        return tn_value_none();
    } else if constexpr (std::is_convertible_v<const T&, const char*>) {
        const char* const text = argument;
        return text ? Codec<std::string_view>::lend(text, scratch) : tn_value_none();
    } else {
        return CodecOf<T>::lend(argument, scratch);
    }
}

} // namespace detail
} // namespace tenon
