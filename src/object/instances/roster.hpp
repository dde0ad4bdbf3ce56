// The objects of one class that have start or stop hooks. A reload stops them while the gate is
// still open, when they cannot be found in the class's slabs.
#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "object/values/value.hpp"

namespace tenon::core {

class Entry;
class Layout;
struct Extras;
struct Object;

// An object's part of the roster, under its mutex.
struct Activity {
    std::size_t started = 0; // How many of its levels have been, root first.
    std::size_t number = 0;  // In the order of enrolment.
    bool is_busy = false;    // A thread is running its hooks, and will look again afterwards.
    bool is_held = false;    // It is to stay stopped.
    std::optional<std::list<Extras*>::iterator> position;
};

// Runs the stop hooks of the first `started` levels, and reports what they raise.
void stop_state(const Entry& entry, const Layout& layout, void* state,
                std::size_t started) noexcept;

class Roster {
public:
    // These four need the class's gate.
    void enrol(Object& object);

    // Starts it or, while it is held or the roster is paused, stops it.
    void settle(Object& object);

    // Settles it too.
    void set_held(Object& object, bool is_held);

    // Gives the number of its levels that are started, and that the caller must now stop.
    std::size_t strike_off(Extras& extras) noexcept;

    // Stops every object, and any that is created from now on.
    void pause();

    // Starts every object. The first fails at the first error; the second reports errors.
    void resume();
    void resume_anyway() noexcept;

private:
    std::vector<OwnedValue> set_paused(bool is_paused);
    OwnedValue living_after(const OwnedValue& member, std::size_t last_number) noexcept;

    std::mutex mutex_;
    std::list<Extras*> members_;
    std::size_t enrolled_ = 0;
    bool is_paused_ = false;
};

} // namespace tenon::core
