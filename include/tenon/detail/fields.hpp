// Lists the data members of a class, from its TENON_STATE and from what the language can show.
//
// Each member is described by a type with these members:
//   Type     the member's type
//   Owner    the class that declares it, or void if that is not known
//   role     what a reload does with it
//   name()   its name
//   of()     returns the member of an object; a name without a member, or a bit-field, lacks it
#pragma once

#include <tenon/detail/aggregate.hpp>

#ifdef __cpp_impl_reflection
#include <meta>
#endif

namespace tenon::detail {

// If one member is listed with two roles, the later role here wins.
enum class Role : std::uint8_t { Carried, Fresh, Kept, Dropped, Renamed };

template <class Pointer> struct PointedAt {
    using Type = std::remove_pointer_t<Pointer>;
    using Owner = void;
};
template <class M, class C> struct PointedAt<M C::*> {
    using Type = M;
    using Owner = C;
};

// A member that a pointer to a member names, or a static variable that an ordinary pointer names.
template <auto Pointer, Role R = Role::Carried> struct TN_HIDDEN Pointed {
    using Type = typename PointedAt<decltype(Pointer)>::Type;
    using Owner = typename PointedAt<decltype(Pointer)>::Owner;
    static constexpr Role role = R;
    static constexpr const char* name() { return member_name<Pointer>.chars; }
    // This tells apart static variables that have one name in different scopes.
    using Variable = std::conditional_t<std::is_void_v<Owner>, Pointed<Pointer>, void>;

    // Only a cast in the style of C reaches a private base class.
    template <class T> static constexpr const auto& of(const T& object) {
        return ((const Owner&)object).*Pointer; // NOLINT(*-cast)
    }

    // Returns the offset within a T. A pointer to a data member is represented as that offset.
    template <class T> static std::size_t offset() noexcept {
        if constexpr (std::is_pointer_v<decltype(Pointer)>)
            return reinterpret_cast<std::uintptr_t>(Pointer);
        else
            return __builtin_bit_cast(std::size_t, (Type T::*)Pointer); // NOLINT(*-cast)
    }
};

// A name without a member: a dropped one, or a renaming from Old.
template <Literal Name, Role R, Literal Old = ""> struct TN_HIDDEN Mentioned {
    using Type = void;
    using Owner = void;
    static constexpr Role role = R;
    static constexpr const char* name() { return text_of_literal<Name>.chars; }
    static constexpr const char* old_name() { return text_of_literal<Old>.chars; }
};

struct BitField {
    bool has_bits_set;
};

// A member that starts afresh. It may be a reference or a bit-field, to which no pointer to a
// member can point. So Locate is a function that returns its address in an object, or a BitField.
template <Literal Name, class M, class Locate>
struct TN_HIDDEN Fresh : Mentioned<Name, Role::Fresh> {
    using Type = M;

    template <class T>
        requires std::is_convertible_v<decltype(Locate()(std::declval<const T&>())),
                                       const std::remove_reference_t<M>*>
    static constexpr const auto& of(const T& object) {
        return *Locate()(object);
    }
    template <class T>
        requires std::is_same_v<decltype(Locate()(std::declval<const T&>())), BitField>
    static bool has_bits_set(const T& object) {
        return Locate()(object).has_bits_set;
    }
};

// A base class whose members all start afresh.
template <class Base> struct TN_HIDDEN FreshBase {
    using Type = Base;
    using Owner = Base;
    static constexpr Role role = Role::Fresh;
    static constexpr bool is_base = true;
    static constexpr const char* name() { return ""; }
};

// Finding the member F reads no memory, so any aligned address will do in place of a real T.
template <class F, class T> TN_HIDDEN std::size_t offset_by_address() noexcept {
    constexpr std::uintptr_t start = alignof(T) * 4096;
    const T& somewhere = *reinterpret_cast<const T*>(start); // NOLINT(*-int-to-ptr)
    return reinterpret_cast<std::uintptr_t>(__builtin_addressof(F::of(somewhere))) - start;
}

// The field at Index of the aggregate A.
template <class A, std::size_t Index> struct TN_HIDDEN Found {
    static constexpr auto address() { return pick<Index>(field_addresses(unbuilt<A>.object)); }

    using Type = typename decltype(pick<Index>(field_addresses(unbuilt<A>.object)))::Type;
    using Owner = A;
    static constexpr Role role = Role::Carried;
    static constexpr const char* name() { return member_name<address()>.chars; }
    template <class T> static constexpr const Type& of(const T& object) {
        return *pick<Index>(field_addresses((const A&)object)).address; // NOLINT(*-cast)
    }
    template <class T> static std::size_t offset() noexcept {
        return offset_by_address<Found, T>();
    }
};

// TENON_STATE makes this a friend, and declares a method whose result type is a Listing.
struct StateAccess {
    template <class T> static auto listing(T& object) -> decltype(object.tenon_state());
};
template <class C, class L> struct Listing {
    using Owner = C;
    using Fields = L;
};

template <class T>
constexpr bool has_listing = requires(T& object) { StateAccess::listing(object); };

#ifdef __cpp_impl_reflection
template <std::meta::info Member> struct TN_HIDDEN Reflected {
    using Type = [:std::meta::type_of(Member):];
    using Owner = [:std::meta::parent_of(Member):];
    static constexpr Role role = Role::Carried;
    static constexpr bool has_no_address =
        std::meta::is_bit_field(Member) || std::is_reference_v<Type>;
    static constexpr auto text = [] {
        Text<std::meta::identifier_of(Member).size()> copy;
        std::meta::identifier_of(Member).copy(copy.chars, sizeof copy.chars - 1);
        return copy;
    }();
    static constexpr const char* name() { return text.chars; }
    template <class T>
        requires(!std::meta::is_bit_field(Member))
    static constexpr const auto& of(const T& object) {
        return ((const Owner&)object).[:Member:];
    }
    template <class T> static std::size_t offset() noexcept {
        return offset_by_address<Reflected, T>();
    }
};

// Appends a Reflected for each member of `type`, with its bases' members first. Returns false if a
// member has no name, or lies in a virtual base.
consteval bool reflect(std::meta::info type, std::vector<std::meta::info>& found) {
    constexpr auto access = std::meta::access_context::unchecked();
    for (const std::meta::info base : std::meta::bases_of(type, access)) {
        const std::size_t before = found.size();
        if (!reflect(std::meta::type_of(base), found) ||
            (std::meta::is_virtual(base) && found.size() > before))
            return false;
    }
    for (const std::meta::info member : std::meta::nonstatic_data_members_of(type, access)) {
        if (!std::meta::has_identifier(member)) return false;
        found.push_back(
            std::meta::substitute(^^Reflected, {
                                                   std::meta::reflect_constant(member)}));
    }
    return true;
}

consteval std::meta::info reflected_list(std::meta::info type) {
    std::vector<std::meta::info> found;
    return reflect(type, found) ? std::meta::substitute(^^List, found) : ^^void;
}
#endif

// Returns a List of all of T's members if the language can show them, and otherwise nothing.
template <class T> constexpr auto visible_fields() {
#ifdef __cpp_impl_reflection
    using All = [:reflected_list(^^T):];
    return All();
#else
    if constexpr (has_visible_fields<T>())
        return []<std::size_t... I>(std::index_sequence<I...>) {
            return List<Found<T, I>...>();
        }(std::make_index_sequence<count_fields<T>()>());
#endif
}

template <class T> constexpr bool is_visible = !std::is_void_v<decltype(visible_fields<T>())>;

template <class A, class B> constexpr bool is_same_member() {
    using One = typename A::Owner;
    using Other = typename B::Owner;
    if constexpr (requires { typename List<typename A::Variable, typename B::Variable>; })
        if (!std::is_same_v<typename A::Variable, typename B::Variable>) return false;
    return A::role <= Role::Kept && B::role <= Role::Kept && is_same_text(A::name(), B::name()) &&
           (std::is_void_v<One> || std::is_void_v<Other> || std::is_same_v<One, Other>);
}

// Returns true if the member F, which is at `index` of All, is there again with a role that wins or
// at an earlier index, or belongs to a base class that starts afresh.
template <class F, class... All> constexpr bool is_overruled(std::size_t index) {
    std::size_t at = 0;
    const auto overrules = [&]<class Other>(List<Other>) {
        if constexpr (requires { Other::is_base; } && std::is_class_v<typename F::Owner>)
            if (F::role == Role::Carried &&
                std::is_base_of_v<typename F::Owner, typename Other::Owner>)
                return true;
        return at++, is_same_member<F, Other>() &&
                         (Other::role > F::role || (Other::role == F::role && at <= index));
    };
    return (... || overrules(List<All>()));
}

template <class... F, std::size_t... I>
constexpr auto without_repeats(List<F...>, std::index_sequence<I...>) {
    return decltype((List<>() + ... +
                     std::conditional_t<is_overruled<F, F...>(I), List<>, List<F>>()))();
}
template <class... F> constexpr auto without_repeats(List<F...> all) {
    return without_repeats(all, std::index_sequence_for<F...>());
}

template <class T> constexpr auto listed_fields() {
    if constexpr (has_listing<T>)
        return typename decltype(StateAccess::listing(std::declval<T&>()))::Fields();
    else
        return List<>();
}

// The members of T that can be found or that T lists, and then those in More, each once.
template <class T, class More = List<>>
using FieldsOf = decltype(without_repeats(
    std::conditional_t<is_visible<T>, decltype(visible_fields<T>()), List<>>() +
    listed_fields<T>() + More()));

} // namespace tenon::detail
