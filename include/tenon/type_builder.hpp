// TypeBuilder, which describes an ordinary class as a Tenon type. Start with tenon::type<T>(name),
// and pass the result to TENON_EXPORT or Runtime::add_type.
#pragma once

#include <cstddef>
#include <type_traits>

#include <tenon/detail/default_handler.hpp>
#include <tenon/detail/macros.hpp>
#include <tenon/detail/state.hpp>

// Starts the description of a reloadable type, and adds the listed names of the class's scope. A
// public data member becomes a property, and a public member function a method, of the same name. A
// base class becomes an interface, and a tenon::Signal that the class declares becomes a signal.
//
//     TENON_EXPORT(TENON_TYPE(Pager, "demo.Pager", Notifier, rota, acknowledge, Paged));
#define TENON_TYPE(Class, name, ...)                                           \
    [](const char* tenon_name, Class* tenon_self [[maybe_unused]]) {           \
        return ::tenon::type<Class>(tenon_name)                                \
            .reloadable() TENON_DETAIL_EACH(TENON_DETAIL_EXPOSE, __VA_ARGS__); \
    }(name, nullptr)
#define TENON_DETAIL_EXPOSE(member)                                       \
    +[]<class TenonSelf>(TenonSelf*) {                                    \
        if constexpr (requires { typename TenonSelf::member; })           \
            return ::tenon::detail::List<typename TenonSelf::member>();   \
        else                                                              \
            return ::tenon::detail::Exposed<&TenonSelf::member>{#member}; \
    }(tenon_self)

namespace tenon {

namespace detail {
struct BuilderFactory;
} // namespace detail

// A description of the class T, with Count members so far. Each method returns a new, longer
// description. `Is` lists the interfaces that have been given to implements(), and the facts that
// decide which data members must be accounted for.
template <class T, std::size_t Count, class... Is> struct TypeBuilder : detail::MemberList<Count> {
    // The next group of methods sets the type's place in the hierarchy, and its traits.

    // Extends a parent in any binary, which is looked up by name at the type's first use. The
    // parent's data is stored separately, and is no part of T.
    constexpr auto extends(const char* parent) const {
        return add(detail::Member{TN_MEMBER_PARENT, parent});
    }

    // Extends a C++ base class of T. Pass the description with which the same binary exports that
    // base.
    template <class Base, std::size_t N, class... Js>
    constexpr auto extends(const TypeBuilder<Base, N, Js...>& parent) const {
        static_assert(
            std::is_base_of_v<Base, T> && !std::is_same_v<Base, T> &&
                requires(Base* base) { static_cast<T*>(base); },
            "tenon: the parent must be a public base class, and not a virtual one; name any other "
            "as a string");
        using Inherited = detail::Accounts<decltype(detail::inherited_fields<Base, Js...>())>;
        return add<Inherited>(detail::Member{.kind = TN_MEMBER_EMBEDDED_PARENT,
                                             .name = parent.name,
                                             .offset = &detail::base_offset<T, Base>})
            .template implements_all<Js...>();
    }

    constexpr auto final() const { return add(detail::Member{TN_MEMBER_FINAL}); }

    // Lets a reload move live objects to the new code, by constructing each anew and carrying its
    // data members over. Tenon must then know every member; see TENON_STATE. Unless both versions
    // say reloadable(), as does each ancestor with data of its own, objects stay on the code that
    // created them.
    constexpr auto reloadable() const {
        if constexpr (detail::has_fact<detail::IsReloadable, Is...>)
            return *this;
        else
            return add<detail::IsReloadable>(detail::Member{TN_MEMBER_RELOADABLE});
    }

    // These do for a stored property what TENON_DROPPED and TENON_RENAMED do for a data member. A
    // method that is renamed answers to both names, so that its connections go on working.
    constexpr auto dropped(const char* old_name) const {
        return add(detail::Member{TN_MEMBER_DROPPED, old_name});
    }
    constexpr auto renamed(const char* old_name, const char* new_name) const {
        return add(detail::Member{TN_MEMBER_RENAMED, new_name, old_name});
    }

    // Constructs objects with the constructor T(A...), and names its arguments:
    //
    //     .constructor<std::string, int>("port", "baud")
    //
    // They are given as settings are. One may be left out only if it is a std::optional, or if a
    // property of its name has a default. A reload passes the value of the property or the member
    // of that name, with or without a final underscore, or else the value that was given at first.
    template <class... A, class... Names> constexpr auto constructor(Names... names) const {
        static_assert(sizeof...(A) == sizeof...(Names) && sizeof...(A) > 0,
                      "tenon: give one name for each argument");
        static_assert(std::is_constructible_v<T, A...>,
                      "tenon: the class has no such public constructor");
        auto described =
            add<detail::HasConstructor>(detail::Member{.kind = TN_MEMBER_ARGUMENT,
                                                       .name = names,
                                                       .text = detail::signature<A>.chars,
                                                       .data = detail::native_type_if_any<A>()}...);
        for (detail::Member& each : described.members)
            if (each.kind == TN_MEMBER_CONSTRUCTOR)
                each = {.kind = each.kind,
                        .invoke = &detail::invoker<detail::ConstructFrom<T>, void, A...>};
        return described;
    }

    // Limits the type to one object, which Type::singleton creates on first access. Type::create
    // then throws.
    constexpr auto singleton() const { return add(detail::Member{TN_MEMBER_SINGLETON}); }

    // Puts the type in a named set, to which a ClassLoader can be limited.
    constexpr auto in_manifest(const char* manifest) const {
        return add(detail::Member{TN_MEMBER_MANIFEST, manifest});
    }

    // Describes the preceding method, property, link or signal or, if there is none, the type
    // itself.
    constexpr auto description(const char* text) const {
        return add(detail::Member{TN_MEMBER_DESCRIPTION, "", text});
    }

    // The next group of methods adds interfaces, methods and hooks to the type.

    template <class I> constexpr auto implements() const {
        static_assert(
            std::is_convertible_v<T*, I*>,
            "tenon: the class must derive publicly from the interface that it implements");
        if constexpr ((... || std::is_same_v<I, Is>))
            return *this;
        else
            return add_interface(detail::MethodsOf<I>());
    }

    // Adds a method outside any interface, which callers reach by name.
    template <auto Method> constexpr auto method(const char* method_name) const {
        return add_code<Method>(TN_MEMBER_OWN_METHOD, method_name);
    }

    // Replaces one method of a parent that was given to extends() by name.
    template <auto Method> constexpr auto overrides(const char* method_name) const {
        return add_code<Method>(TN_MEMBER_OVERRIDE, method_name);
    }

    // Adds a hook that runs once a new object is constructed, before its settings are applied. Add
    // children and connections there: they survive a reload, which does not run this hook again.
    template <auto Hook> constexpr auto on_post_init() const {
        return add_hook<Hook>(TN_MEMBER_POST_INIT);
    }

    // These add the hooks in which an object creates and cancels its timers and threads, and
    // connects and disconnects its lambdas or other function handlers. The start hook runs once the
    // settings are applied, and the stop hook before the object is destroyed. A reload stops the
    // old state and starts the new state.
    //
    // A Function created in the start hook does not keep the object alive. Both hooks run on the
    // thread that creates, releases, reloads, starts or stops the object. A reload runs them on the
    // main queue's thread if an object has that queue. If the start hook throws, so does the call
    // that was creating, reloading or starting the object.
    template <auto Hook> constexpr auto on_start() const { return add_hook<Hook>(TN_MEMBER_START); }
    template <auto Hook> constexpr auto on_stop() const { return add_hook<Hook>(TN_MEMBER_STOP); }

    // These add hooks that carry data through a reload by hand. Each Hook is a method that takes a
    // tenon::Saved&. If either hook throws, the reload fails. A class with a save hook and no
    // TENON_STATE has only its stored properties carried for it.
    template <auto Hook> constexpr auto on_save() const {
        return add_saved_hook<Hook>(TN_MEMBER_SAVE).template add<detail::HasSaveHook>();
    }
    template <auto Hook> constexpr auto on_restore() const {
        return add_saved_hook<Hook>(TN_MEMBER_RESTORE);
    }

    // Adds a hook that runs just before the object leaves its parent in the tree.
    template <auto Hook> constexpr auto on_unparent() const {
        return add_hook<Hook>(TN_MEMBER_UNPARENT);
    }

    // The next group of methods adds properties and links to the type.

    // Adds a property. If Source is a data member, the property is writable and a reload carries
    // its value over. If Source is a const data member or a getter, the property is read-only. It
    // is accessed on the caller's thread, without a lock.
    template <auto Source> constexpr auto property(const char* property_name) const {
        using Given = typename detail::GetterType<decltype(Source)>::Type;
        if constexpr (detail::MethodPointer<decltype(Source)> || std::is_const_v<Given>) {
            return add_readable<Source>(property_name);
        } else {
            static_assert(
                !detail::CodecOf<Given>::is_view,
                "tenon: a view would outlive the value that it is set to; use std::string "
                "or std::vector");
            return add_readable<Source>(property_name)
                .template add_setter<Given, Source>(TN_MEMBER_SETTER)
                .template add_stored<Source>(false);
        }
    }

    // Adds a property that is read from a getter or a data member, and written by a setter, which
    // may throw to reject a value. A reload carries over a data member, but carries a getter's
    // value only if you add stored().
    template <auto Source, auto Setter> constexpr auto property(const char* property_name) const {
        using Given = std::remove_cvref_t<typename detail::GetterType<decltype(Source)>::Type>;
        static_assert(std::string_view(detail::signature<detail::SetterParameter<Setter>>.chars) ==
                          detail::signature<Given>.chars,
                      "tenon: the setter must take the type that the getter gives");
        const auto described =
            add_readable<Source>(property_name)
                .template add_setter<detail::SetterParameter<Setter>, Setter>(TN_MEMBER_SETTER);
        if constexpr (detail::MethodPointer<decltype(Source)>)
            return described.template add<
                detail::LastProperty<std::remove_cvref_t<detail::SetterParameter<Setter>>>>();
        else
            return described.template add_stored<Source>(true);
    }

    // Makes a reload carry over the preceding property, through its accessors.
    constexpr auto stored() const {
        using Accessed = detail::Accessed<detail::LastGetterType<Is...>, Count>;
        return add<detail::Accounts<detail::List<Accessed>>>(
            detail::Member{.kind = TN_MEMBER_STORED,
                           .data = detail::native_type_if_any<typename Accessed::Type>()});
    }

    // Gives the preceding property a default, which is set after the constructor. Text is parsed as
    // by Object::set_text.
    template <class V> constexpr auto default_value(V value) const {
        return add(detail::Member::literal(TN_MEMBER_DEFAULT, value));
    }

    // Makes setting the preceding property fail for a value outside these bounds.
    template <class Low, class High> constexpr auto range(Low minimum, High maximum) const {
        return add(detail::Member::literal(TN_MEMBER_MINIMUM, minimum),
                   detail::Member::literal(TN_MEMBER_MAXIMUM, maximum));
    }

    // These add a link: a named reference to another object. If you give a type or an interface,
    // every target must be of that type or implement that interface.

    constexpr auto link(const char* link_name, const char* target = "") const {
        return add(detail::Member{TN_MEMBER_LINK, link_name, target});
    }
    constexpr auto weak_link(const char* link_name, const char* target = "") const {
        return add(detail::Member{TN_MEMBER_WEAK_LINK, link_name, target});
    }
    template <class I> constexpr auto link(const char* link_name) const {
        return link(link_name, detail::interface_name<I>());
    }
    template <class I> constexpr auto weak_link(const char* link_name) const {
        return weak_link(link_name, detail::interface_name<I>());
    }

    // Adds a method that checks each new target of the preceding link, and throws to reject it. The
    // method takes a Ref or a Borrowed, which may be null.
    template <auto Check> constexpr auto link_check() const {
        static_assert(std::string_view(detail::signature<detail::SetterParameter<Check>>.chars)
                          .starts_with("ref"),
                      "tenon: a link's check takes a tenon::Ref");
        return add_setter<detail::SetterParameter<Check>, Check>(TN_MEMBER_LINK_CHECK);
    }

    // The next group of methods adds signals to the type. S is a tenon::Signal.

    template <class S> constexpr auto signal() const {
        return add(detail::Member{TN_MEMBER_SIGNAL, S::name(),
                                  detail::signature<typename S::Signature>.chars});
    }

    // Adds a signal whose handlers' results are combined by a function `bool(R& total, R result)`.
    // The total starts as R(), and the function returns false to stop the emission.
    template <class S, auto Accumulator> constexpr auto signal() const {
        return signal<S>().add(detail::Member{
            .kind = TN_MEMBER_ACCUMULATOR,
            .call = &detail::pointer_to<&detail::accumulate<typename S::Result, Accumulator>>});
    }

    // These add methods that run before and after the signal's connected handlers. Each replaces
    // the inherited handler of its kind, which it can call with tenon::chain_up.
    //
    // After interface_type<I>(), they add a default handler, which is a method of I. Its `this` is
    // a proxy for the emitting object, so calls of I's methods reach the implementer.
    template <class S, auto Handler> constexpr auto first_handler() const {
        return add_handler<S, Handler>(TN_MEMBER_FIRST_HANDLER);
    }
    template <class S, auto Handler> constexpr auto last_handler() const {
        return add_handler<S, Handler>(TN_MEMBER_LAST_HANDLER);
    }

    // Use this after interface_type() to require that every implementer is also of the type `base`,
    // or implements that interface.

    constexpr auto prerequisite(const char* base) const {
        return add(detail::Member{TN_MEMBER_PREREQUISITE, base});
    }
    template <class I> constexpr auto prerequisite() const {
        return prerequisite(detail::interface_name<I>());
    }

private:
    template <class, std::size_t, class...> friend struct TypeBuilder;
    friend struct detail::BuilderFactory;

    template <class... Js, class... More> constexpr auto add(More... more) const {
        TypeBuilder<T, Count + sizeof...(More), Is..., Js...> longer{{this->name}};
        std::size_t at = 0;
        for (; at != Count; ++at) longer.members[at] = this->members[at];
        ((longer.members[at++] = more), ...);
        return longer;
    }

    template <class... Js> constexpr auto implements_all() const {
        if constexpr (sizeof...(Js) == 0)
            return *this;
        else
            return [&]<class First, class... Rest>() {
                if constexpr (std::is_base_of_v<detail::Fact, First>)
                    return implements_all<Rest...>();
                else
                    return implements<First>().template implements_all<Rest...>();
            }.template operator()<Js...>();
    }

    template <class I, class... M> constexpr auto add_interface(detail::Methods<I, M...>) const {
        return add<I>(detail::Member{TN_MEMBER_INTERFACE, detail::interface_name<I>()},
                      detail::code_member<detail::CallOverride<T, I, M>,
                                          typename detail::TraitsOf<M, I>::Signature>(
                          detail::CallOverride<T, I, M>::kind, M::name())...);
    }

    template <auto Method>
    constexpr auto add_code(tn_member_kind kind, const char* member_name) const {
        using Signature = typename detail::MethodTraits<decltype(Method)>::Signature;
        return add(
            detail::code_member<detail::CallMember<T, Method>, Signature>(kind, member_name));
    }

    template <auto Hook> constexpr auto add_hook(tn_member_kind kind) const {
        static_assert(std::is_invocable_v<decltype(Hook), T&>,
                      "tenon: a hook is a method without arguments");
        return add(detail::hook_member<detail::CallMember<T, Hook>>(kind));
    }

    template <auto Hook> constexpr auto add_saved_hook(tn_member_kind kind) const {
        static_assert(std::is_invocable_v<decltype(Hook), T&, Saved&>,
                      "tenon: a save or restore hook is a method that takes a tenon::Saved&");
        return add(detail::Member{.kind = kind,
                                  .call = &detail::pointer_to<&detail::call_saved_hook<T, Hook>>});
    }

    template <class S, auto Handler> constexpr auto add_handler(tn_member_kind kind) const {
        static_assert(
            std::string_view(detail::signature<typename S::Signature>.chars) ==
                detail::signature<typename detail::MethodTraits<decltype(Handler)>::Signature>.chars,
            "tenon: a class handler must have its signal's signature");
        if constexpr ((... || std::is_same_v<Is, detail::DeclaresInterface>))
            return add(detail::default_handler<T, Handler>(kind, S::name()));
        else
            return add_code<Handler>(kind, S::name());
    }

    template <auto Source> constexpr auto add_readable(const char* property_name) const {
        using Given = std::remove_cvref_t<typename detail::GetterType<decltype(Source)>::Type>;
        constexpr bool only_loads =
            std::is_member_object_pointer_v<decltype(Source)> && std::is_arithmetic_v<Given>;
        return add(
            detail::Member{TN_MEMBER_PROPERTY, property_name, detail::signature<Given>.chars},
            detail::Member{.kind = TN_MEMBER_GETTER,
                           .invoke = &detail::get_property<T, Source>,
                           .number = only_loads ? 1U : 0U});
    }

    // Says that the preceding property is stored in the data member Source. If `has_setter` is
    // true, a reload passes the value to the property's setter.
    template <auto Source> constexpr auto add_stored(bool has_setter) const {
        using Field = detail::Pointed<Source>;
        return add<detail::Accounts<detail::List<Field>>, detail::LastProperty<void>>(
            detail::Member{
                .kind = TN_MEMBER_STORED, .name = Field::name(), .number = has_setter ? 1U : 0U});
    }

    template <class Taken, auto Setter> constexpr auto add_setter(tn_member_kind kind) const {
        return add(detail::Member{.kind = kind, .invoke = &detail::set_property<T, Taken, Setter>});
    }
};

namespace detail {

// Returns the finished list of members for a description.
template <class T, std::size_t Count, class... Facts>
constexpr auto complete(const TypeBuilder<T, Count, Facts...>& description) {
    static_assert(std::is_abstract_v<T> || std::is_default_constructible_v<T> ||
                      has_fact<HasConstructor, Facts...> || has_fact<IsAbstract, Facts...>,
                  "tenon: the class needs a public constructor without arguments, or a "
                  ".constructor<...>() that names them");
    return complete_type<T, Facts...>(static_cast<const MemberList<Count>&>(description));
}

// A data member or a member function in the list of a TENON_TYPE.
template <auto Address> struct Exposed {
    const char* name;
};

template <class T, std::size_t Count, class... Facts, auto Address>
constexpr auto operator+(const TypeBuilder<T, Count, Facts...>& description,
                         Exposed<Address> item) {
    static_assert(std::is_member_pointer_v<decltype(Address)>,
                  "tenon: TENON_TYPE cannot list a static member");
    if constexpr (std::is_member_object_pointer_v<decltype(Address)>)
        return description.template property<Address>(item.name);
    else if constexpr (std::is_member_function_pointer_v<decltype(Address)>)
        return description.template method<Address>(item.name);
    else
        return description;
}

template <class T, std::size_t Count, class... Facts, class Named>
constexpr auto operator+(const TypeBuilder<T, Count, Facts...>& description, List<Named>) {
    if constexpr (std::is_base_of_v<Named, T>)
        return description.template implements<Named>();
    else
        return description.template signal<Named>();
}

// Creates the initial TypeBuilder for tenon::type, abstract_type and interface_type.
struct BuilderFactory {
    template <class T, class... Facts, class... More>
    static constexpr auto type(const char* name, More... more) {
        return TypeBuilder<T, 0, Facts...>{{name}}.add(
            Member{.kind = TN_MEMBER_PRIVATE, .number = sizeof(T), .alignment = alignof(T)},
            hook_member<Construct<T>>(TN_MEMBER_CONSTRUCTOR), destructor_member<T>(), more...);
    }

    template <class I, class... M> static constexpr auto interface_type(Methods<I, M...>) {
        return TypeBuilder<I, 0, IsAbstract, DeclaresInterface>{{interface_name<I>()}}.add(
            Member{TN_MEMBER_PARENT, TN_TYPE_INTERFACE},
            Member{TN_MEMBER_OWN_METHOD, M::name(),
                   signature<typename TraitsOf<M, I>::Signature>.chars}...);
    }
};

} // namespace detail

// Starts the description of T, which hosts will create as `name`.
template <class T> constexpr auto type(const char* name) {
    static_assert(!std::is_abstract_v<T>, "tenon: the class is abstract; override every pure "
                                          "virtual method, or use tenon::abstract_type");
    return detail::BuilderFactory::type<T>(name);
}

// Starts the description of an abstract type, of which only descendants can be created. If T has no
// usable default constructor, only its C++ subclasses can extend it.
template <class T> constexpr auto abstract_type(const char* name) {
    return detail::BuilderFactory::type<T, detail::IsAbstract>(name,
                                                               detail::Member{TN_MEMBER_ABSTRACT});
}

// Starts the description of a type that declares the interface I. The runtime then lists the
// interface among its types, and checks the types that implement it. Only an interface with
// prerequisites or signals needs this.
template <class I> constexpr auto interface_type() {
    return detail::BuilderFactory::interface_type(detail::MethodsOf<I>());
}

} // namespace tenon
