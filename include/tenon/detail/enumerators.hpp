// Finds the enumerators of an enum that no TENON_ENUM describes.
//
// The compiler spells a value of an enum by its name if it has one, and as a cast otherwise. So
// this has the compiler spell many values: all from -128 to 255, the powers of two and the round
// numbers. Around each enumerator that this finds, it looks at further values for as long as it
// finds more.
#pragma once

#include <utility>

#include <tenon/detail/type_name.hpp>

#ifdef __cpp_impl_reflection
#include <meta>
#endif

// Before version 20, Clang reports a number that an enum cannot hold in a way that no template can
// test for, but it also accepts that number if told to.
#ifdef __clang__
#pragma clang diagnostic push
#if __has_warning("-Wenum-constexpr-conversion")
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif
#endif

namespace tenon::detail {

template <std::size_t Count> struct Names {
    constexpr bool any() const {
        for (const Word& each : names)
            if (each.size > 0) return true;
        return false;
    }

    Word names[Count] = {}; // A value that is no enumerator has an empty name.
};

// Splits the text "... = {Mode::idle, (Mode)1}]", which Clang writes with angle brackets.
template <std::size_t Count> constexpr Names<Count> read_names(const char* text) {
    Names<Count> found;
    while (*text != '=') ++text;
    text += 3;
    for (Word& name : found.names) {
        for (int depth = 0; depth > 0 || (*text != ',' && *text != '}' && *text != '>'); ++text)
            depth += (*text == '(' || *text == '<' || *text == '{') -
                     (*text == ')' || *text == '>' || *text == '}');
        const Word last = last_word(text++);
        if (last.text[0] > '9' && last.text[-1] != ')') name = last;
    }
    return found;
}

template <auto... Values> consteval const char* spell_values() { return __PRETTY_FUNCTION__; }

// An enum without a fixed underlying type holds only as many bits as its enumerators need, and
// Clang refuses any other constant. This is the number of those bits, apart from the sign.
template <class E, int Bits = 0> constexpr int count_value_bits() {
    using Integer = std::underlying_type_t<E>;
    constexpr int all = 8 * sizeof(E) - std::is_signed_v<Integer>;
#ifdef __clang__
    if constexpr (Bits < all && !requires { E{Integer()}; }) {
        constexpr Integer bit = Integer{1} << Bits;
        if constexpr (requires { typename std::integral_constant<E, static_cast<E>(bit)>; })
            return count_value_bits<E, Bits + 1>();
        return Bits;
    }
#endif
    return all;
}

template <class E> constexpr int value_bits = count_value_bits<E>();

template <class E> constexpr bool can_hold(std::uint64_t bits) {
    const bool is_negative = std::is_signed_v<std::underlying_type_t<E>> && bits >> 63;
    return value_bits<E> == 64 || (is_negative ? ~bits : bits) >> (value_bits<E> % 64) == 0;
}

// Returns the name of each of the Numbers. The name of one that E cannot hold means nothing.
template <class E, class Numbers, std::size_t... I>
consteval auto names_of(std::index_sequence<I...>) {
    return read_names<sizeof...(I)>(
        spell_values<__builtin_bit_cast(
            E, static_cast<std::underlying_type_t<E>>(can_hold<E>(Numbers::at(I)) ? Numbers::at(I)
                                                                                  : 0))...>());
}

struct LikelyValues {
    static constexpr std::size_t count = 384 + 56 + 2 * 9 * 7 + 15 * 6;

    static constexpr std::uint64_t at(std::size_t i) {
        if (i < 384) return i - 128;
        if (i < 384 + 56) return std::uint64_t{256} << (i - 384);
        i -= 384 + 56;
        if (i >= 126) return ((i - 126) % 15 + 1) << (8 + 4 * ((i - 126) / 15));
        std::uint64_t round = (i / 2 % 9 + 1) * 100; // A list may start at 1000, or at 1001.
        for (std::size_t zeros = i / 18; zeros > 0; --zeros) round *= 10;
        return round + i % 2;
    }
};

// A block is a run of 32 values that starts at a multiple of 32.
template <std::uint64_t Start> struct Block {
    static constexpr std::uint64_t at(std::size_t i) { return Start + i; }
};

template <class E> struct TN_HIDDEN Enumerators {
    // Clang knows the enumerators of an enum in a class template only once one has been looked up.
    static_assert(!requires { E::tenon_no_enumerator; });

    // A sorted set of the starts of blocks.
    struct Blocks {
        constexpr bool add(std::uint64_t start) {
            for (std::size_t i = 0; i < count; ++i)
                if (starts[i] == start) return false;
            std::size_t at = count++;
            for (; at > 0 &&
                   static_cast<std::int64_t>(starts[at - 1]) > static_cast<std::int64_t>(start);
                 --at)
                starts[at] = starts[at - 1];
            starts[at] = start;
            return true;
        }

        std::uint64_t starts[LikelyValues::count] = {};
        std::size_t count = 0;
    };

    static consteval Blocks likely_blocks() {
        const auto found = names_of<E, LikelyValues>(
            std::make_index_sequence<sizeof(E) == 1 ? 384 : LikelyValues::count>());
        Blocks blocks;
        for (std::size_t i = 0; i < sizeof found.names / sizeof(Word); ++i)
            if (found.names[i].size > 0 && can_hold<E>(LikelyValues::at(i)))
                blocks.add(LikelyValues::at(i) & ~std::uint64_t{31});
        return blocks;
    }

    static constexpr void write_one(Writer& out, Word name, std::uint64_t bits) {
        name.write(out);
        using Integer = std::underlying_type_t<E>;
        if constexpr (std::is_same_v<Integer, char>) // A plain char passes as u8.
            (out << '=').number(bits & 0xff);
        else
            (out << '=').integer(bits, std::is_signed_v<Integer>);
        out << ',';
    }

    template <std::uint64_t Start> static constexpr void write_from(Writer& out, Blocks& written) {
        constexpr auto found = names_of<E, Block<Start>>(std::make_index_sequence<32>());
        if (!written.add(Start)) return;
        for (std::size_t i = 0; i < 32; ++i)
            if (found.names[i].size > 0 && can_hold<E>(Start + i))
                write_one(out, found.names[i], Start + i);
        if constexpr (found.any() && can_hold<E>(Start + 32)) write_from<Start + 32>(out, written);
    }

    // Writes "idle=0,run=1,", or nothing if no enumerator is found.
    constexpr void write(Writer& out) const {
#ifdef __cpp_impl_reflection
        for (const std::meta::info each : std::meta::enumerators_of(^^E)) {
            const std::string_view name = std::meta::identifier_of(each);
            write_one(out, {name.data(), name.size()},
                      static_cast<std::uint64_t>(std::meta::extract<E>(each)));
        }
#else
        constexpr Blocks likely = likely_blocks();
        Blocks written;
        [&]<std::size_t... I>(std::index_sequence<I...>) {
            (write_from<likely.starts[I]>(out, written), ...);
        }(std::make_index_sequence<likely.count>());
#endif
    }
};

template <class E> TN_HIDDEN inline constexpr auto enumerators_of = text_of<Enumerators<E>>();

} // namespace tenon::detail

#ifdef __clang__
#pragma clang diagnostic pop
#endif
