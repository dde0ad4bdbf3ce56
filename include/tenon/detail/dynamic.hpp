// Passing C++ arguments to the dynamic calls of the C API, and receiving their results.
#pragma once

#include <span>
#include <string>

#include <tenon/value.hpp>

namespace tenon::detail {

// Takes ownership of a result that a C function has just stored. It loads the two words separately,
// because one wide load just after two narrow stores stalls the processor.
TN_INLINE Value adopt_result(const tn_value& result) noexcept {
    tn_value value = tn_value_uint(__atomic_load_n(&result.as.u, __ATOMIC_RELAXED));
    value.tag = __atomic_load_n(&result.tag, __ATOMIC_RELAXED);
    return Value::adopt(value);
}

// Returns a tn_value that borrows from an argument of a dynamic call. Besides types with a Codec,
// it accepts C strings, nullptr and std::nullopt.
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

template <std::size_t Count> using ArgumentArray = tn_value[Count > 0 ? Count : 1];

// Converts the C++ `arguments` to tn_values and calls `call(values, count, &result, &error)`.
// Returns the result, or throws the error.
template <class Call, class... A> TN_INLINE Value call_dynamic(Call call, const A&... arguments) {
    [[maybe_unused]] Scratch scratch;
    const ArgumentArray<sizeof...(A)> lent = {lend_argument(arguments, scratch)...};
    tn_value result; // NOLINT(*-member-init): set on success.
    checked(call, lent, sizeof...(A), &result);
    return adopt_result(result);
}

template <class Call> Value call_dynamic_with(Call call, std::span<const Value> arguments) {
    static_assert(sizeof(Value) == sizeof(tn_value));
    tn_value result{};
    checked(call, reinterpret_cast<const tn_value*>(arguments.data()), arguments.size(), &result);
    return Value::adopt(result);
}

// Calls a C function whose output is an owned string, and returns that as a std::string.
template <class Function, class... Args> std::string string_from(Function function, Args... args) {
    tn_value text{};
    checked(function, args..., &text);
    return Codec<std::string>::read(Value::adopt(text).handle());
}

template <class T> T value_or_default([[maybe_unused]] const Value& value) {
    if constexpr (!std::is_void_v<T>) return value.kind() == TN_KIND_NONE ? T() : value.as<T>();
}

} // namespace tenon::detail
