// Functions, and their tie to the object in whose code they were made: their home.
#pragma once

#include <list>
#include <mutex>

#include "object/instances/object.hpp"
#include "object/instances/state.hpp"

namespace tenon::core {

// An object, and the one of its states that some code runs on.
struct Home {
    Object* object = nullptr;
    const void* state = nullptr;
};

// While a reload builds or destroys a state that is not the object's present one.
struct Spare {
    const tn_frame* frame;
    Home home;
    const Layout* layout;
    bool is_dying;
};

// The state of a function object.
struct Function {
    Callable callable;
    void* context;
    void (*destroy)(void*);
    Home home{}; // Its object is retained.
    std::list<Function*>::iterator position{};
    std::atomic<bool> revoked = false;
};

Layout& function_layout();

// The shape of a call of it. Fails if it is not a function.
const Shape& function_shape(tn_object* function);

// None for null. Fails unless it is a function of that shape.
OwnedValue share_function(tn_object* function, const Shape& call);

[[noreturn]] TN_COLD void fail_revoked(const Function& function);

// The arguments must conform.
TN_INLINE OwnedValue call_function(tn_object& object, const tn_value* arguments) {
    const Entry entry(object);
    const Function& function = *static_cast<const Function*>(object.state);
    if (TN_UNLIKELY(function.revoked.load(std::memory_order_relaxed))) fail_revoked(function);
    return run(function.callable, function.context, arguments);
}

// The same from a queue. It also waits for a reload of the function's home, which may have made
// it for a state that is not in use yet, and does nothing if that state has gone.
OwnedValue call_function_later(tn_object& object, const tn_value* arguments);

// No home for null.
Home home_of(const tn_object* function) noexcept;

// That of the innermost frame, in any phase. Its object may be null.
Home running_home() noexcept;

// The functions that may point at one of an object's states.
class Closures {
public:
    void add(Function& function);
    void remove(Function& function) noexcept;

    // The state is going: calling a function that was made for it fails from now on.
    void revoke(const void* state) noexcept;

    // The shape of one that was made for the state and can still be called; or null.
    const Shape* survivor(const void* state) const noexcept;

    bool has_had_any() const noexcept { return has_had_any_; }

private:
    std::atomic<bool> has_had_any_ = false;
    mutable std::mutex mutex_;
    std::list<Function*> functions_;
};

} // namespace tenon::core
