// The base classes of queues, sources, semaphores, groups and futures, and the class Once.
#pragma once

#include <string>

#include <tenon/detail/task.hpp>
#include <tenon/detail/time.hpp>
#include <tenon/dispatch.h>
#include <tenon/ref.hpp>

namespace tenon {

// A counted reference to a queue, source, semaphore, group or future, which any thread may use.
// Each derived class can be constructed from a Ref<>, and throws if the object is of another type.
// A null Ref<> gives a null handle.
class DispatchObject : public Ref<> {
public:
    DispatchObject() = default;

    // Throws if `object` is neither null nor of the type named `type`.
    DispatchObject(Ref<> object, const char* type) : Ref<>(std::move(object)) {
        if (*this && !is(type)) detail::throw_bad_cast(handle(), type, {});
    }

    // Dispatch objects have no start or stop hooks. Use activate(), suspend() or Source::cancel().
    void start() const = delete;
    void stop() const = delete;

    std::string kind() const { return tn_dispatch_kind(handle()); }
    tn_dispatch_type type_code() const noexcept { return tn_dispatch_type_code(handle()); }

    // Returns a description of the object for debugging, followed by `message`, in at most 1,023
    // bytes.
    std::string debug(detail::Name message = nullptr) const {
        char text[1024];
        if (message.c_str())
            tn_dispatch_debug(handle(), text, sizeof text, "%s", message.c_str());
        else
            tn_dispatch_debug(handle(), text, sizeof text, nullptr);
        return text;
    }

    // These attach a pointer of your own (the context) and a finaliser. When the object has been
    // destroyed, a context that is not null is passed to the finaliser on the object's target
    // queue. The global queues and the main queue ignore both setters.
    void* context() const noexcept { return tn_dispatch_context(handle()); }
    void set_context(void* context) const { checked(tn_dispatch_set_context, handle(), context); }
    TN_HIDDEN void set_finaliser(void (*finaliser)(void* context) noexcept) const {
        checked(tn_dispatch_set_finaliser, handle(), &tn_this_module, finaliser);
    }
};

// A guard that retains a queue or a source, and stops it from starting new work until the guard is
// destroyed.
class [[nodiscard]] Suspension {
public:
    Suspension() = default;
    Suspension(Suspension&&) noexcept = default;
    Suspension& operator=(Suspension other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Suspension() {
        if (object_.get()) tn_dispatch_resume(object_.get(), nullptr);
    }

private:
    friend class Suspendable;

    explicit Suspension(tn_object* object) : object_(detail::Handle::share(object)) {
        checked(tn_dispatch_suspend, object);
    }

    detail::Handle object_;
};

// The base class of Queue and Source.
class Suspendable : public DispatchObject {
public:
    using DispatchObject::DispatchObject;

    // Stops new work from starting until the returned guard is destroyed, without waiting for
    // running work. Suspensions nest. The global queues and the main queue ignore them.
    Suspension suspend() const { return Suspension(handle()); }

    // Lets an object that was created inactive begin its work. If the last handle is destroyed
    // before this call, a queue is activated and a source is cancelled.
    void activate() const { checked(tn_dispatch_activate, handle()); }
};

// Runs code once, like std::call_once; concurrent callers wait meanwhile. If the code throws, its
// caller gets the exception unchanged and the next caller tries again. A nested call from within
// the code throws.
class Once {
public:
    Once() = default;
    Once(const Once&) = delete;
    Once& operator=(const Once&) = delete;

    template <class F> TN_HIDDEN void operator()(F code) {
        detail::BlockingCall<F>(code).pass_to(tn_once_run, &once_);
    }

private:
    tn_once once_{};
};

namespace detail {

// Calls a C function whose output is a new reference, and returns that reference as a T.
template <class T, class Function, class... Args> T make(Function function, Args... args) {
    tn_object* made = nullptr;
    checked(function, args..., &made);
    T handle;
    static_cast<Ref<>&>(handle) = Ref<>::adopt(made);
    return handle;
}

// Calls a C function whose output is a bool, and returns that bool.
template <class Function, class... Args> bool bool_from(Function function, Args... args) {
    bool answer = false;
    checked(function, args..., &answer);
    return answer;
}

template <class T>
    requires std::is_base_of_v<DispatchObject, T>
struct Codec<T> : Codec<Ref<>> {
    static constexpr void write(Writer& out) { out << "ref<" << T::tenon_type() << '>'; }
    static T read(tn_value value) { return T(Ref<>::share(value.as.object)); }

    // A reload must look at each source's handler, so sources are never moved over unseen.
    static constexpr bool is_private = name_of<T> == "Source";
};

} // namespace detail
} // namespace tenon
