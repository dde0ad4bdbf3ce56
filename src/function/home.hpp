// A function or a task that an object's code makes may capture `this`, and so point into the state
// that the code ran on. That object and state are its home. Tenon records the home so that it can
// keep the object alive, and so that a reload never frees a state that something still points into.
#pragma once

#include <tenon/class.h>

#include "lifetime/built_in.hpp"

namespace tenon::core {

// The object whose code is running or has made a function or a task, and the state that this code
// ran on. Both pointers are null for code that runs outside any object.
struct Home {
    Object* object = nullptr;
    const void* state = nullptr;
};

// The base of a function object's state. `home` is the object, and its state, whose code made the
// function. While the function runs, it counts as code of that object.
struct HomeBound : BuiltInState {
    Home home;

protected:
    ~HomeBound() = default;
};

// Sets the home of the code that runs in one call frame, for the length of a scope, and says why
// that code runs. Without a HomeScope, the home follows from the frame's object. The frame must be
// the thread's innermost.
class HomeScope {
public:
    enum class Purpose : std::uint32_t {
        Delegated,  // The code runs for a caller who waits for it, and has the caller's home.
        Starting,   // The code is a start hook.
        NewState,   // A reload is building a state that the object does not have yet.
        DyingState, // A reload is destroying a state that the object no longer has.
    };

    // `in` is the frame, and `at` is the home for its code. If the state in `at` is not the
    // object's present state, `its_class` is the class struct that goes with that state.
    HomeScope(const tn_frame& in, Home at, Purpose why,
              const tn_class* its_class = nullptr) noexcept
        : frame(in), home(at), klass(its_class), purpose(why),
          outer_(std::exchange(innermost_, this)) {}
    HomeScope(const HomeScope&) = delete;
    HomeScope& operator=(const HomeScope&) = delete;
    ~HomeScope() { leave_scope(innermost_, this, &HomeScope::outer_); }

    // Returns the scope that has been made for the innermost frame, or null.
    static const HomeScope* of_innermost_frame() noexcept {
        if (!innermost_) return nullptr;
        const tn_frame* const running = innermost_frame();
        // Another fibre's scopes can come first only if its frames do.
        const bool may_be_further = running != tn_this_thread.top - 1 || has_frame_pool();
        const HomeScope* each = innermost_;
        while (each && &each->frame != running) each = may_be_further ? each->outer_ : nullptr;
        return each;
    }

    // Returns the scope in which this thread builds or destroys `state` for a reload, or null.
    static const HomeScope* of_spare_state(const void* state) noexcept {
        for (const HomeScope* each = innermost_; each; each = each->outer_)
            if (each->purpose >= Purpose::NewState && each->home.state == state) return each;
        return nullptr;
    }

    // Returns true if this thread, for a reload, is building a new state for the object or
    // destroying a state that the object no longer has.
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

    // Returns a number, which is never zero, that identifies this run of a hook or a constructor.
    std::uint32_t run_number() const noexcept;

    const tn_frame& frame;
    const Home home;
    const tn_class* const klass;
    const Purpose purpose;

private:
    TN_HIDDEN static inline constinit thread_local const HomeScope* innermost_ = nullptr;

    const HomeScope* outer_;
    mutable std::uint32_t number_ = 0; // It is assigned on first use.
};

// Returns the home of the code that is running on this thread. The home's object may be under
// construction or being destroyed.
Home running_home() noexcept;

// A frame for code that runs on behalf of a caller who waits for it, such as a task of sync(). The
// code has the caller's home, even on another thread. It does not wait at the gate.
class DelegatedCall {
public:
    // Unless `kept` is null, that object stays alive until the frame ends, even if the code
    // releases its last reference.
    TN_INLINE DelegatedCall(Home home, const tn_gate& gate, tn_object* kept)
        : entry(push_frame(&gate, kept)),
          scope_(entry.frame(), home, HomeScope::Purpose::Delegated) {}

    const Entry entry;

private:
    const HomeScope scope_;
};

} // namespace tenon::core
