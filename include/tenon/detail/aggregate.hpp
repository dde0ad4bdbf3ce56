// Finds the fields of an aggregate, with no help from its author. They are counted by trying brace
// initialisation, and then named by a structured binding.
#pragma once

#include <utility>

#include <tenon/detail/type_name.hpp>
#include <tenon/representation.hpp>

namespace tenon::detail {

template <class T>
concept HasRepresentation = requires(const T& value) { Representation<T>::pack(value); };

inline constexpr std::size_t max_fields = 64;

// Braces<N>::fit<T, P...> tells whether a T can be initialised with N empty pairs of braces and
// then the P. Each pair stands for one field, even if that field is an array.
template <std::size_t Count> struct Braces {
    template <class T, class... P> static constexpr bool fit = requires { T{P()...}; };
};

// Binding<N>::call() calls `use` with the N fields of an object.
template <std::size_t Count> struct Binding {
    template <class T, class Use> static constexpr auto call(const T&, Use use) { return use(); }
};

// clang-format off
#define TENON_DETAIL_BRACES(count, ...) \
    template <> struct Braces<count> { \
        template <class T, class... P> static constexpr bool fit = requires { T{__VA_ARGS__, P()...}; }; \
    };
#define TENON_DETAIL_BINDING(count, ...) \
    template <> struct Binding<count> { \
        template <class T, class Use> static constexpr auto call(const T& object, Use use) { \
            const auto& [__VA_ARGS__] = object; \
            return use(__VA_ARGS__); \
        } \
    };
#define TENON_DETAIL_NO_FIELD(name) {}
#define TENON_DETAIL_A_FIELD(name) name

// These apply `each` to every count from 1 to 64, with that many items.
#define TENON_DETAIL_4_MORE(each, item, count, p, ...) \
    each(count + 1, item(p##a) __VA_ARGS__) \
    each(count + 2, item(p##a), item(p##b) __VA_ARGS__) \
    each(count + 3, item(p##a), item(p##b), item(p##c) __VA_ARGS__) \
    each(count + 4, TENON_DETAIL_4(item, p) __VA_ARGS__)
#define TENON_DETAIL_4(item, p) item(p##a), item(p##b), item(p##c), item(p##d)
#define TENON_DETAIL_16_MORE(each, item, count, p, ...) \
    TENON_DETAIL_4_MORE(each, item, count, p##a, __VA_ARGS__) \
    TENON_DETAIL_4_MORE(each, item, count + 4, p##b, , TENON_DETAIL_4(item, p##a) __VA_ARGS__) \
    TENON_DETAIL_4_MORE(each, item, count + 8, p##c, , TENON_DETAIL_8(item, p) __VA_ARGS__) \
    TENON_DETAIL_4_MORE(each, item, count + 12, p##d, , TENON_DETAIL_8(item, p), TENON_DETAIL_4(item, p##c) __VA_ARGS__)
#define TENON_DETAIL_8(item, p) TENON_DETAIL_4(item, p##a), TENON_DETAIL_4(item, p##b)
#define TENON_DETAIL_16(item, p) TENON_DETAIL_8(item, p), TENON_DETAIL_4(item, p##c), TENON_DETAIL_4(item, p##d)
#define TENON_DETAIL_UP_TO_64(each, item) \
    TENON_DETAIL_16_MORE(each, item, 0, w_, ) \
    TENON_DETAIL_16_MORE(each, item, 16, x_, , TENON_DETAIL_16(item, w_)) \
    TENON_DETAIL_16_MORE(each, item, 32, y_, , TENON_DETAIL_16(item, w_), TENON_DETAIL_16(item, x_)) \
    TENON_DETAIL_16_MORE(each, item, 48, z_, , TENON_DETAIL_16(item, w_), TENON_DETAIL_16(item, x_), TENON_DETAIL_16(item, y_))

TENON_DETAIL_UP_TO_64(TENON_DETAIL_BRACES, TENON_DETAIL_NO_FIELD)
TENON_DETAIL_UP_TO_64(TENON_DETAIL_BINDING, TENON_DETAIL_A_FIELD)
// clang-format on

// Each probe below converts only to one kind of type. If it can initialise a field, the field is of
// that kind. The virtual destructor keeps the probes from being aggregates themselves.
struct Probe {
    virtual ~Probe() = default;
};
struct AnyField : Probe {
    template <class U> operator U() const;
};
struct AnyReference : Probe {
    template <class U> operator U&() const;
};
struct AnyUnion : Probe {
    template <class U>
        requires std::is_union_v<U>
    operator U() const;
};
struct AnyRepresented : Probe {
    template <HasRepresentation U> operator U() const;
};
template <class T, bool IsEmpty> struct AnyBase : Probe {
    template <class U>
        requires(std::is_base_of_v<U, T> && std::is_empty_v<U> == IsEmpty)
    operator U() const;
};

// Tells whether the field at Index takes the probe P, and does not take just anything.
template <class T, std::size_t Index, class P>
constexpr bool field_takes =
    Braces<Index>::template fit<T, P> && !Braces<Index>::template fit<T, Probe>;

// A struct that begins with a union takes AnyUnion too, and may be one that the user has described.
template <class T, std::size_t Index> constexpr bool is_union_field() {
    if constexpr (field_takes<T, Index, AnyUnion>) return !field_takes<T, Index, AnyRepresented>;
    return false;
}

inline constexpr std::size_t uncountable = SIZE_MAX;

// Returns the number of fields, or `uncountable` if a structured binding might not compile: if T
// has a base class with data, a union, too many fields, or a field that needs an initialiser.
template <class T, std::size_t Index = 0, std::size_t Bases = 0>
constexpr std::size_t count_fields() {
    if constexpr (Index == max_fields || !Braces<Index + 1>::template fit<T>) {
        if (Braces<Index>::template fit<T, AnyField>) return uncountable;
        if (Braces<Index>::template fit<T, AnyReference>) return uncountable;
        return Braces<Index>::template fit<T> ? Index - Bases : uncountable;
    } else if constexpr (is_union_field<T, Index>()) {
        return uncountable;
    } else if constexpr (Index == Bases) {
        if (field_takes<T, Index, AnyBase<T, false>>) return uncountable;
        return count_fields<T, Index + 1, Bases + field_takes<T, Index, AnyBase<T, true>>>();
    } else {
        return count_fields<T, Index + 1, Bases>();
    }
}

// Storage in which no T is ever constructed. Constant expressions may still take the addresses of
// that T's members.
template <class T> union Unbuilt {
    constexpr Unbuilt() : nothing() {}
    constexpr ~Unbuilt() {} // NOLINT(*-use-equals-default): a defaulted one could be deleted.

    char nothing;
    T object;
};
template <class T> TN_HIDDEN inline constexpr Unbuilt<T> unbuilt;

template <std::size_t Index, class M> struct FieldAddress {
    using Type = M;
    const M* address;
};
template <class Indices, class... M> struct FieldAddresses;
template <std::size_t... I, class... M>
struct FieldAddresses<std::index_sequence<I...>, M...> : FieldAddress<I, M>... {};

struct TakeAddresses {
    template <class... M> constexpr auto operator()(const M&... fields) const {
        return FieldAddresses<std::index_sequence_for<M...>, M...>{
            {__builtin_addressof(fields)}...};
    }
};

template <class T> TN_HIDDEN constexpr auto field_addresses(const T& object) {
    return Binding<count_fields<T>()>::call(object, TakeAddresses());
}

template <std::size_t Index, class M>
TN_HIDDEN constexpr FieldAddress<Index, M> pick(const FieldAddress<Index, M>& one) {
    return one;
}

// Tells whether all of T's fields can be found. Binding a reference or a bit-field has to read the
// object, which is no constant expression, so a type with either is left out too.
template <class T> constexpr bool has_visible_fields() {
    if constexpr (std::is_class_v<T> && std::is_aggregate_v<T> && !is_complete<std::tuple_size<T>>)
        if constexpr (count_fields<T>() != uncountable)
            return requires {
                typename std::bool_constant<(field_addresses(unbuilt<T>.object), true)>;
            };
    return false;
}

} // namespace tenon::detail
