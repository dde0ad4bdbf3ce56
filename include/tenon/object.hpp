// Object, the operations that every handle to an object has, whatever its interface.
#pragma once

#include <compare>
#include <cstddef>
#include <string>
#include <vector>

#include <tenon/property.h>
#include <tenon/signals.hpp>
#include <tenon/tree.h>
#include <tenon/type.hpp>

namespace tenon {

template <class T = Value> class Future;

struct LinkOptions {
    std::string target{}; // The type or interface that a target must have; empty for any.
    // A weak link does not retain its target, and is unset when the target is destroyed.
    bool weak = false;
};

// A guard that holds back an object's Notify signals. Destroying the object's last such guard emits
// Notify once for each property that was set meanwhile.
class [[nodiscard]] FrozenNotify {
public:
    FrozenNotify(FrozenNotify&&) noexcept = default;
    ~FrozenNotify() {
        if (object_.get()) tn_object_thaw_notify(object_.get(), nullptr);
    }

private:
    friend class Object;

    explicit FrozenNotify(tn_object* object) : object_(detail::Handle::share(object)) {
        checked(tn_object_freeze_notify, object);
    }

    detail::Handle object_;
};

// The base class of Ref and Borrowed; take a `const Object&` to accept either. The handle may be
// null, in which case every method that needs an object throws.
class Object {
public:
    Type type() const { return Type(tn_object_type(require())); }
    std::string type_name() const { return tn_object_type_name(require()); }

    // These return true if the object is of the given type, descends from it or implements it. They
    // return false for a null handle.
    bool is(const Type& base) const noexcept { return tn_object_cast(object_, base.handle()); }
    bool is(detail::Name base) const noexcept {
        return tn_object_cast_named(object_, base.c_str());
    }
    template <class I> bool is() const noexcept { return is(detail::interface_name<I>()); }

    // Lists the members of the object's class and those added to this object, sorted by kind and
    // then by name.
    TENON_DETAIL_ON_DEMAND
    std::vector<MemberInfo> members() const {
        return detail::collect<MemberInfo, tn_member_info>(detail::copy_member, tn_object_members,
                                                           object_);
    }

    // Returns what a reload would carry over, as a map from names to values, which
    // Type::create_from takes. Kept members are left out. The state is read on this thread, which
    // locks the object's member mutexes, so do not call this while you hold one. Throws unless the
    // type is reloadable; tn_object_state lists the other failures.
    Value state() const {
        tn_value read{};
        checked(tn_object_state, object_, &read);
        return Value::adopt(read);
    }

    // These run the object's start hooks or its stop hooks, unless it is already started or
    // stopped. A stopped object stays stopped through reloads. If start() throws, the object is
    // left stopped.
    void start() const { checked(tn_object_start, object_); }
    void stop() const { checked(tn_object_stop, object_); }

    // Calling methods.

    // Calls a method by name, converting numbers if they fit. The name may be qualified by an
    // interface or an ancestor: "demo.Counter/1.add", "demo.Base.add". Throws if there is no such
    // method or an argument does not convert. An exception from the method arrives as an Error.
    template <class... A> Value call(detail::Name method, const A&... arguments) const {
        return detail::call_dynamic(
            [&](auto... rest) { return tn_object_call(object_, method.c_str(), rest...); },
            arguments...);
    }
    template <class... A> TN_INLINE Value call(Quark method, const A&... arguments) const {
        [[maybe_unused]] detail::Scratch scratch;
        const detail::ArgumentArray<sizeof...(A)> lent = {
            detail::lend_argument(arguments, scratch)...};
        tn_value result{};
        tn_error* error; // NOLINT(*-init-variables): set on failure.
        if (TN_UNLIKELY(tn_object_call_quark(object_, method.handle(), lent, sizeof...(A), &result,
                                             &error) != TN_OK))
            detail::throw_error(error);
        return Value::adopt(result);
    }

    // Does what call() does, with a number of arguments that is known only at run time.
    Value call_with(detail::Name method, std::span<const Value> arguments) const {
        return detail::call_dynamic_with(
            [&](auto... rest) { return tn_object_call(object_, method.c_str(), rest...); },
            arguments);
    }

    // These call a method on the object's queue, with copies of the arguments. Give the method by
    // name, or as a member of an interface: `counter.call_async<&Counter::add>(2)`. A wrong name or
    // argument is reported through the future. If no queue has been set, the calls run one at a
    // time, in order, on the pool.
    template <class... A>
    Future<Value> call_async(detail::Name method, const A&... arguments) const;
    template <auto Method, class... A> auto call_async(const A&... arguments) const;

    // These get and set the object's target queue, which runs its asynchronous calls and queued
    // handlers, or the work of a queue or a source. A null queue selects the default, a global
    // queue.
    Queue queue() const;
    void set_queue(const Queue& target) const;

    // Properties. Accessors run on this thread, without a lock. Children and links count as
    // properties: reading a child gives the child object, and reading a link gives its target's
    // path. That path is empty if the target is not in the tree, so use resolve() to get the target
    // itself. A link can be set to an object, a path or nullptr.

    // Reads a property. Throws if it does not exist, is write-only, or does not convert to a T.
    template <class T = Value> T get(detail::Name property) const {
        tn_value value; // NOLINT(*-member-init): set on success.
        checked(tn_object_get, object_, property.c_str(), &value);
        if constexpr (std::is_same_v<T, Value>) {
            return detail::adopt_result(value);
        } else
            try {
                return detail::adopt_result(value).as<T>();
            } catch (const Error& error) {
                cannot_get(property, error);
            }
    }

    // Converts the value, checks its range, sets the property and emits Notify. Throws if the
    // conversion, the check or the setter fails, or if the property is missing or read-only.
    template <class T> void set(detail::Name property, const T& value) const {
        detail::Scratch scratch;
        checked(tn_object_set, object_, property.c_str(), detail::lend_argument(value, scratch));
    }

    // Sets a property from text such as "true", "0x1f", "red" or "[1, 2]".
    void set_text(detail::Name property, detail::Name text) const {
        checked(tn_object_set_text, object_, property.c_str(), text.c_str());
    }

    // Emits Notify. Call this when a property has changed other than through set().
    void notify(detail::Name property) const {
        checked(tn_object_notify, object_, property.c_str());
    }
    FrozenNotify freeze_notify() const { return FrozenNotify(object_); }

    // Adds a property to this object alone. The runtime stores its value, starting with `value`.
    template <class T> void add_property(detail::Name name, const T& value) const {
        static_assert(!detail::CodecOf<T>::is_view,
                      "tenon: a property cannot be a view; use std::string or std::vector");
        detail::Scratch scratch;
        add_property(name, detail::signature<T>.chars, detail::CodecOf<T>::lend(value, scratch),
                     nullptr, nullptr);
    }

    void add_property(detail::Name name, const char* text) const {
        add_property(name, std::string(text));
    }

    // Adds a property with accessors to this object alone: `add_property<int>("size", get, set)`.
    // One of the accessors may be null.
    template <class T>
    void add_property(detail::Name name, const Function<T()>& getter,
                      const Function<void(T)>& setter) const {
        add_property(name, detail::signature<T>.chars, {}, getter.handle(), setter.handle());
    }

    // Removes a property, a link or a child that was added to this object.
    void remove(detail::Name name) const { checked(tn_object_remove, object_, name.c_str()); }

    // Signals. Handlers run on the emitting thread, unless they were connected with a queue. An
    // exception from a handler on that thread ends the emission, and emit() throws it as an Error.

    // Qt defines `emit` as a macro, so a program that uses Qt calls emit_signal() instead.
#pragma push_macro("emit")
#undef emit
    template <class S, class... A>
    TN_INLINE typename S::Result emit_signal(const A&... arguments) const {
        return S::emit_on(object_, {}, arguments...);
    }
    template <class... A> Value emit_signal(detail::Name signal, const A&... arguments) const {
        return emit(signal, arguments...);
    }

    // Emits the signal S. Returns the handlers' combined result if the signal has an accumulator,
    // and otherwise the last handler's result. If no handler ran, the result is
    // default-constructed.
    template <class S, class... A> TN_INLINE typename S::Result emit(const A&... arguments) const {
        return S::emit_on(object_, {}, arguments...);
    }
    template <class S, class... A>
    typename S::Result emit_detailed(Quark detail, const A&... arguments) const {
        return S::emit_on(object_, detail, arguments...);
    }
    template <class... A> Value emit(detail::Name signal, const A&... arguments) const {
        return detail::call_dynamic(
            [&](auto... rest) { return tn_object_emit(object_, signal.c_str(), nullptr, rest...); },
            arguments...);
    }
    template <class... A> Value emit(Quark signal, const A&... arguments) const {
        return detail::call_dynamic(
            [&](auto... rest) {
                return tn_object_emit_quark(object_, signal.handle(), 0, rest...);
            },
            arguments...);
    }
#pragma pop_macro("emit")

    // Connects a callable, which is kept as a Function until it is disconnected. The callable may
    // omit the signal's trailing arguments. Throws if the object has no such signal, or the handler
    // does not fit it.
    template <class S, class F>
    Connection connect(F handler, const ConnectOptions& options = {}) const {
        using Whole = Function<typename S::Signature>;
        if constexpr (std::is_convertible_v<F, Whole>)
            return connect(S::name(), Whole(std::move(handler)), options);
        else
            return connect(S::name(), std::move(handler), options);
    }
    template <class F>
    Connection connect(detail::Name signal, F handler, const ConnectOptions& options = {}) const {
        const Function function(std::move(handler));
        return connect_handler(signal, function.handle(), nullptr, options);
    }

    // Connects the signal to the method of `target` that is called `method`. The connection does
    // not keep the target alive, and survives the target's reloads.
    Connection connect(detail::Name signal, const Object& target, detail::Name method,
                       const ConnectOptions& options = {}) const {
        if (!method.c_str()) throw Error(TN_INVALID_ARGUMENT, "the method's name is null");
        return connect_handler(signal, target.object_, method.c_str(), options);
    }
    template <class S>
    Connection connect(const Object& target, detail::Name method,
                       const ConnectOptions& options = {}) const {
        return connect(S::name(), target, method, options);
    }

    // The tree of objects.

    // Adds and retains a child, and returns its final name: a name that ends in "[*]" gets the
    // lowest free index. Throws if the name is taken, or if the child already has a parent, is an
    // ancestor of this object or belongs to another runtime.
    std::string add_child(detail::Name name, const Object& child) const {
        return add_named(tn_object_add_child, name.c_str(), child.object_);
    }

    // Runs this object's unparent hooks, and drops its parent's reference, if it has a parent.
    void unparent() const { tn_object_unparent(require()); }

    // Adds a link, which is a named reference to another object, to this object alone, and returns
    // its final name. The link starts unset. `check` may throw to reject a new target.
    template <class Target = Ref<>>
    std::string add_link(detail::Name name, const LinkOptions& options = {},
                         const std::type_identity_t<Function<void(Target)>>& check = {}) const {
        const tn_link_desc desc{sizeof desc, name.c_str(), options.target.c_str(), options.weak,
                                check.handle()};
        return add_named(tn_object_add_link, &desc);
    }

    // Returns the object's parent in the tree, or null if it has none. Throws if the parent is not
    // an I.
    template <class I = void> Ref<I> parent() const {
        return Ref<I>::adopt(tn_object_parent(require()));
    }

    // Returns the object's path from the root through children, never links. The path is empty if
    // the object is not under the runtime's root.
    std::string path() const { return detail::string_from(tn_object_path, object_); }

    // Returns the object at `path`, following children, links and "..". A path with a leading slash
    // starts at the root, and any other at this object. Throws if the path leads nowhere, as
    // through an unset link, or to an object that is not an I.
    template <class I = void> Ref<I> resolve(detail::Name path) const {
        tn_object* found = nullptr;
        checked(tn_object_resolve, object_, path.c_str(), &found);
        return Ref<I>::adopt(found);
    }

    explicit operator bool() const noexcept { return object_ != nullptr; }

    // Handles compare by the identity of their objects.
    friend bool operator==(const Object& a, const Object& b) noexcept {
        return a.object_ == b.object_;
    }
    friend std::strong_ordering operator<=>(const Object& a, const Object& b) noexcept {
        return std::compare_three_way()(a.object_, b.object_);
    }
    friend bool operator==(const Object& a, std::nullptr_t) noexcept { return !a; }

    // Returns the pointer for the C API, without passing on ownership.
    tn_object* handle() const noexcept { return object_; }

protected:
    explicit Object(tn_object* object = nullptr) noexcept : object_(object) {}
    Object(const Object&) = default;
    Object& operator=(const Object&) = default;
    ~Object() = default;

    TN_INLINE tn_object* require() const {
        if (TN_UNLIKELY(!object_))
            detail::throw_error(tn_error_new(TN_INVALID_ARGUMENT, "the object is null"));
        return object_;
    }

    tn_object* object_;

private:
    [[noreturn]] TN_COLD void cannot_get(detail::Name property, const Error& cause) const {
        throw Error(cause.code(),
                    "cannot get " + type_name() + '.' + property.c_str() + ": " + cause.what());
    }

    // Calls a C function that adds a child or a link, and returns the chosen name. If copying the
    // name runs out of memory, the addition is undone.
    template <class Add, class... Args> std::string add_named(Add add, Args... args) const {
        tn_value chosen{};
        checked(add, object_, args..., &chosen);
        const Value kept = Value::adopt(chosen);
        const auto* const name = static_cast<const char*>(chosen.as.data);
        try {
            return name;
        } catch (...) {
            tn_object_remove(object_, name, nullptr);
            throw;
        }
    }

    void add_property(detail::Name name, const char* signature, tn_value value, tn_object* getter,
                      tn_object* setter) const {
        const tn_property_desc desc{sizeof desc, name.c_str(), signature, nullptr,
                                    value,       getter,       setter};
        checked(tn_object_add_property, object_, &desc);
    }

    Connection connect_handler(detail::Name signal, tn_object* handler, const char* method,
                               const ConnectOptions& options) const {
        const tn_connection_desc desc{sizeof desc,
                                      signal.c_str(),
                                      options.detail.c_str(),
                                      (options.after ? TN_CONNECT_AFTER : 0) |
                                          (options.queued ? TN_CONNECT_QUEUED : 0),
                                      handler,
                                      method,
                                      options.queue.get()};
        tn_connection* made = nullptr;
        checked(tn_object_connect, object_, &desc, &made);
        return Connection::adopt(made);
    }
};

} // namespace tenon
