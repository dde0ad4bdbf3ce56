// Function objects: a C function and its context, which any binary can hold and call.
//
// A function's "home" is the object whose code created it, and the function keeps that object
// alive. The exception is a "weak" function, which is one that a start hook has created. If it kept
// its home alive, an object that starts a timer could never be destroyed.
#pragma once

#include <optional>

#include <tenon/function.h>

#include "function/closures.hpp"
#include "value/adapter.hpp"

namespace tenon::core {

// The state of a function object.
struct Function : Closure, BoundCallable {
    // Returns the state of `object`, which must be a function object.
    static Function& of(const tn_object& object) noexcept {
        return *static_cast<Function*>(object.state);
    }

    std::string describe() const override { return "fn " + callable.shape().name; }

    // The name of the last signal that the function was connected to, or zero. Error messages use
    // it to identify the function.
    std::atomic<tn_quark> signal = 0;

    // If a start hook created the function, this is a weak reference to that hook's object, and the
    // function must release it. Otherwise it is null.
    SideTable* weak_home = nullptr;

protected:
    ~Function() = default;
};

// Returns the shape of a call of the function. Fails if the object is not a function.
const Shape& function_shape(tn_object* function);

// Returns a new reference to `function`, or none if it is null. Fails unless it is a function
// object with the signature `call`.
OwnedValue share_function(tn_object* function, const Shape& call);

// Keeps the function's home, the object whose code created it, alive until the call `frame` ends.
// Fails if that object, or the state that the function was created for, has been destroyed. Call
// this only for a function that has `weak_home` or `revoked` set.
TN_SLOW void hold_home_or_fail(const Function& function, const tn_frame& frame);

// Calls the function `object` and returns its result, or throws its error. The arguments must
// already have the types that the function takes.
TN_INLINE OwnedValue call_function(tn_object& object, const tn_value* arguments) {
    const Entry entry(object);
    const Function& function = Function::of(object);
    if (TN_UNLIKELY(function.weak_home || function.revoked.load(std::memory_order_relaxed)))
        hold_home_or_fail(function, entry.frame());
    return call_in_frame(function.callable, function.context, arguments);
}

// Like call_function(), but returns nullopt instead of failing if the object state that the
// function was created for has been destroyed. If that object is being reloaded, this waits first,
// since the function may belong to a new state that is not in use yet.
std::optional<OwnedValue> try_call_function(tn_object& object, const tn_value* arguments);

// Calls a function from queued work. If the object state that the function was created for has been
// destroyed since the work was queued, skips the call and returns none.
inline OwnedValue call_function_later(tn_object& object, const tn_value* arguments) {
    return try_call_function(object, arguments).value_or(OwnedValue());
}

// Returns a new reference to the object whose code created the function. Returns none if there is
// no such object, or if the function refers to it weakly and it has been destroyed.
OwnedValue hold_home(const tn_object& function) noexcept;

} // namespace tenon::core
