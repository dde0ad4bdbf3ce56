// The half of a source that listens to the system.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/platform/events.hpp"

namespace tenon::core {

class Source;

// Its virtual functions and its destructor run in a turn of the manager. It merges into its source
// to say that something has happened.
class Watch {
public:
    Watch() = default;
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    virtual ~Watch() = default;

    virtual void start(Source& source) = 0;

    // Just before the handler: the event's data, or none if there is no event after all.
    virtual std::optional<std::uint64_t> collect(std::uint64_t merged) noexcept { return merged; }

    // After the handler.
    virtual void resume() noexcept {}

    // For a timer.
    virtual void set_times(std::int64_t /*first_ns*/, std::int64_t /*interval_ns*/) noexcept {}
};

// Hold no turn.
std::unique_ptr<Watch> watch_time(std::int64_t first_ns, std::int64_t interval_ns);
std::unique_ptr<Watch> watch_descriptor(int descriptor, Direction direction);
std::unique_ptr<Watch> watch_signal(int signal);
std::unique_ptr<Watch> watch_file(const char* path);

} // namespace tenon::core
