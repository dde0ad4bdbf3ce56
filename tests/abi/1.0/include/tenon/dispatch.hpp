// What the handles to queues, sources, semaphores, groups and futures share.
#pragma once

#include <string>

#include <tenon/detail/task.hpp>
#include <tenon/detail/time.hpp>
#include <tenon/dispatch.h>
#include <tenon/ref.hpp>

namespace tenon {

// A counted reference, like any Ref. Any thread may use the object. Each class that derives from it
// can be made from a Ref<>, and throws unless that is null or of its type.
class DispatchObject : public Ref<> {
public:
    DispatchObject() = default;

    // Throws unless the object is null or of that type.
    DispatchObject(Ref<> object, const char* type) : Ref<>(std::move(object)) {
        if (*this && !is(type)) detail::throw_bad_cast(handle(), type, {});
    }

    // It has no such hooks; see activate(), suspend() and Source::cancel().
    void start() const = delete;
    void stop() const = delete;

    std::string kind() const { return tn_dispatch_kind(handle()); }
    tn_dispatch_type type_code() const noexcept { return tn_dispatch_type_code(handle()); }

    // Its kind, address and counts, then the message; 1,023 bytes at most.
    std::string debug(detail::Name message = nullptr) const {
        char text[1024];
        if (message.c_str())
            tn_dispatch_debug(handle(), text, sizeof text, "%s", message.c_str());
        else
            tn_dispatch_debug(handle(), text, sizeof text, nullptr);
        return text;
    }

    // Once the object has gone, the finaliser gets a context that is not null, on the target queue.
    // The global queues and the main queue ignore both setters.
    void* context() const noexcept { return tn_dispatch_context(handle()); }
    void set_context(void* context) const { checked(tn_dispatch_set_context, handle(), context); }
    TN_HIDDEN void set_finaliser(void (*finaliser)(void* context) noexcept) const {
        checked(tn_dispatch_set_finaliser, handle(), &tn_this_module, finaliser);
    }
};

// While it lives, a queue or a source starts nothing new. It holds a reference.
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

// A queue or a source.
class Suspendable : public DispatchObject {
public:
    using DispatchObject::DispatchObject;

    // What is running finishes, and this does not wait for it. Suspensions nest. The global queues
    // and the main queue ignore them.
    Suspension suspend() const { return Suspension(handle()); }

    // For one that starts inactive. If its last handle goes first, a queue is activated and a
    // source is cancelled.
    void activate() const { checked(tn_dispatch_activate, handle()); }
};

// Runs code until it has succeeded once. Rivals wait for it. What the code throws reaches the
// caller as it was thrown, and the next caller tries again. A call from within the code throws.
class Once {
public:
    Once() = default;
    Once(const Once&) = delete;
    Once& operator=(const Once&) = delete;

    template <class F> TN_HIDDEN void operator()(F code) {
        detail::Awaited<F>(code).pass_to(tn_once_run, &once_);
    }

private:
    tn_once once_{};
};

namespace detail {

// Calls a C function that gives a new reference.
template <class T, class Function, class... Args> T make(Function function, Args... args) {
    tn_object* made = nullptr;
    checked(function, args..., &made);
    T handle;
    static_cast<Ref<>&>(handle) = Ref<>::adopt(made);
    return handle;
}

// Calls a C function that gives a bool.
template <class Function, class... Args> bool answer_of(Function function, Args... args) {
    bool answer = false;
    checked(function, args..., &answer);
    return answer;
}

template <class T>
    requires std::is_base_of_v<DispatchObject, T>
struct Codec<T> : Codec<Ref<>> {
    static constexpr void spell(Writer& out) { out << "ref<" << T::tenon_type() << '>'; }
    static T read(tn_value value) { return T(Ref<>::share(value.as.object)); }
};

} // namespace detail
} // namespace tenon
