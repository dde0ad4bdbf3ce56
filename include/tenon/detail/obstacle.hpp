// Finds why a type cannot pass between binaries or be carried through a reload, and reports that in
// one compile error, which names the member at fault.
#pragma once

#include <tenon/detail/completeness.hpp>
#include <tenon/detail/sort.hpp>

namespace tenon::detail {

enum class Why : std::uint8_t {
    None,
    Pointer,
    SmartPointer,
    Function,
    Opaque,
    Hidden,
    Destructor,
    View,
    Span,
    Comparator,
    NoConstructor,
    TwiceEmpty,
    KeptInside,
    StateOnly
};

struct Obstacle {
    Why why = Why::None;
    Word owner{}; // The class that has the member, or the type at fault if it is not in a class.
    const char* member = "";
};

template <class T> constexpr bool is_view() {
    if constexpr (!std::is_class_v<T>)
        return false;
    else
        return is_std_named<T>("basic_string_view", "string_view", "span") ||
               (is_tenons<T> && name_of<T> == "Borrowed");
}

template <class T, class When> constexpr bool may_be_none() {
    constexpr Sort sort = sort_of<T, When>();
    if constexpr (sort == Sort::Packed)
        return may_be_none<PackedAs<T>, When>();
    else if constexpr (sort == Sort::Simple && std::is_class_v<T> && !std::is_aggregate_v<T> &&
                       !is_std<T>)
        return Codec<T>::may_be_none;
    else
        return sort == Sort::Optional;
}

// A rebuilt container gets a default comparator, which for a pointer to a function is null.
template <class T> constexpr bool has_comparator_with_data() {
    if constexpr (requires { typename T::key_compare; })
        return !std::is_empty_v<typename T::key_compare>;
    else if constexpr (requires { typename T::hasher; })
        return !std::is_empty_v<typename T::hasher> || !std::is_empty_v<typename T::key_equal>;
    else if constexpr (is_std_named<T>("priority_queue"))
        return !std::is_empty_v<Argument<T, 2>>;
    return false;
}

// Tells whether an aggregate with these fields declares a destructor. Doing so costs it its move
// constructor, which shows if moving the fields could not throw.
template <class T, class... M> constexpr bool has_own_destructor() {
    return (!std::is_trivially_destructible_v<T> && (... && std::is_trivially_destructible_v<M>)) ||
           (std::is_aggregate_v<T> && !std::is_nothrow_move_constructible_v<T> &&
            (... && std::is_nothrow_move_constructible_v<std::remove_all_extents_t<M>>));
}

template <class When> struct Search {
    template <class T> static constexpr Why why_opaque() {
        if constexpr (!std::is_class_v<T>)
            return std::is_union_v<T> || std::is_arithmetic_v<T> ? Why::Opaque : Why::Pointer;
        else
            return is_std_named<T>("shared_ptr", "weak_ptr", "unique_ptr") ? Why::SmartPointer
                   : is_std_named<T>("function", "move_only_function")     ? Why::Function
                   : is_std_named<T>("span")                               ? Why::Span
                                                                           : Why::Opaque;
    }

    // A std::unique_ptr to a base class would lose the rest of its object.
    template <class T> static constexpr Why why_not_optional() {
        using Content = Argument<T>;
        if constexpr (is_std_named<T>("unique_ptr") && is_complete<Content, When>)
            if (std::is_polymorphic_v<Content> && !std::is_final_v<Content>)
                return Why::SmartPointer;
        return may_be_none<Content, When>() ? Why::TwiceEmpty : Why::None;
    }

    // `is_inside` is true within a type that only the converter can write, which holds no views.
    template <class T> constexpr void visit(bool is_inside) {
        constexpr Sort sort = sort_of<T, When>();
        if constexpr (sort == Sort::Opaque) {
            found.why = why_opaque<T>();
        } else if constexpr (sort == Sort::Incomplete) {
            if (std::is_void_v<When>) found.why = Why::Opaque;
        } else if constexpr (sort == Sort::Simple) {
            if (is_inside && is_view<T>()) found.why = Why::View;
        } else if constexpr (sort == Sort::Token) {
            if (!is_state) found.why = Why::StateOnly;
        } else if constexpr (sort == Sort::Record) {
            if (records.add(&id_of<T>, 0).is_new) visit_record<T>();
        } else if constexpr (sort == Sort::Packed && !std::is_default_constructible_v<T>) {
            found.why = Why::NoConstructor;
        } else {
            if constexpr (sort == Sort::Optional) found.why = why_not_optional<T>();
            if constexpr (is_std<T>)
                if (has_comparator_with_data<T>()) found.why = Why::Comparator;
            visit_all(parts_of<T, sort>(), is_inside || !is_std_named<T>("vector", "optional"));
        }
    }

    template <class... P> constexpr void visit_all(List<P...>, [[maybe_unused]] bool is_inside) {
        ((found.why == Why::None ? visit<P>(is_inside) : void()), ...);
    }

    template <class T> constexpr void visit_record() {
        if constexpr (!std::is_default_constructible_v<T>) {
            found.why = Why::NoConstructor;
        } else if constexpr (!is_visible<T> && !has_listing<T>) {
            found.why = Why::Hidden;
        } else {
            if constexpr (!is_visible<T>) static_assert(Completeness<T, FieldsOf<T>>::check());
            [&]<class... F>(List<F...>) {
                (visit_field<T, F>(), ...);
                // A destructor may release something, which both copies would then do.
                if constexpr (!has_listing<T>)
                    if (found.why == Why::None && has_own_destructor<T, typename F::Type...>())
                        found.why = Why::Destructor;
            }(FieldsOf<T>());
        }
    }

    template <class T, class F> constexpr void visit_field() {
        if (found.why != Why::None) return;
        if constexpr (role_of<F> == Role::Kept)
            found.why = Why::KeptInside;
        else if constexpr (role_of<F> == Role::Carried && requires { requires F::has_no_address; })
            found.why = Why::Hidden;
        else if constexpr (role_of<F> == Role::Carried)
            visit<TypeOf<F>>(true);
        if (found.why != Why::None && !*found.member) found = {found.why, name_of<T>, F::name()};
    }

    bool is_state;
    Obstacle found{};
    Records records{};
};

// The first obstacle to passing a T, or to carrying it if IsState is true.
template <class T, bool IsState, class When = void>
TN_HIDDEN inline constexpr Obstacle obstacle_to = [] {
    Search<When> search{IsState};
    if (std::is_array_v<T> && !IsState)
        search.found.why = Why::Pointer;
    else
        search.template visit<T>(IsState);
    if (search.found.why != Why::None && !*search.found.member)
        search.found.owner = spell_type<T>();
    return search.found;
}();

template <const Obstacle& Found> struct Culprit {
    constexpr void write(Writer& out) const {
        Found.owner.write(out);
        if (*Found.member) out << "::" << Found.member;
    }
};

// This is false, and is here so that the compiler shows the name beside the message.
template <Literal Name> constexpr bool is_fine = false;

template <Literal Name, Why Reason> constexpr void cannot_cross() {
#define TENON_DETAIL_REFUSE(reason, message) \
    static_assert(Reason != Why::reason || is_fine<Name>, "tenon: " message)
    TENON_DETAIL_REFUSE(Pointer, "a raw pointer cannot cross between binaries; use "
                                 "std::string_view, std::span, tenon::Ref or tenon::Boxed");
    TENON_DETAIL_REFUSE(SmartPointer, "this smart pointer cannot cross between binaries; use "
                                      "tenon::Ref, tenon::Boxed or a plain std::unique_ptr");
    TENON_DETAIL_REFUSE(Function,
                        "std::function cannot cross between binaries; use tenon::Function");
    TENON_DETAIL_REFUSE(Opaque, "this type cannot cross between binaries; give it a TENON_STATE or "
                                "a tenon::Representation, or pass it in a tenon::Boxed");
    TENON_DETAIL_REFUSE(Hidden, "this struct has a base class, a union, a bit-field, a reference "
                                "or over 64 fields; list its fields in a TENON_STATE or, for a "
                                "union or a bit-field, give it a tenon::Representation");
    TENON_DETAIL_REFUSE(Span, "only a std::span of numbers, without a fixed size, can cross "
                              "between binaries; use a std::vector or a std::array");
    TENON_DETAIL_REFUSE(Comparator, "this container's comparator or hash holds data, which would "
                                    "be lost; use a class without data members");
    TENON_DETAIL_REFUSE(Destructor, "this struct has a destructor, which would run for each copy; "
                                    "give it a TENON_STATE() if that is harmless");
    TENON_DETAIL_REFUSE(
        View, "a view inside this type would dangle; use std::string, std::vector or tenon::Ref");
    TENON_DETAIL_REFUSE(NoConstructor,
                        "this type needs a default constructor to cross between binaries");
    TENON_DETAIL_REFUSE(TwiceEmpty, "this type can be empty already; use it without std::optional");
    TENON_DETAIL_REFUSE(KeptInside, "a class with a kept member cannot cross between binaries");
    TENON_DETAIL_REFUSE(StateOnly, "this handle cannot cross between binaries");
#undef TENON_DETAIL_REFUSE
}

// Fails to compile if T cannot pass between binaries. Otherwise returns true.
template <class T, class When> constexpr bool check_crossing() {
    if constexpr (!Number<T> && !std::is_void_v<T> && !std::is_same_v<T, std::string>)
        if constexpr (constexpr Why why = obstacle_to<T, false, When>.why; why != Why::None)
            return after_checking(
                cannot_cross<text_of<Culprit<obstacle_to<T, false, When>>>().chars, why>);
    return true;
}

} // namespace tenon::detail
