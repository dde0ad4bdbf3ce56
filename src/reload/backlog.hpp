// The queued emissions that a reload's new code could not take, since their message has changed.
// Only the new classes show which those are. So the reload first fails, and then begins again, this
// time waiting for the old code to take them, as it waits for other queued work.
#pragma once

#include <optional>

#include "signal/connection.hpp"
#include "type/class.hpp"

namespace tenon::core {

class Backlog {
public:
    // Adds the emissions for the object that its new layout, `next`, could not take.
    void add(const Object& object, const Layout& next);

    // Makes the reload wait for what has been added, and keeps its error for check_progress().
    // Returns false if nothing has been added, or if the reload has waited for this before.
    bool begin_waiting(const Failure& refusal);

    // Counts the awaited emissions that are still queued, and those that have been delivered.
    ConnectedMethods::Count count() const noexcept;

    // Throws the reload's first error if emissions are left, and either the time is up or their
    // queues have stood still for a second.
    void check_progress(bool is_time_up);

private:
    std::vector<std::pair<SharedPtr<ConnectedMethods>, NameAndShape>> kinds_;
    std::optional<Failure> refusal_;
    std::size_t delivered_ = 0;
    Clock::time_point moved_at_;
};

} // namespace tenon::core
