// Sorts C++ types by how Tenon reads and writes them, and writes their signatures.
#pragma once

#include <string>
#include <vector>

#include <tenon/detail/codec.hpp>
#include <tenon/detail/fields.hpp>
#include <tenon/representation.hpp>

namespace tenon::detail {

enum class Sort : std::uint8_t {
    Opaque, // Tenon cannot look into it.
    Incomplete,
    Simple, // It has a Codec of its own, and no parts that need describing.
    Packed, // It travels as another type; see Packer.
    Token,  // It is one of Tenon's handles that are no values; see HandleTraits.
    Sequence,
    Array,
    Set,
    Bag, // It is a multiset or a multimap.
    Map,
    Tuple,
    Variant,
    Optional,
    Record
};

// A specialisation has `name` for the signature, and copy(), which copies one handle to another.
template <class T> struct HandleTraits {};

template <Literal Name> struct CopiedHandle {
    static constexpr const char* name = text_of_literal<Name>.chars;
    template <class T> static void copy(T& to, const T& from) { to = from; }
};

// Gives the type that T travels as, and the functions that pack and unpack it.
template <class T> struct Packer {
    static auto pack(const T& value) {
        if constexpr (HasRepresentation<T>) {
            return Representation<T>::pack(value);
        } else if constexpr (is_std_named<T>("atomic")) {
            return value.load();
        } else if constexpr (is_std_named<T>("path")) {
            return value.native();
        } else {
            typename T::container_type items;
            for (T rest = value; !rest.empty(); rest.pop()) items.push_back(rest.top());
            return items;
        }
    }

    template <class Part> static void unpack(T& value, Part& part) {
        if constexpr (HasRepresentation<T>) {
            value = Representation<T>::unpack(std::move(part));
        } else if constexpr (is_std_named<T>("priority_queue")) {
            while (!value.empty()) value.pop();
            for (auto& each : part) value.push(std::move(each));
        } else {
            value = std::move(part);
        }
    }
};

// A std::vector<bool> has no bools in memory, so it travels as a vector of Bit.
enum class Bit : bool { Clear, Set };

template <class Allocator> struct Packer<std::vector<bool, Allocator>> {
    static auto pack(const std::vector<bool, Allocator>& bits) {
        std::vector<std::conditional_t<true, Bit, Allocator>> packed;
        packed.reserve(bits.size());
        for (const bool each : bits) packed.push_back(Bit{each});
        return packed;
    }
    static void unpack(std::vector<bool, Allocator>& bits, const auto& packed) {
        bits.clear();
        for (const Bit each : packed) bits.push_back(each == Bit::Set);
    }
};

template <class T> using PackedAs = decltype(Packer<T>::pack(std::declval<const T&>()));

// Returns the sort of the standard library's template of this name.
constexpr Sort sort_named(Word name) {
    const struct {
        Sort sort;
        const char* names[13];
    } rows[] = {
        {Sort::Simple, {"basic_string_view", "string_view", "span", "duration", "time_point"}},
        {Sort::Sequence,
         {"vector", "deque", "list", "forward_list", "queue", "stack", "basic_string", "wstring",
          "u8string", "u16string", "u32string"}},
        {Sort::Array, {"array"}},
        {Sort::Set, {"set", "unordered_set"}},
        {Sort::Map, {"map", "unordered_map"}},
        {Sort::Bag, {"multiset", "unordered_multiset", "multimap", "unordered_multimap"}},
        {Sort::Tuple, {"pair", "tuple", "monostate"}},
        {Sort::Variant, {"variant", "expected"}},
        {Sort::Optional, {"optional"}},
        {Sort::Packed, {"atomic", "path", "priority_queue"}}};
    for (const auto& row : rows)
        for (const char* const* each = row.names; *each; ++each)
            if (name == *each) return row.sort;
    return Sort::Opaque;
}

template <class T> constexpr bool is_lock() {
    return is_std_named<T>("mutex", "recursive_mutex", "timed_mutex", "recursive_timed_mutex",
                           "shared_mutex", "shared_timed_mutex", "condition_variable",
                           "condition_variable_any");
}

template <class T> constexpr Sort sort_of_std() {
    if constexpr (is_lock<T>()) {
        return Sort::Tuple; // A container of locks keeps its size, and gets new locks.
    } else if constexpr (sort_named(name_of<T>) == Sort::Simple) {
        if (Codec<T>::is_native) return Sort::Opaque; // For example, it is a span of structs.
    } else if constexpr (is_std_named<T>("priority_queue")) {
        if (!std::is_copy_constructible_v<Argument<T>>) return Sort::Opaque;
    } else if constexpr (is_std_named<T>("vector")) {
        if (std::is_same_v<Argument<T>, bool>) return Sort::Packed;
        if (Number<Argument<T>> && std::is_same_v<T, std::vector<Argument<T>>>) return Sort::Simple;
    } else if constexpr (is_std_named<T>("unique_ptr")) {
        if (is_std_named<Argument<T, 1>>("default_delete") && !std::is_array_v<Argument<T>>)
            return Sort::Optional;
    }
    return sort_named(name_of<T>);
}

// TENON_INTERFACE checks its types at once, although a later part of the header may still describe
// one. The compiler remembers each answer, so that early check passes a When of its own.
template <class T, class When = void> constexpr Sort sort_of() {
    if constexpr (std::is_void_v<T> || std::is_same_v<T, bool> || Number<T> ||
                  std::is_same_v<T, std::string>)
        return Sort::Simple; // NOLINT(*-branch-clone): the order of the questions matters.
    else if constexpr (HasRepresentation<T>)
        return Sort::Packed;
    else if constexpr (std::is_enum_v<T>)
        return Sort::Simple;
    else if constexpr (std::is_bounded_array_v<T>)
        return Sort::Array;
    else if constexpr (!std::is_class_v<T>)
        return Sort::Opaque;
    else if constexpr (is_std<T>)
        return sort_of_std<T>();
    else if constexpr (!requires { sizeof(T); })
        return Sort::Incomplete;
    else if constexpr (requires { tenon_struct(Tag<T>()); })
        return Sort::Simple;
    else if constexpr (has_listing<T> || std::is_aggregate_v<T>)
        return Sort::Record;
    else if constexpr (requires { HandleTraits<T>::name; })
        return Sort::Token;
    else
        return Codec<T>::is_native ? Sort::Opaque : Sort::Simple;
}

// Locks, and threads that have ended, hold no data. A reload gives them their constructor's value,
// and so too an array of locks, and any container of threads.
template <class T> constexpr bool starts_afresh(bool is_in_container = false) {
    if constexpr (std::is_array_v<T>)
        return starts_afresh<std::remove_extent_t<T>>(is_in_container);
    else if constexpr (!std::is_class_v<T>)
        return false;
    else if constexpr (is_std_named<T>("array", "vector", "deque", "list", "optional",
                                       "unique_ptr"))
        return starts_afresh<Argument<T>>(is_in_container || !is_std_named<T>("array"));
    else if constexpr (is_std<T>)
        return is_std_named<T>("thread", "jthread") || (is_lock<T>() && !is_in_container);
    else
        return requires { HandleTraits<T>::starts_afresh; };
}

template <class F> using TypeOf = std::remove_cv_t<typename F::Type>;

template <class F>
constexpr Role role_of =
    F::role == Role::Carried && starts_afresh<TypeOf<F>>() ? Role::Fresh : F::role;

template <class... F>
auto carried_among(List<F...>)
    -> decltype((List<>() + ... +
                 std::conditional_t<role_of<F> == Role::Carried, List<F>, List<>>()));

// Stands for the value of a std::expected<void, E>.
struct Nothing {};

template <class... F> List<TypeOf<F>...> types_of(List<F...>);
// Drops const from each type, and replaces void.
template <class... T>
List<std::conditional_t<std::is_void_v<T>, Nothing, std::remove_cv_t<T>>...> plainly(List<T...>);

template <class T> using CarriedFields = decltype(carried_among(FieldsOf<T>()));

// Returns a List of the types of T's parts, in the order of its shape's parts.
template <class T, Sort Kind> constexpr auto parts_of() {
    if constexpr (Kind == Sort::Record)
        return decltype(types_of(CarriedFields<T>()))();
    else if constexpr (Kind == Sort::Packed)
        return List<PackedAs<T>>();
    else if constexpr (std::is_array_v<T>)
        return List<std::remove_cv_t<std::remove_extent_t<T>>>();
    else if constexpr (Kind == Sort::Tuple || Kind == Sort::Variant)
        return decltype(plainly(typename Arguments<T>::Types()))();
    else if constexpr (Kind == Sort::Map)
        return List<Argument<T>, Argument<T, 1>>();
    else if constexpr (Kind == Sort::Bag)
        return List<typename T::value_type>();
    else if constexpr (Kind > Sort::Token)
        return List<Argument<T>>();
    else
        return List<>();
}

template <class... P> constexpr void write_types(Writer& out, List<P...>) {
    [[maybe_unused]] const char* separator = "";
    (write_type<P>(out << std::exchange(separator, ",")), ...);
}

// An alternative is named after its signature. If two might get one name, as arm::Stop and
// wheels::Stop would, this adds the C++ name, which libtenon then uses instead.
template <class... P> constexpr void write_alternatives(Writer& out, List<P...>) {
    const char* separator = "";
    const auto write = [&]<class One>(List<One>) {
        write_type<One>(out << std::exchange(separator, ","));
        constexpr auto hash = [](Word word) { return (Hash() << word).value; };
        if (HasRepresentation<One> || (0 + ... + (hash(name_of<P>) == hash(name_of<One>))) > 1)
            write_own_names(out, spell_type<One>(), '=');
    };
    (write(List<P>()), ...);
}

// Writes "|old" if All says that the member `name` has been renamed.
template <class... All> constexpr void write_old_name(Writer& out, const char* name, List<All...>) {
    [[maybe_unused]] const auto write = [&]<class F>(List<F>) {
        if constexpr (F::role == Role::Renamed)
            if (is_same_text(F::name(), name)) out << '|' << F::old_name();
    };
    (write(List<All>()), ...);
}

template <class T, class... F> constexpr void write_fields(Writer& out, List<F...> all) {
    name_of<T>.write(out << "record<");
    const auto [number, is_new] = out.records->add(&id_of<T>, (Hash() << name_of<T>).value);
    if (number > 1) (out << '#').number(number);
    out << '>';
    if (!is_new) return;
    [[maybe_unused]] const char* separator = "";
    [[maybe_unused]] const auto write = [&]<class One>(List<One>) {
        if (One::role == Role::Renamed || !*One::name()) return;
        out << std::exchange(separator, ",") << One::name();
        write_old_name(out, One::name(), all);
        if constexpr (role_of<One> == Role::Carried)
            write_type<TypeOf<One>>(out << ':');
        else
            out << ":dropped";
    };
    out << '{';
    (write(List<F>()), ...);
    out << '}';
}

template <class T>
constexpr std::size_t length_of = std::is_array_v<T> ? std::extent_v<T> : Arguments<T>::numbers;

template <class T> constexpr void write_type(Writer& out) {
    constexpr Sort sort = sort_of<T>();
    if constexpr (sort == Sort::Simple) {
        Codec<T>::write(out);
    } else if constexpr (sort == Sort::Record) {
        write_fields<T>(out, FieldsOf<T>());
    } else if constexpr (sort == Sort::Packed) {
        if constexpr (is_std_named<T>("path") && !HasRepresentation<T>)
            out << "path";
        else
            write_type<PackedAs<T>>(out);
    } else if constexpr (sort == Sort::Token) {
        out << "handle<" << HandleTraits<T>::name << '>';
    } else if constexpr (sort > Sort::Token) {
        const char* const keywords[] = {"list<", "array<", "set<",     "list<",
                                        "map<",  "tuple<", "variant<", "opt<"};
        out << (name_of<T> == "expected"
                    ? "expected<"
                    : keywords[static_cast<int>(sort) - static_cast<int>(Sort::Sequence)]);
        if constexpr (is_std_named<T>("variant"))
            write_alternatives(out, parts_of<T, sort>());
        else
            write_types(out, parts_of<T, sort>());
        if (sort == Sort::Array) (out << ',').number(length_of<T>);
        out << '>';
    }
}

template <class T> constexpr bool has_known_sort() {
    return !std::is_array_v<T> && sort_of<T>() >= Sort::Simple && sort_of<T>() != Sort::Token;
}

} // namespace tenon::detail
