// A watch is the part of a source that listens to the system: to a clock, a descriptor, a signal
// or a file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/platform/events.hpp"
#include "dispatch/manager.hpp"

namespace tenon::core {

// Receives the events that a watch detects.
class EventSink {
public:
    // Combines `data` with the data that has not been delivered yet, and schedules the delivery.
    virtual void merge(std::uint64_t data) noexcept = 0;

protected:
    ~EventSink() = default;
};

// Detects one source's events. Hold a ManagerLock to destroy a watch that has been started.
class Watch {
public:
    Watch() = default;
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    virtual ~Watch() = default;

    // Starts to report events to `source`.
    virtual void start(EventSink& source) TENON_REQUIRES(manager_access) = 0;

    // Runs just before the source's handler, with the data that has been merged. Returns the data
    // for the handler, or nothing if the event has ceased to apply.
    virtual std::optional<std::uint64_t> collect(std::uint64_t merged) noexcept
        TENON_REQUIRES(manager_access) {
        return merged;
    }

    // Makes a timer fire no later than the given time. Other watches ignore the call.
    virtual void hasten(Clock::time_point) noexcept TENON_REQUIRES(manager_access) {}

    // Runs after the handler of a read or write source, to listen for the next event.
    virtual void resume() noexcept TENON_REQUIRES(manager_access) {}

    // Gives a timer the schedule of an earlier timer that has the same interval. Other watches
    // ignore the call. Both watches must be of the same kind.
    virtual void keep_phase_of(const Watch& /*earlier*/) noexcept TENON_REQUIRES(manager_access) {}

    // Returns when a timer fires next, and its interval. Other watches return nothing.
    using Schedule = std::pair<Clock::time_point, Clock::duration>;
    virtual std::optional<Schedule> times() const noexcept TENON_REQUIRES(manager_access) {
        return std::nullopt;
    }

    // Changes a timer's schedule. Other watches ignore the call.
    virtual void set_times(std::int64_t /*first_ns*/, std::int64_t /*interval_ns*/) noexcept
        TENON_REQUIRES(manager_access) {}
};

// These functions create a watch that has not been started. Do not hold a ManagerLock.
std::unique_ptr<Watch> watch_time(std::int64_t first_ns, std::int64_t interval_ns);
std::unique_ptr<Watch> watch_descriptor(int descriptor, Direction direction);
std::unique_ptr<Watch> watch_signal(int signal);
std::unique_ptr<Watch> watch_file(const char* path);

// Sends `signal` to the process again, unless a source still watches for it. Call it for a signal
// that an ended source received but never delivered, so that the signal has its usual effect.
void raise_unless_watched(int signal) noexcept TENON_REQUIRES(manager_access);

} // namespace tenon::core
