// Accounting for work that will run later and may point into an object's state.
#pragma once

#include "function/function.hpp"
#include "lifetime/owner.hpp"

namespace tenon::core {

// Stands for one piece of work that will run later and may point into the state of an object, its
// home. A PendingWork keeps that object alive, and a reload that would replace the object's state
// waits until the PendingWork has been destroyed.
class PendingWork {
public:
    PendingWork() = default;

    // Retains `home.object`, and counts one piece of pending work for it. Does nothing if that
    // object is null.
    explicit PendingWork(Home home) noexcept : home_(home) {
        if (home_.object) begin();
    }

    // Returns a PendingWork for a later call of `function`, on behalf of the object whose code made
    // the function. The result is empty if there is no such object, or if `function` is null.
    static PendingWork of(const tn_object* function) noexcept;

    PendingWork(PendingWork&& other) noexcept : home_(std::exchange(other.home_, {})) {}
    PendingWork& operator=(PendingWork other) noexcept {
        std::swap(home_, other.home_);
        return *this;
    }
    ~PendingWork() {
        if (home_.object) end();
    }

    Object* object() const noexcept { return home_.object; }

    // Returns true if the object state that the work may point into has been destroyed, because the
    // object's construction or a reload failed. The work must then not run. Call this inside the
    // object's gate.
    bool is_orphaned() const noexcept {
        return home_.object->state != home_.state || home_.object->phase == Object::Phase::Dead;
    }

private:
    void begin() const noexcept;
    void end() const noexcept;

    Home home_;
};

// Records, for the length of a scope, that the calling thread is running queued work, and for which
// object, if any. While a reload is stopping that object, it lets this thread pass its closed
// gates.
class WorkScope {
public:
    // A chain of this many tasks, each submitted by the one before, counts as repeating work: it
    // may never end unless a stop hook ends it.
    static constexpr std::uint8_t repeating_depth = 8;

    // These two special values of `depth` mark stray tasks; see makes_strays(). The second is for a
    // stray task that another stray task has submitted, which counts as repeating work.
    static constexpr std::uint8_t stray_depth = UINT8_MAX - 1;
    static constexpr std::uint8_t repeating_stray_depth = UINT8_MAX;
    static bool is_stray() noexcept { return innermost_ && innermost_->depth >= stray_depth; }

    explicit WorkScope(const Object* of, std::uint8_t in_chain = 0) noexcept
        : object(of), depth(in_chain), outer_(std::exchange(innermost_, this)) {}
    WorkScope(const WorkScope&) = delete;
    WorkScope& operator=(const WorkScope&) = delete;
    ~WorkScope() { leave_scope(innermost_, this, &WorkScope::outer_); }

    static const WorkScope* innermost() noexcept { return innermost_; }

    const Object* const object;
    // The number of tasks that led to this one, each submitting the next. The count stops at
    // `repeating_depth`. A stray task has `stray_depth` or `repeating_stray_depth` instead.
    const std::uint8_t depth;

private:
    TN_HIDDEN static inline constinit thread_local const WorkScope* innermost_ = nullptr;

    const WorkScope* outer_;
};

// Returns the object that the calling thread is working for: the one whose queued work it runs,
// whose code started the thread, or whose sync() or similar call it serves. Returns null if there
// is none.
const tn_object* object_worked_for() noexcept;

// Returns true if a task or a function that the code of `owner` makes now would be "stray". That is
// so if `owner` is a plugin, and either the thread is outside any call through Tenon, as a
// std::thread is, or it is running a stray task. A stray may capture any object's state, but Tenon
// cannot tell which. So it counts as pending work of the plugin's own arena of tasks or functions.
bool makes_strays(const Owner& owner) noexcept;

// Returns the home for work that the running code submits. Work that a destructor submits gets no
// home, since it outlives the state and so must not point into it.
TN_INLINE Home home_for_work() noexcept {
    if (!is_in_call()) return {};
    const Home home = running_home();
    if (!home.object || home.object->phase == Object::Phase::Dead) return {};
    const HomeScope* const spare = HomeScope::of_spare_state(home.state);
    return spare && spare->purpose == HomeScope::Purpose::DyingState ? Home() : home;
}

} // namespace tenon::core
