// Codecs that pass the standard library's strings, vectors, optionals and times between binaries.
// The other containers, and these if their elements are structs or such containers, are native.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/detail/described.hpp>
#include <tenon/detail/native.hpp>
#include <tenon/detail/time.hpp>

namespace tenon::detail {

template <class T>
    requires std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>
struct Codec<T> : CodecBase<> {
    static constexpr bool is_view = std::is_same_v<T, std::string_view>;

    static constexpr void write(Writer& out) { out << "str"; }
    static tn_value lend(const T& text, Scratch&) {
        return tn_value_string(text.data(), text.size());
    }
    static T read(tn_value value) {
        return T(std::string_view(static_cast<const char*>(value.as.data), tn_value_size(value)));
    }
};

template <class T>
    requires Number<std::remove_const_t<T>>
struct Codec<std::span<T>> : CodecBase<> {
    static constexpr bool is_view = true;

    static constexpr void write(Writer& out) {
        CodecOf<T>::write(out << (std::is_const_v<T> ? "list<" : "buffer<"));
        out << '>';
    }
    static tn_value lend(std::span<T> items, Scratch&) {
        if constexpr (std::is_const_v<T>)
            return tn_value_array(CodecOf<T>::number, items.data(), items.size());
        else
            return tn_value_buffer(CodecOf<T>::number, items.data(), items.size());
    }
    static std::span<T> read(tn_value value) {
        return {static_cast<T*>(const_cast<void*>(value.as.data)), tn_value_size(value)};
    }
};

template <class T>
    requires(!Codec<T>::is_native)
struct Codec<std::vector<T>> : CodecBase<> {
    static constexpr bool is_view = CodecOf<T>::is_view;

    static constexpr void write(Writer& out) {
        CodecOf<T>::write(out << "list<");
        out << '>';
    }
    static tn_value lend(const std::vector<T>& items, Scratch& scratch) {
        if constexpr (Number<T>) {
            return tn_value_array(CodecOf<T>::number, items.data(), items.size());
        } else {
            tn_value* const lent = scratch.items(items.size());
            for (std::size_t i = 0; i < items.size(); ++i)
                lent[i] = CodecOf<T>::lend(items[i], scratch);
            return tn_value_list(lent, items.size());
        }
    }
    static std::vector<T> read(tn_value value) {
        const std::size_t count = tn_value_size(value);
        if constexpr (Number<T>) {
            const auto* const first = static_cast<const T*>(value.as.data);
            return std::vector<T>(first, first + count);
        } else {
            std::vector<T> items;
            items.reserve(count);
            for (const tn_value item :
                 std::span(static_cast<const tn_value*>(value.as.data), count))
                items.push_back(CodecOf<T>::read(item));
            return items;
        }
    }
};

template <class T>
    requires(!Codec<T>::is_native)
struct Codec<std::optional<T>> : CodecBase<> {
    static constexpr bool is_view = CodecOf<T>::is_view;
    static constexpr bool may_be_none = true;

    static constexpr void write(Writer& out) {
        CodecOf<T>::write(out << "opt<");
        out << '>';
    }
    static tn_value lend(const std::optional<T>& item, Scratch& scratch) {
        return item ? CodecOf<T>::lend(*item, scratch) : tn_value_none();
    }
    static std::optional<T> read(tn_value value) {
        if (tn_value_kind(value) == TN_KIND_NONE) return std::nullopt;
        return CodecOf<T>::read(value);
    }
};

// The Codec of a duration or a time point T, whose ticks are those of the duration D.
template <class T, class D> struct TicksCodec : CodecBase<Wire<typename D::rep>> {
    using Ticks = Wire<typename D::rep>;

    static constexpr void write(Writer& out) {
        if constexpr (std::is_same_v<T, D>)
            out << "duration<";
        else
            name_of<typename T::clock>.write(out << "time<"), out << ',';
        Codec<Ticks>::write(out);
        (out << ',').number(D::period::num);
        (out << '/').number(D::period::den);
        out << '>';
    }
    static Ticks to_wire(T time) { return (time - T()).count(); }
    static T from_wire(Ticks ticks) { return T(D(ticks)); }
    static tn_value lend(T time, Scratch& scratch) {
        return tn_value_time(shape_of<T>(), Codec<Ticks>::lend(to_wire(time), scratch));
    }
    static T read(tn_value value) { return from_wire(Codec<Ticks>::read(value)); }
};

template <class Count, class Unit>
struct Codec<std::chrono::duration<Count, Unit>>
    : TicksCodec<std::chrono::duration<Count, Unit>, std::chrono::duration<Count, Unit>> {};

template <class Clock, class D>
struct Codec<std::chrono::time_point<Clock, D>> : TicksCodec<std::chrono::time_point<Clock, D>, D> {
};

} // namespace tenon::detail
