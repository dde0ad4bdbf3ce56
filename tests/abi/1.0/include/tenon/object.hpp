// What any handle to an object can do, whatever its interface.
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
    std::string target{}; // The type or interface that a target must be; empty for any object.
    bool weak = false;    // A weak link holds no reference, and is unset when its target goes.
};

// While it lives, an object's change notifications are held back. The last to go notifies once for
// each property that was set.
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

// The base of Ref and Borrowed. Take a `const Object&` to accept either. It may be null; whatever
// needs an object then throws.
class Object {
public:
    Type type() const { return Type(tn_object_type(require())); }
    std::string type_name() const { return tn_object_type_name(require()); }

    // Whether it is of that type, descends from it or implements it. False for null.
    bool is(const Type& base) const noexcept { return tn_object_cast(object_, base.handle()); }
    bool is(detail::Name base) const noexcept {
        return tn_object_cast_named(object_, base.c_str());
    }
    template <class I> bool is() const noexcept { return is(detail::interface_name<I>()); }

    // Its class's members and its own, by kind and then by name.
    std::vector<MemberInfo> members() const {
        return detail::collect<MemberInfo, tn_member_info>(detail::copy_member, tn_object_members,
                                                           object_);
    }

    // Run its start or its stop hooks, unless it has started or stopped already. One that has been
    // stopped stays so through reloads. If starting throws, it is stopped.
    void start() const { checked(tn_object_start, object_); }
    void stop() const { checked(tn_object_stop, object_); }

    // Methods.

    // Numbers are converted if they fit. An interface or an ancestor may qualify the name:
    // "demo.Counter/1.add", "demo.Base.add". Throws if there is no such method or an argument does
    // not convert. What the method throws arrives as an Error.
    template <class... A> Value call(detail::Name method, const A&... arguments) const {
        return detail::call_dynamic(
            [&](auto... rest) { return tn_object_call(object_, method.c_str(), rest...); },
            arguments...);
    }
    template <class... A> TN_INLINE Value call(Quark method, const A&... arguments) const {
        [[maybe_unused]] detail::Scratch scratch;
        const detail::Lent<sizeof...(A)> lent = {detail::lend_argument(arguments, scratch)...};
        tn_value result{};
        tn_error* error; // NOLINT(*-init-variables): set on failure.
        if (TN_UNLIKELY(tn_object_call_quark(object_, method.handle(), lent, sizeof...(A), &result,
                                             &error) != TN_OK))
            detail::throw_error(error);
        return Value::adopt(result);
    }

    // With arguments whose number is known only at run time.
    Value call_with(detail::Name method, std::span<const Value> arguments) const {
        return detail::call_dynamic_with(
            [&](auto... rest) { return tn_object_call(object_, method.c_str(), rest...); },
            arguments);
    }

    // A call on the object's queue, with copies of the arguments. The second takes a method of an
    // interface: counter.call_async<&Counter::add>(2). A wrong name or argument is the future's
    // error.
    template <class... A>
    Future<Value> call_async(detail::Name method, const A&... arguments) const;
    template <auto Method, class... A> auto call_async(const A&... arguments) const;

    // The target queue: where asynchronous calls and queued handlers run, or the work of a queue or
    // a source. A null queue stands for the default, a global one.
    Queue queue() const;
    void set_queue(const Queue& target) const;

    // Properties. A child reads as the object. A link reads as its target's path, and can be set to
    // an object, a path or nullptr. Its path is empty if the target is not in the tree, so use
    // resolve() for the target. Accessors run on this thread, and take no lock.

    // Throws if there is no such property, if it is write-only, or if it cannot become a T.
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

    // Converts the value, checks its range, sets it and emits Notify. Throws if one of the first
    // three fails, or if the property is missing or read-only.
    template <class T> void set(detail::Name property, const T& value) const {
        detail::Scratch scratch;
        checked(tn_object_set, object_, property.c_str(), detail::lend_argument(value, scratch));
    }

    // From text as people type it: "true", "0x1f", "red", "[1, 2]".
    void set_text(detail::Name property, detail::Name text) const {
        checked(tn_object_set_text, object_, property.c_str(), text.c_str());
    }

    // Emits Notify for a property that has changed without being set.
    void notify(detail::Name property) const {
        checked(tn_object_notify, object_, property.c_str());
    }
    FrozenNotify freeze_notify() const { return FrozenNotify(object_); }

    // A property of this object alone, whose value the runtime keeps.
    template <class T> void add_property(detail::Name name, const T& value) const {
        static_assert(!detail::CodecOf<T>::is_view,
                      "tenon: a property cannot be a view; use std::string or std::vector");
        detail::Scratch scratch;
        add_property(name, detail::signature<T>.letters, detail::CodecOf<T>::lend(value, scratch),
                     nullptr, nullptr);
    }

    void add_property(detail::Name name, const char* text) const {
        add_property(name, std::string(text));
    }

    // The same with accessors, of which one may be null: add_property<int>("size", get, set).
    template <class T>
    void add_property(detail::Name name, const Function<T()>& getter,
                      const Function<void(T)>& setter) const {
        add_property(name, detail::signature<T>.letters, {}, getter.handle(), setter.handle());
    }

    // Removes a property, a link or a child that was added to this object.
    void remove(detail::Name name) const { checked(tn_object_remove, object_, name.c_str()); }

    // Signals. Unless they ask for a queue, handlers run on the thread that emits. What one throws
    // then ends the emission, and arrives there as an Error.

    // Gives the accumulated result, or else the last handler's, or else a default one.
    template <class S, class... A> TN_INLINE typename S::Result emit(const A&... arguments) const {
        return S::emit(object_, {}, arguments...);
    }
    template <class S, class... A>
    typename S::Result emit_detailed(Quark detail, const A&... arguments) const {
        return S::emit(object_, detail, arguments...);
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

    // A handler may leave out the signal's last arguments. It is kept as a Function until it is
    // disconnected. Throws if the object has no such signal, or the handler does not fit it.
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

    // The same for a method. The connection does not keep the target alive, and follows its
    // reloads.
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

    // The tree.

    // Holds a reference to the child. "name[*]" takes the lowest free index. Gives the name. Throws
    // if the name is taken, or the child has a parent, is an ancestor or belongs to another
    // runtime.
    std::string add_child(detail::Name name, const Object& child) const {
        return add_named(tn_object_add_child, name.c_str(), child.object_);
    }

    // Runs this object's unparent hooks, and drops its parent's reference, if it has a parent.
    void unparent() const { tn_object_unparent(require()); }

    // A link of this object alone, unset at first. `check` may throw to veto a target.
    template <class Target = Ref<>>
    std::string add_link(detail::Name name, const LinkOptions& options = {},
                         const std::type_identity_t<Function<void(Target)>>& check = {}) const {
        const tn_link_desc desc{sizeof desc, name.c_str(), options.target.c_str(), options.weak,
                                check.handle()};
        return add_named(tn_object_add_link, &desc);
    }

    // Null if it has none. Throws if the parent is not an I.
    template <class I = void> Ref<I> parent() const {
        return Ref<I>::adopt(tn_object_parent(require()));
    }

    // Through children alone. Empty if it is not under the runtime's root.
    std::string path() const { return detail::string_from(tn_object_path, object_); }

    // Follows children, links and "..": from the root after a leading slash, and else from here.
    // Throws if the path leads nowhere, as an unset link does, or to an object that is not an I.
    template <class I = void> Ref<I> resolve(detail::Name path) const {
        tn_object* found = nullptr;
        checked(tn_object_resolve, object_, path.c_str(), &found);
        return Ref<I>::adopt(found);
    }

    explicit operator bool() const noexcept { return object_ != nullptr; }

    // Whether both are the same object.
    friend bool operator==(const Object& a, const Object& b) noexcept {
        return a.object_ == b.object_;
    }
    friend std::strong_ordering operator<=>(const Object& a, const Object& b) noexcept {
        return std::compare_three_way()(a.object_, b.object_);
    }
    friend bool operator==(const Object& a, std::nullptr_t) noexcept { return !a; }

    // Borrowed, for the C API.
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

    // Without memory for the name, the addition is undone.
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
