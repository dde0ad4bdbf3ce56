// Accounting for work that will run later and may point into an object's state.
#pragma once

#include "function/function.hpp"

namespace tenon::core {

// Stands for one piece of that work. It keeps the home object alive, and a reload that would
// replace the object's state waits until it has been destroyed.
class PendingWork {
public:
    PendingWork() = default;

    // It does nothing if the home has no object.
    explicit PendingWork(Home home) noexcept : home_(home) {
        if (home_.object) begin();
    }

    // Stands for a later call of the function, which may be null.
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

    // Returns whether the state has gone after all, because the object's construction or a reload
    // failed. The work must then not run. Call it inside the object's gate.
    bool is_orphaned() const noexcept {
        return home_.object->state != home_.state || home_.object->phase == Object::Phase::Dead;
    }

private:
    void begin() const noexcept;
    void end() const noexcept;

    Home home_;
};

// Says, for the length of a scope, that the calling thread runs queued work of an object, or of
// none. A reload lets that work through its gates while it stops the object.
class WorkScope {
public:
    // Work counts as repeating once this many tasks have each submitted the next.
    static constexpr std::uint8_t repeating_depth = 8;

    // This depth marks stray work; see makes_strays().
    static constexpr std::uint8_t stray_depth = UINT8_MAX;
    static bool is_stray() noexcept { return innermost_ && innermost_->depth == stray_depth; }

    explicit WorkScope(const Object* of, std::uint8_t in_chain = 0) noexcept
        : object(of), depth(in_chain), outer_(std::exchange(innermost_, this)) {}
    WorkScope(const WorkScope&) = delete;
    WorkScope& operator=(const WorkScope&) = delete;
    ~WorkScope() { innermost_ = outer_; }

    static const WorkScope* innermost() noexcept { return innermost_; }

    const Object* const object;
    const std::uint8_t depth; // It counts the tasks that led to this one, up to `repeating_depth`.

private:
    TN_HIDDEN static inline constinit thread_local const WorkScope* innermost_ = nullptr;

    const WorkScope* const outer_;
};

// Returns the object whose queued work or thread the caller is, or null.
const tn_object* object_worked_for() noexcept;

// A plugin's code may run on a thread that Tenon knows nothing of, such as a std::thread. A task or
// a function that it makes there has no home, although it may capture any object's state. It is
// called "stray", and counts as pending work of its own arena. This returns true on such a thread,
// and in a stray task.
bool makes_strays(const Owner& owner) noexcept;

// Returns the home for work that the running code submits. Work that a destructor submits gets no
// home, since it outlives the state and so must not point into it.
TN_INLINE Home home_for_work() noexcept {
    if (!innermost_frame()) return {};
    const Home home = running_home();
    if (!home.object || home.object->phase == Object::Phase::Dead) return {};
    const HomeScope* const spare = HomeScope::of_spare_state(home.state);
    return spare && spare->purpose == HomeScope::Purpose::DyingState ? Home() : home;
}

} // namespace tenon::core
