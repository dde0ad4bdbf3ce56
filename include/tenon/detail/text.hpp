// Building text, such as signatures and manifests, at compile time.
#pragma once

#include <cstddef>
#include <cstdint>

#include <tenon/detail/compiler.h>
#include <tenon/detail/note.h>

namespace tenon::detail {

// Remembers the classes that a walk through a type has come to, since a type may contain itself.
struct Records {
    struct Visit {
        std::size_t number; // Counts the different classes of this name, from 1.
        bool is_new;
    };

    constexpr Records() {} // NOLINT(*-member-init, *-equals-default): zeroing slows the compiler.

    constexpr Visit add(const char* id, std::uint64_t name) {
        std::size_t number = 1;
        for (std::size_t i = 0; i < count; number += names[i++] == name ? 1 : 0)
            if (ids[i] == id && names[i] == name) return {number, false};
        ids[count] = id;
        names[count++] = name;
        return {number, true};
    }

    std::size_t count = 0;
    const char* ids[512];
    std::uint64_t names[512];
};

// Appends text to a buffer. Each text is written twice: first without a buffer to learn its size,
// and then into a buffer of that size.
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

    constexpr void integer(std::uint64_t bits, bool is_signed) {
        const bool negative = is_signed && bits >> 63;
        (*this << (negative ? "-" : "")).number(negative ? 0 - bits : bits);
    }

    // Writes the double with the given bits as a hexadecimal float, which loses no precision.
    constexpr void hex_float(std::uint64_t bits) {
        const std::uint64_t exponent = bits >> 52 & 0x7ff;
        *this << (bits >> 63 ? "-" : "");
        if (exponent == 0x7ff) {
            *this << (bits << 12 ? "nan" : "inf");
            return;
        }
        *this << (exponent ? "0x1." : "0x0.");
        for (int shift = 48; shift >= 0; shift -= 4)
            *this << "0123456789abcdef"[bits >> shift & 15];
        (*this << 'p').integer((exponent ? exponent : 1) - 1023, true);
    }

    char* buffer = nullptr;
    std::size_t size = 0;
    Records* records = nullptr; // The records that a signature has spelled out so far.
};

template <std::size_t Size> struct Text {
    char chars[Size + 1] = {};
};

// A string literal in a form that can be a template argument.
template <std::size_t Size> struct Literal {
    constexpr Literal(const char (&text)[Size]) {
        for (std::size_t i = 0; i < Size; ++i) chars[i] = text[i];
    }

    char chars[Size] = {};
};

// A copy of the string `Text` with hidden visibility. Pointing at the template argument itself
// would create a symbol that other binaries can see.
template <Literal Text> TN_HIDDEN inline constexpr auto text_of_literal = Text;

template <class Source> constexpr std::size_t text_size(const Source& source) {
    Records records;
    Writer writer{nullptr, 0, &records};
    source.write(writer);
    return writer.size;
}

template <class Source> constexpr auto text_of() {
    Text<text_size(Source())> text;
    Records records;
    Writer writer{text.chars, 0, &records};
    Source().write(writer);
    return text;
}

constexpr bool is_same_text(const char* one, const char* other) {
    while (*one && *one == *other) ++one, ++other;
    return *one == *other;
}

// Returns true if `name` can appear between angle brackets in a signature.
constexpr bool is_valid_name(const char* name) {
    for (const char* letter = name; *letter; ++letter)
        if (*letter == ' ' || *letter == '<' || *letter == '>') return false;
    return *name != '\0';
}

} // namespace tenon::detail
