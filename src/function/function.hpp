// Function objects: a C function and its context, which any binary can hold and call.
//
// A function keeps its home object alive. The exception is a "weak" function, which is one that a
// start hook has made. Otherwise an object that starts a timer could never be destroyed.
#pragma once

#include <optional>

#include <tenon/function.h>

#include "function/closures.hpp"
#include "value/callable.hpp"

namespace tenon::core {

// The state of a function object.
struct Function : Closure {
    // The object must be a function.
    static Function& of(const tn_object& object) noexcept {
        return *static_cast<Function*>(object.state);
    }

    // Error messages name the function by the last signal that it was connected to.
    std::atomic<tn_quark> signal = 0;

    Callable callable;
    void* context = nullptr;
    SideTable* weak_home = nullptr; // It is set, and retained, only for a weak function.

protected:
    ~Function() = default;
};

// Returns the shape of a call of the function. Fails if the object is not a function.
const Shape& function_shape(tn_object* function);

// Takes a reference, or returns none for null. Fails unless the object is a function of that shape.
OwnedValue share_function(tn_object* function, const Shape& call);

// Call this in the frame of a function that is weak or revoked. It keeps the function's home alive
// until the frame ends, or fails if the home's state has gone.
TN_SLOW void hold_home_or_fail(const Function& function, const tn_frame& frame);

// The arguments must already have the right shapes.
TN_INLINE OwnedValue call_function(tn_object& object, const tn_value* arguments) {
    const Entry entry(object);
    const Function& function = Function::of(object);
    if (TN_UNLIKELY(function.weak_home || function.revoked.load(std::memory_order_relaxed)))
        hold_home_or_fail(function, entry.frame());
    return call_in_frame(function.callable, function.context, arguments);
}

// Like call_function(), but returns nothing instead of failing if the home's state has gone. It
// also waits for a reload of the home, which may have made the function for a state that is not in
// use yet.
std::optional<OwnedValue> try_call_function(tn_object& object, const tn_value* arguments);

// For a function that is called from a queue. Returns none if the home's state has gone meanwhile.
inline OwnedValue call_function_later(tn_object& object, const tn_value* arguments) {
    return try_call_function(object, arguments).value_or(OwnedValue());
}

// Returns a reference to the function's home object, or none if it has none or that has gone.
OwnedValue hold_home(const tn_object& function) noexcept;

} // namespace tenon::core
