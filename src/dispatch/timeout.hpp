// Callbacks that the manager thread makes at a given time, for timers and delayed tasks.
#pragma once

#include <map>

#include "base/deadline.hpp"
#include "dispatch/manager.hpp"

namespace tenon::core {

class Timeout {
public:
    // Allocates all that schedule() needs, so that schedule() cannot fail. The caller must not hold
    // a ManagerLock.
    Timeout();
    Timeout(const Timeout&) = delete;
    Timeout& operator=(const Timeout&) = delete;

    // Sets or changes the time at which expire() is called. Timeouts with equal times expire in the
    // order in which they were scheduled.
    void schedule(Clock::time_point time) noexcept TENON_REQUIRES(manager_access);
    void unschedule() noexcept TENON_REQUIRES(manager_access);

    // Runs when the time has come. The timeout is no longer scheduled, and may now be destroyed.
    virtual void expire() noexcept TENON_REQUIRES(manager_access) = 0;

protected:
    ~Timeout() = default; // The timeout must not be scheduled.

private:
    friend class TimeoutTable;
    using Table = std::multimap<Clock::time_point, Timeout*>;

    // Holds this timeout's preallocated map node while the timeout is not scheduled. It is empty
    // while the node is in the table of scheduled timeouts, at `position_`.
    Table::node_type node_ TENON_GUARDED_BY(manager_access);
    Table::iterator position_ TENON_GUARDED_BY(manager_access);
};

} // namespace tenon::core
