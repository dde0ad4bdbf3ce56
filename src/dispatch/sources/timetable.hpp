// Things that the manager does at their time.
#pragma once

#include <map>

#include "base/deadline.hpp"

namespace tenon::core {

class Appointment {
public:
    // Hold no turn of the manager. Nothing fails after this.
    Appointment();
    Appointment(const Appointment&) = delete;
    Appointment& operator=(const Appointment&) = delete;

    // These need a turn. Those with the same time expire in the order of scheduling.
    void schedule(Clock::time_point time) noexcept;
    void unschedule() noexcept;

    // It is no longer scheduled, and may be destroyed from here on.
    virtual void expire() noexcept = 0;

protected:
    ~Appointment() = default; // It must not be scheduled.

private:
    friend class Timetable;
    using Table = std::multimap<Clock::time_point, Appointment*>;

    Table::node_type node_; // Empty while it is in the table.
    Table::iterator position_;
};

} // namespace tenon::core
