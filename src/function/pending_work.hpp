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
