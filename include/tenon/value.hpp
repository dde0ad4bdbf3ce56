// Value, which holds a value whose type is known only at run time.
#pragma once

#include <string>
#include <utility>

#include <tenon/describe.hpp>
#include <tenon/detail/containers.hpp>
#include <tenon/detail/handle.hpp>
#include <tenon/state.hpp>

namespace tenon {

// Holds any value that can be passed between binaries, or nothing ("none"). A Value owns its
// contents, which are immutable and shared between copies.
class Value {
public:
    Value() = default;
    Value(std::nullopt_t) noexcept {}
    Value(const char* text)
        : value_(text ? detail::to_owned_value(std::string_view(text)) : tn_value{}) {}
    template <class T>
        requires(!std::is_same_v<T, Value> && detail::HasCodec<T>)
    Value(const T& value) : value_(detail::to_owned_value(value)) {}

    Value(const Value& other) : value_(detail::to_owned(other.value_)) {}
    Value(Value&& other) noexcept : value_(std::exchange(other.value_, {})) {}
    Value& operator=(Value other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    TN_INLINE ~Value() {
        if (value_.tag & TN_VALUE_OWNED) clear(value_);
    }

    tn_kind kind() const noexcept { return tn_value_kind(value_); }

    // Converts the value to a T. Throws if it has another type, or is a number that does not fit.
    template <class T> TN_INLINE T as() const {
        static_assert(!detail::CodecOf<T>::is_view,
                      "tenon: a view could outlive the value; use std::string or std::vector");
        if constexpr (std::is_arithmetic_v<T>) {
            // Fast path: a number that survives the round trip through T needs no conversion.
            const T read = detail::CodecOf<T>::read(value_);
            detail::Scratch none;
            const tn_value again = detail::CodecOf<T>::lend(read, none);
            if (TN_LIKELY(again.tag == value_.tag && again.as.u == value_.as.u)) return read;
        }
        return convert<T>(value_);
    }

    // Parses text as a T: `Value::parse<std::vector<int>>("[1, 2]")`. Throws if the text is not a
    // valid T.
    template <class T> static T parse(detail::Name text) {
        Value parsed;
        checked(tn_value_parse, text.c_str(), detail::shape_of<T>(), &parsed.value_);
        return parsed.as<T>();
    }

    // Returns the field of a struct, or the entry of a map, that has this name. Throws if there is
    // none.
    Value field(detail::Name name) const {
        tn_value found{};
        if (!tn_value_field(value_, name.c_str(), &found))
            throw Error(TN_NOT_FOUND, std::string("the value has no field ") + name.c_str());
        return adopt(detail::to_owned(found));
    }

    // These format the value for people to read. to_text() gives enumerators by their names.
    // to_string() gives them as numbers, unless they are inside a struct, a map or a variant.
    std::string to_text() const { return format(tn_value_to_text); }
    std::string to_string() const { return format(tn_value_to_string); }

    // adopt() takes ownership of a value from the C API. handle() returns the tn_value for the C
    // API, without passing on ownership.
    static Value adopt(tn_value owned) noexcept {
        Value value;
        value.value_ = owned;
        return value;
    }
    tn_value handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return value_; }

private:
    std::string format(decltype(&tn_value_to_text) write) const {
        Value text;
        checked(write, value_, &text.value_);
        return detail::Codec<std::string>::read(text.value_);
    }

    // clear() and convert() take the tn_value by copy, so that the address of a Value never escapes
    // and the compiler can keep it in registers.
    TN_SLOW static void clear(tn_value value) noexcept { tn_value_clear(&value); }
    template <class T> TN_SLOW static T convert(tn_value value) {
        if constexpr (detail::CodecOf<T>::is_native) return detail::CodecOf<T>::read(value);
        Value converted;
        checked(tn_value_convert, value, detail::shape_of<T>(), &converted.value_);
        return detail::CodecOf<T>::read(converted.value_);
    }

    tn_value value_{};
};

namespace detail {

template <> struct Codec<Value> : CodecBase<> {
    static constexpr bool may_be_none = true;

    static constexpr void write(Writer& out) { out << "any"; }
    static tn_value lend(const Value& value, Scratch&) { return value.handle(); }
    static Value read(tn_value value) { return Value::adopt(to_owned(value)); }
};

} // namespace detail

} // namespace tenon
