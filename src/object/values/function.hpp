// Functions, and their tie to the object in whose code they were made: their home.
#pragma once

#include <list>
#include <mutex>

#include <tenon/object.h>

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
    Home home{};                      // Its object is retained, unless the function is weak.
    tn_weak* weak = nullptr;          // Set for a weak one. Retained.
    std::atomic<tn_quark> signal = 0; // The last that it was connected to.
    std::list<Function*>::iterator position{};
    std::atomic<bool> revoked = false;
};

Layout& function_layout();

// The shape of a call of it. Fails if it is not a function.
const Shape& function_shape(tn_object* function);

// None for null. Fails unless it is a function of that shape.
OwnedValue share_function(tn_object* function, const Shape& call);

// For a call of a function that is weak or revoked. Keeps its home until the frame ends, or fails.
TN_SLOW void secure_home(const Function& function, const tn_frame& frame);

// The arguments must conform.
TN_INLINE OwnedValue call_function(tn_object& object, const tn_value* arguments) {
    const Entry entry(object);
    const Function& function = *static_cast<const Function*>(object.state);
    if (TN_UNLIKELY(function.weak || function.revoked.load(std::memory_order_relaxed)))
        secure_home(function, entry.frame());
    return run(function.callable, function.context, arguments);
}

// The same for a handler. It also waits for a reload of the function's home, which may have made it
// for a state that is not in use yet, and gives nothing if that state has gone.
std::optional<OwnedValue> try_call_function(tn_object& object, const tn_value* arguments);

inline OwnedValue call_function_later(tn_object& object, const tn_value* arguments) {
    return try_call_function(object, arguments).value_or(OwnedValue());
}

// No home for null. That of a weak function may be gone, unless the caller holds it.
Home home_of(const tn_object* function) noexcept;
OwnedValue hold_home(const tn_object& function) noexcept;

// That of the innermost frame, in any phase. Its object may be null.
Home running_home() noexcept;

// The functions that may point at one of an object's states.
class Closures {
public:
    void add(Function& function);
    void remove(Function& function) noexcept;

    // The state is going: calling a function that was made for it fails from now on.
    void revoke(const void* state) noexcept;

    // Describes one that was made for the state and can still be called. Empty if there is none.
    std::string survivor(const void* state) const;

    bool has_had_any() const noexcept { return has_had_any_; }

private:
    std::atomic<bool> has_had_any_ = false;
    mutable std::mutex mutex_;
    std::list<Function*> functions_;
};

} // namespace tenon::core
