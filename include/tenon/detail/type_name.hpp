// Finds the names of types and members at compile time, in the text that the compiler gives for
// the signature of a function template. The standard library's templates are recognised by their
// names, so that Tenon's headers need not include theirs.
#pragma once

#include <initializer_list>
#include <string_view>
#include <type_traits>

#include <tenon/detail/text.hpp>

namespace tenon::detail {

template <class... T> struct List {};

template <class... A, class... B> List<A..., B...> operator+(List<A...>, List<B...>);

// The answer is remembered for each When, although a type may become complete later.
template <class T, class When = void> constexpr bool is_complete = requires { sizeof(T); };

// Returns true. Naming `report`, a function with static assertions, makes the compiler check those.
// The function is never called, so that one which fails does not lead to further errors.
constexpr bool after_checking(void (* /*report*/)()) { return true; }

// Part of the compiler's text, which does not end with a NUL.
struct Word {
    constexpr bool operator==(const char* other) const {
        std::size_t i = 0;
        while (i < size && text[i] == other[i]) ++i;
        return i == size && !other[i];
    }
    constexpr void write(Writer& out) const {
        for (std::size_t i = 0; i < size; ++i) out << text[i];
    }

    const char* text = "";
    std::size_t size = 0;
};

constexpr bool is_in_identifier(char letter) {
    return letter == '_' || letter == '$' || (letter & 0x80) || (letter >= '0' && letter <= '9') ||
           ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

// Returns the last identifier or number that lies before `end`.
constexpr Word last_word(const char* end) {
    while (!is_in_identifier(end[-1])) --end;
    const char* start = end;
    while (is_in_identifier(start[-1])) --start;
    return {start, static_cast<std::size_t>(end - start)};
}

// GCC and Clang both end the text of these functions with "= <the argument>]".
template <class T> consteval Word spell_type() {
    const char* start = __PRETTY_FUNCTION__;
    while (*start != '=') ++start;
    return {start + 2, __builtin_strlen(start) - 3};
}
template <auto Address> consteval Word spell_member() {
    return last_word(__PRETTY_FUNCTION__ + sizeof __PRETTY_FUNCTION__ - 1);
}

// Returns the name without its scopes and template arguments, such as "vector".
constexpr Word bare_name(Word full) {
    const char* end = full.text + full.size;
    for (int depth = 0; end[-1] == '>' || depth > 0; --end)
        depth += (end[-1] == '>') - (end[-1] == '<');
    // A type without a name is spelled "<unnamed struct>" or "(unnamed struct at ...)".
    return end != full.text && is_in_identifier(end[-1]) ? last_word(end) : Word{"unnamed", 7};
}

template <class T> TN_HIDDEN inline constexpr Word name_of = bare_name(spell_type<T>());

template <class T> constexpr bool is_std = __builtin_strncmp(spell_type<T>().text, "std::", 5) == 0;
template <class T>
constexpr bool is_tenons = __builtin_strncmp(spell_type<T>().text, "tenon::", 7) == 0;

// Returns true if T is the standard library's class of one of these names.
template <class T, class... Names> constexpr bool is_std_named(Names... names) {
    return is_std<T> && (... || (name_of<T> == names));
}

template <auto Address> struct MemberName {
    constexpr void write(Writer& out) const { spell_member<Address>().write(out); }
};

// The name of the member that a pointer to a member, or an address within an object, points to.
template <auto Address>
TN_HIDDEN inline constexpr auto member_name = text_of<MemberName<Address>>();

// The template arguments of a type. `Types` has those that are types, and `numbers` the others.
template <class T> struct Arguments {
    using Types = List<>;
    static constexpr std::uint64_t numbers = 0;
};
template <template <class...> class C, class... A> struct Arguments<C<A...>> : Arguments<void> {
    using Types = List<A...>;
};
template <auto... N> struct Constants : Arguments<void> {
    static constexpr std::uint64_t numbers = [] {
        std::uint64_t all = 0;
        const auto add = [&](auto each) {
            if constexpr (requires { static_cast<std::uint64_t>(each); })
                all = all * 1000003 + static_cast<std::uint64_t>(each);
        };
        return (add(N), ...), all;
    }();
};
template <template <auto, auto...> class C, auto N, auto... More>
struct Arguments<C<N, More...>> : Constants<N, More...> {};
template <template <class, auto, auto...> class C, class A, auto N, auto... More>
struct Arguments<C<A, N, More...>> : Constants<N, More...> {
    using Types = List<A>;
};

template <std::size_t Index, class L> struct Nth;
template <class First, class... Rest> struct Nth<0, List<First, Rest...>> {
    using Type = First;
};
template <std::size_t Index, class First, class... Rest>
struct Nth<Index, List<First, Rest...>> : Nth<Index - 1, List<Rest...>> {};

template <class T, std::size_t Index = 0>
using Argument = std::remove_cv_t<typename Nth<Index, typename Arguments<T>::Types>::Type>;

// A 64-bit hash of text and numbers.
struct Hash {
    constexpr Hash& operator<<(std::uint64_t number) {
        value = (value ^ number) * 0x9e3779b97f4a7c15;
        value ^= value >> 29;
        return *this;
    }
    constexpr Hash& operator<<(Word word) {
        for (std::size_t i = 0; i < word.size; ++i)
            *this << static_cast<unsigned char>(word.text[i]);
        return *this << word.size;
    }
    constexpr Hash& operator<<(const char* text) {
        while (*text) *this << static_cast<unsigned char>(*text++);
        return *this << std::uint64_t{0};
    }

    std::uint64_t value = 1;
};

// The address of this variable tells a type from all others, even those that are spelled alike.
template <class T> TN_HIDDEN inline constexpr char id_of = 0;

// Writes the parts of a type's spelling that its author has chosen, as in "=Id.shop.User". They are
// the same for every compiler. `separator` goes before the first part.
constexpr void write_own_names(Writer& out, Word spelling, char separator) {
    const char* const end = spelling.text + spelling.size;
    bool is_standard = false;
    for (const char* at = spelling.text; at < end; ++at) {
        Word word{at, 0};
        while (at < end && is_in_identifier(*at)) ++at, ++word.size;
        if (word.size == 0) continue;
        is_standard = word == "std" || (is_standard && word.text[-1] == ':');
        bool is_chosen = !is_standard;
        for (const char* keyword : {"anonymous", "namespace", "const", "signed", "unsigned",
                                    "short", "long", "int", "char"})
            is_chosen = is_chosen && !(word == keyword);
        while (word.text[0] <= '9' && word.text[0] >= '0' && word.text[word.size - 1] > '9')
            --word.size; // Clang may write 3U for 3.
        if (!is_chosen) continue;
        word.write(out << separator);
        separator = '.';
    }
}

#define TENON_DETAIL_SANITISED 0
#ifdef __SANITIZE_ADDRESS__
#undef TENON_DETAIL_SANITISED
#define TENON_DETAIL_SANITISED 1
#elif defined(__has_feature)
#undef TENON_DETAIL_SANITISED
#define TENON_DETAIL_SANITISED __has_feature(address_sanitizer)
#endif

// Tells the standard libraries apart, and the modes that change their layouts. The names of macros
// that are not defined stand for themselves.
#define TENON_DETAIL_LIBRARY \
    TN_DETAIL_QUOTE(         \
        _LIBCPP_ABI_VERSION _GLIBCXX_USE_CXX11_ABI _GLIBCXX_DEBUG _GLIBCXX_INLINE_VERSION)

} // namespace tenon::detail
