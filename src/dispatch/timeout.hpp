// Callbacks that the manager thread makes at a given time, for timers and delayed tasks.
#pragma once

#include <map>

#include "base/deadline.hpp"
#include "dispatch/manager.hpp"

namespace tenon::core {

class Timeout {
public:
    // Allocates all that scheduling needs, so that it cannot fail. Do not hold a ManagerLock.
    Timeout();
    Timeout(const Timeout&) = delete;
    Timeout& operator=(const Timeout&) = delete;

    // Sets or changes the time. Timeouts with equal times expire in the order of these calls.
    void schedule(Clock::time_point time) noexcept TENON_REQUIRES(manager_access);
    void unschedule() noexcept TENON_REQUIRES(manager_access);

    // Runs when the time has come. The timeout is no longer scheduled, and may now be destroyed.
    virtual void expire() noexcept TENON_REQUIRES(manager_access) = 0;

protected:
    ~Timeout() = default; // The timeout must not be scheduled.

private:
    friend class TimeoutTable;
    using Table = std::multimap<Clock::time_point, Timeout*>;

    // Keeps the table's entry for this timeout while it is unscheduled, and is empty otherwise.
    Table::node_type node_ TENON_GUARDED_BY(manager_access);
    Table::iterator position_ TENON_GUARDED_BY(manager_access);
};

} // namespace tenon::core
