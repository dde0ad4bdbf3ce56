// Codecs that pass the standard library's strings and containers between binaries.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/detail/codec.hpp>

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

template <class T> struct Codec<std::vector<T>> : CodecBase<> {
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

template <class T> struct Codec<std::optional<T>> : CodecBase<> {
    static_assert(!CodecOf<T>::may_be_none,
                  "tenon: this type can be empty already; use it without std::optional");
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

} // namespace tenon::detail
