// Text made at compile time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tenon::detail {

// Text is written twice: without a buffer to learn its size, and then into one.
struct Writer {
    constexpr Writer& operator<<(char letter) {
        if (buffer) buffer[size] = letter;
        ++size;
        return *this;
    }
    constexpr Writer& operator<<(const char* text) {
        while (*text) *this << *text++;
        return *this;
    }
    constexpr void number(std::uint64_t value) {
        if (value >= 10) number(value / 10);
        *this << static_cast<char>('0' + value % 10);
    }

    char* buffer = nullptr;
    std::size_t size = 0;
};

template <std::size_t Size> struct Text {
    char letters[Size + 1] = {};
};

template <class Source> constexpr std::size_t text_size(const Source& source) {
    Writer writer;
    source.spell(writer);
    return writer.size;
}

template <class Source> constexpr auto text_of() {
    Text<text_size(Source())> text;
    Writer writer{text.letters};
    Source().spell(writer);
    return text;
}

// Whether it can stand between angle brackets in a signature.
constexpr bool is_valid_name(const char* name) {
    for (const char* letter = name; *letter; ++letter)
        if (*letter == ' ' || *letter == '<' || *letter == '>') return false;
    return *name != '\0';
}

} // namespace tenon::detail
