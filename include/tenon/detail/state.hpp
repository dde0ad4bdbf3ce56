// Turns a class's data members into the members of its descriptor that tell a reload what to do.
#pragma once

#include <tenon/detail/deep_layout.hpp>
#include <tenon/detail/descriptor.hpp>
#include <tenon/detail/native.hpp>

namespace tenon::detail {

// A TypeBuilder records these facts in its type, for complete() to read.
struct Fact {};
struct IsReloadable : Fact {};
struct IsAbstract : Fact {};
struct HasSaveHook : Fact {};
struct HasConstructor : Fact {};
template <class L> struct Accounts : Fact {};     // L is a List of members that are accounted for.
template <class M> struct LastProperty : Fact {}; // M is the type of a getter's result.

// Stands for the member, of unknown name, that a stored property's getter and setter use.
template <class M, std::size_t Number> struct Accessed {
    using Type = M;
    using Owner = Accessed;
    static constexpr Role role = Role::Fresh;
    static constexpr const char* name() { return ""; }
};

// These collect the members that a list of facts accounts for.
template <class F> List<> accounted_by(List<F>);
template <class L> L accounted_by(List<Accounts<L>>);
template <class... Facts>
using AccountedBy = decltype((List<>() + ... + accounted_by(List<Facts>())));

// These find the last LastProperty in a list of facts.
template <class M, class F> List<M> operator*(List<M>, List<F>);
template <class M, class Next> List<Next> operator*(List<M>, List<LastProperty<Next>>);
template <class... Facts>
using LastGetterType = typename Nth<0, decltype((List<void>() * ... * List<Facts>()))>::Type;

template <class Wanted, class... Facts>
constexpr bool has_fact = (... || std::is_same_v<Wanted, Facts>);

// A type with a save hook and no TENON_STATE has taken charge of its own state.
template <class T, class... Facts>
constexpr bool saves_itself = has_fact<HasSaveHook, Facts...> && !has_listing<T>;

// The members that a C++ base class accounts for, given the facts of its own description.
template <class Base, class... Facts> constexpr auto inherited_fields() {
    if constexpr (saves_itself<Base, Facts...>)
        return List<FreshBase<Base>>();
    else
        return FieldsOf<Base, AccountedBy<Facts...>>();
}

// Returns the description with which libtenon can make an M whose new fields have their
// initialisers, or null if M has no fields.
template <class M> constexpr const void* native_type_if_any() {
    if constexpr (!std::is_void_v<M>)
        if constexpr (is_native<M>) return &native_type<std::remove_cvref_t<M>>;
    return nullptr;
}

template <Literal Name, Why Reason> constexpr void cannot_carry() {
#define TENON_DETAIL_REFUSE(reason, message)                                           \
    static_assert(Reason != Why::reason || is_fine<Name>,                              \
                  "tenon: a reload cannot carry this member" message "; or put it in " \
                  "TENON_KEEP() or TENON_FRESH() in the class's TENON_STATE")
    TENON_DETAIL_REFUSE(Pointer, ", a raw pointer; store an index or a key instead");
    TENON_DETAIL_REFUSE(
        SmartPointer,
        ", a shared or polymorphic pointer; use a plain value, a std::variant or a tenon::Ref");
    TENON_DETAIL_REFUSE(Function, ", a std::function; use a tenon::Function");
    TENON_DETAIL_REFUSE(Opaque, "; give its type a TENON_STATE or a tenon::Representation");
    TENON_DETAIL_REFUSE(
        Hidden,
        ", whose fields Tenon cannot find; give its type a TENON_STATE or a tenon::Representation");
    TENON_DETAIL_REFUSE(Destructor, ", whose destructor would run for each copy; give its type a "
                                    "TENON_STATE() if that is harmless");
    TENON_DETAIL_REFUSE(View, ", a view; use a type that owns its data");
    TENON_DETAIL_REFUSE(Span, ", a view; use a type that owns its data");
    TENON_DETAIL_REFUSE(Comparator, ", whose comparator or hash holds data; use one without");
    TENON_DETAIL_REFUSE(NoConstructor, "; give its type a default constructor");
    TENON_DETAIL_REFUSE(TwiceEmpty, ", an optional of a type that can be empty; drop the optional");
#undef TENON_DETAIL_REFUSE
    static_assert(Reason != Why::KeptInside || is_fine<Name>,
                  "tenon: only a member of the exported class can be kept; put this whole member "
                  "in TENON_KEEP()");
}

template <Literal Name, bool HasCode> constexpr void cannot_keep() {
    static_assert(!HasCode || is_fine<Name>, "tenon: this member points into the plugin's code, so "
                                             "it cannot be kept; use TENON_FRESH()");
    static_assert(HasCode || is_fine<Name>,
                  "tenon: a kept member must be movable; hold it in a std::unique_ptr");
}

template <Literal Name> constexpr void is_no_data_member() {
    static_assert(is_fine<Name>, "tenon: this member is static; list it in a TENON_STATIC instead");
}

// Writes "Class::member", and the member inside it that is the obstacle, if there is one.
template <class T, class F> struct MemberPath {
    constexpr void write(Writer& out) const {
        if constexpr (std::is_class_v<T>) name_of<T>.write(out), out << "::";
        out << F::name();
        if constexpr (role_of<F> == Role::Carried && *obstacle_to<TypeOf<F>, true>.member) {
            Culprit<obstacle_to<TypeOf<F>, true>>().write(out << ", because of ");
        }
    }
};

template <class M> struct TN_HIDDEN Kept {
    static constexpr bool can_be_carried = obstacle_to<M, true>.why == Why::None;

    // Writes the fingerprint, and then the signature if the member could also be carried.
    constexpr void write(Writer& out) const {
        out.number(deep_layout_of<M>.hash);
        if constexpr (can_be_carried) write_type<M>(out << ';');
    }

    // A large member is swapped through static memory, since it might not fit on the stack. Only
    // one reload runs at a time.
    static void swap(void* one, void* other) noexcept {
        M& first = *static_cast<M*>(one);
        M& second = *static_cast<M*>(other);
        if constexpr (sizeof(M) > 4096 && std::is_move_constructible_v<M> &&
                      std::is_move_assignable_v<M>) {
            alignas(M) static char room[sizeof(M)];
            M& spare = *::new (static_cast<void*>(room)) M(std::move(first));
            first = std::move(second);
            second = std::move(spare);
            spare.~M();
        } else {
            using std::swap;
            swap(first, second);
        }
    }
    static bool any_pointer(const void* self, const tn_native_probe* probe) noexcept {
        return PointerSearch{*probe}.in(*static_cast<const M*>(self));
    }

    static constexpr tn_native_kept describe() {
        tn_native_kept made{nullptr, any_pointer, nullptr};
        if constexpr (!std::is_trivially_copyable_v<M>) made.swap = swap;
        if constexpr (can_be_carried) made.type = &native_type<M>;
        return made;
    }
};

template <class M> TN_HIDDEN inline constexpr auto kept_text = text_of<Kept<M>>();
template <class M> TN_HIDDEN inline constexpr tn_native_kept kept_functions = Kept<M>::describe();

template <class T, class F> constexpr Member kept_member() {
    using M = TypeOf<F>;
    if constexpr (deep_layout_of<M>.has_code || !std::is_swappable_v<M>)
        return {.number = after_checking(
                    cannot_keep<text_of<MemberPath<T, F>>().chars, deep_layout_of<M>.has_code>)};
    else
        return {.kind = TN_MEMBER_KEPT,
                .name = F::name(),
                .text = kept_text<M>.chars,
                .offset = &F::template offset<T>,
                .number = sizeof(M),
                .data = &kept_functions<M>};
}

template <class T, class F> constexpr Member carried_member() {
    using M = TypeOf<F>;
    if constexpr (requires { requires F::has_no_address; })
        return {.number =
                    after_checking(cannot_carry<text_of<MemberPath<T, F>>().chars, Why::Hidden>)};
    else if constexpr (Number<M>) // This needs no description, which saves time in compiling.
        return {.kind = TN_MEMBER_CARRIED,
                .name = F::name(),
                .text = signature<M>.chars,
                .offset = &F::template offset<T>,
                .number = sizeof(M)};
    else if constexpr (obstacle_to<M, true>.why != Why::None)
        return {.number = after_checking(
                    cannot_carry<text_of<MemberPath<T, F>>().chars, obstacle_to<M, true>.why>)};
    else
        return {.kind = TN_MEMBER_CARRIED,
                .name = F::name(),
                .text = stored_signature<M>.chars,
                .offset = &F::template offset<T>,
                .number = sizeof(M),
                .data = &native_type<M>};
}

// Describes the member F of the class T, or the static variable F if T is void.
template <class T, class F> constexpr Member state_member() {
    if constexpr (F::role == Role::Renamed)
        return {TN_MEMBER_RENAMED, F::name(), F::old_name()};
    else if constexpr (F::role == Role::Dropped)
        return {TN_MEMBER_DROPPED, F::name()};
    else if constexpr (is_described_as_fresh<T, F>())
        return {.kind = TN_MEMBER_FRESH, .name = F::name(), .data = &fresh_functions<T, F>};
    else if constexpr (role_of<F> == Role::Fresh)
        return *F::name() ? Member{TN_MEMBER_FRESH, F::name()} : Member{};
    else if constexpr (std::is_class_v<T> && std::is_void_v<typename F::Owner>)
        return {.number = after_checking(is_no_data_member<text_of<MemberPath<T, F>>().chars>)};
    else if constexpr (F::role == Role::Kept)
        return kept_member<T, F>();
    else
        return carried_member<T, F>();
}

// Writes a line "name=value" for each number, enum, duration and string among the members F of a
// new T, which must be one that the compiler can construct.
template <class T, class... F> struct Initials {
    constexpr void write([[maybe_unused]] Writer& out) const {
        if constexpr (sizeof(T) <= 4096 && std::is_default_constructible_v<T>)
            if constexpr (requires { typename std::bool_constant<write_all(nullptr)>; })
                write_all(&out);
    }

    // This is no constant expression if a member is mutable, or is left uninitialised.
    static constexpr bool write_all(Writer* out) {
        [[maybe_unused]] Writer unused;
        [[maybe_unused]] const T object = T();
        (write_one<F>(out ? *out : unused, object), ...);
        return true;
    }

    template <class One> static constexpr void write_one(Writer& out, const T& object) {
        using M = TypeOf<One>;
        if constexpr (One::role != Role::Carried || std::is_volatile_v<typename One::Type> ||
                      requires { requires One::has_no_address; }) {
        } else if constexpr (std::is_arithmetic_v<M> || std::is_enum_v<M>) {
            Member::literal(TN_MEMBER_INITIAL, One::of(object))
                .write_text(out << One::name() << '=');
            out << '\n';
        } else if constexpr (is_std_named<M>("duration")) {
            Member::literal(TN_MEMBER_INITIAL, One::of(object).count())
                .write_text(out << One::name() << '=');
            out << '\n';
        } else if constexpr (std::is_same_v<M, std::string>) {
            out << One::name() << '=';
            for (const char letter : One::of(object))
                out << (letter == '\n' || !letter ? ' ' : letter);
            out << '\n';
        }
    }
};

template <class T, class... F>
TN_HIDDEN inline constexpr auto initials = text_of<Initials<T, F...>>();

// Checks the list of a class's members at run time: call() when the type is registered, or
// on_object() once an object has been constructed.
template <class T, class Fields> struct TN_HIDDEN CheckMembers {
    static void call() noexcept {
        try {
            Completeness<T, Fields>::run(nullptr);
        } catch (...) {
            raise_current_exception();
        }
    }

    static void on_object(const void* object) noexcept {
        try {
            Completeness<T, Fields>::run(static_cast<const T*>(object));
        } catch (...) {
            raise_current_exception();
        }
    }
};

template <class T, class Fields> constexpr Member completeness_member() {
    if constexpr (!is_visible<T>) {
        using Check = Completeness<T, Fields>;
        static_assert(Check::check());
        if constexpr (Check::needs_object)
            return {.kind = TN_MEMBER_COMPLETE,
                    .call = &pointer_to<&CheckMembers<T, Fields>::on_object>,
                    .number = 1};
        else if constexpr (Check::needs_run)
            return {.kind = TN_MEMBER_COMPLETE,
                    .call = &pointer_to<&CheckMembers<T, Fields>::call>};
    }
    return {};
}

template <class T, bool Checks, std::size_t Count, class... F>
constexpr auto with_state(const MemberList<Count>& list, List<F...>) {
    MemberList<Count + sizeof...(F) + 2> longer{list.name};
    std::size_t at = 0;
    for (; at != Count; ++at) longer.members[at] = list.members[at];
    ((longer.members[at++] = state_member<T, F>()), ...);
    if constexpr (sizeof initials<T, F...>.chars > 1)
        longer.members[at++] = {TN_MEMBER_INITIAL, "", initials<T, F...>.chars};
    if constexpr (Checks) longer.members[at] = completeness_member<T, List<F...>>();
    return longer;
}

// Leaves out the member behind a stored property's accessors if it may be one of those that are
// listed. Counting it twice would hide a member that is not.
template <class One, class Listed> constexpr bool may_be_among = false;
template <class M, std::size_t Number, class... F>
constexpr bool may_be_among<Accessed<M, Number>, List<F...>> =
    (... || (F::role <= Role::Kept && std::is_same_v<TypeOf<F>, M>));

template <class Listed, class... A>
auto unless_listed(List<A...>)
    -> decltype((List<>() + ... + std::conditional_t<may_be_among<A, Listed>, List<>, List<A>>()));

// Returns the description of T with its data members added, if it is reloadable.
template <class T, class... Facts, std::size_t Count>
constexpr auto complete_type(const MemberList<Count>& list) {
    if constexpr (!has_fact<IsReloadable, Facts...>)
        return list;
    else if constexpr (saves_itself<T, Facts...>)
        return with_state<T, false>(list, decltype(without_repeats(AccountedBy<Facts...>()))());
    else
        return with_state<T, true>(list,
                                   FieldsOf<T, decltype(unless_listed<decltype(listed_fields<T>())>(
                                                   AccountedBy<Facts...>()))>());
}

template <class... F> constexpr auto describe_statics(List<F...> all) {
    return [&]<class... Once>(List<Once...>) {
        return MemberList<sizeof...(Once)>{"statics", {state_member<void, Once>()...}};
    }(without_repeats(all));
}

} // namespace tenon::detail
