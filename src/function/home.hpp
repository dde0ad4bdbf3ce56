// A function or a task that an object's code makes may capture `this`, and so point into the state
// that the code ran on. That object and state are its home. Tenon records the home so that it can
// keep the object alive, and so that a reload never frees a state that something still points into.
#pragma once

#include <tenon/class.h>

#include "lifetime/built_in.hpp"

namespace tenon::core {

// Both pointers are null for code that runs outside any object.
struct Home {
    Object* object = nullptr;
    const void* state = nullptr;
};

// The base of a function's state. While the function runs, the code has the function's home.
struct HomeBound : BuiltInState {
    Home home;

protected:
    ~HomeBound() = default;
};

// Normally a frame's object tells the home of the code that runs in the frame. This says otherwise,
// or says more, for the length of a scope. `frame` must be the innermost frame.
class HomeScope {
public:
    enum class Purpose : std::uint8_t {
        Delegated,  // The code runs on behalf of a caller who waits for it, and has that home.
        Starting,   // The code is a start hook.
        NewState,   // A reload is building a state that the object does not have yet.
        DyingState, // A reload is destroying a state that the object no longer has.
    };

    // `klass` is the class struct that goes with a state that is not the object's present state.
    HomeScope(const tn_frame& in, Home at, Purpose why,
              const tn_class* its_class = nullptr) noexcept
        : frame(in), home(at), klass(its_class), purpose(why),
          outer_(std::exchange(innermost_, this)) {}
    HomeScope(const HomeScope&) = delete;
    HomeScope& operator=(const HomeScope&) = delete;
    ~HomeScope() { innermost_ = outer_; }

    // Returns the scope that has been made for the innermost frame, or null.
    static const HomeScope* of_innermost_frame() noexcept {
        return innermost_ && &innermost_->frame == innermost_frame() ? innermost_ : nullptr;
    }

    // Returns the scope in which this thread builds or destroys that state for a reload, or null.
    static const HomeScope* of_spare_state(const void* state) noexcept {
        for (const HomeScope* each = innermost_; each; each = each->outer_)
            if (each->purpose >= Purpose::NewState && each->home.state == state) return each;
        return nullptr;
    }

    // Returns true if this thread is building or destroying a spare state of the object.
    static bool is_building_for(const tn_object* object) noexcept {
        for (const HomeScope* each = innermost_; each; each = each->outer_)
            if (each->purpose >= Purpose::NewState && each->home.object == object) return true;
        return false;
    }

    static const HomeScope* outermost() noexcept {
        const HomeScope* found = innermost_;
        while (found && found->outer_) found = found->outer_;
        return found;
    }

    const tn_frame& frame;
    const Home home;
    const tn_class* const klass;
    const Purpose purpose;
    mutable std::uint64_t number =
        0; // Code that must tell scopes apart sets it when it first asks.

private:
    TN_HIDDEN static inline constinit thread_local const HomeScope* innermost_ = nullptr;

    const HomeScope* const outer_;
};

// Returns the home of the code that is running on this thread. The object need not be live.
Home running_home() noexcept;

// A frame for code that runs on behalf of a caller who waits for it, such as a task of sync(). The
// code has the caller's home, even on another thread. It does not wait at the gate.
class DelegatedCall {
public:
    // `kept` may be null. Otherwise it outlives the frame, even if the code releases it.
    TN_INLINE DelegatedCall(Home home, const tn_gate& gate, tn_object* kept)
        : entry(push_frame(&gate, kept)),
          scope_(entry.frame(), home, HomeScope::Purpose::Delegated) {}

    const Entry entry;

private:
    const HomeScope scope_;
};

} // namespace tenon::core
