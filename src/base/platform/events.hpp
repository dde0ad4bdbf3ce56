// Wraps eventfd, timerfd and epoll, with which a thread waits for descriptors to become ready.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/deadline.hpp"
#include "base/platform/file.hpp"

namespace tenon::core {

enum class Direction : std::uint8_t { Read, Write };

// A descriptor that is readable from set() until the next reset().
class EventFd {
public:
    EventFd();

    int descriptor() const noexcept { return file_.descriptor(); }
    void set() const noexcept; // A signal handler may call this function.
    void reset() const noexcept;

private:
    File file_;
};

// A descriptor that is readable from the time given to set() until the next call of set().
class TimerFd {
public:
    TimerFd();

    int descriptor() const noexcept { return file_.descriptor(); }
    void set(Clock::time_point time) const noexcept;

private:
    File file_;
};

// Waits for many descriptors, through epoll. Each is reported under a `key` that the caller
// chooses. Once a descriptor has been reported as ready, it is not reported again until arm() is
// called for it.
class Poller {
public:
    Poller();

    // Starts to watch the descriptor. Returns false, and adds nothing, if the descriptor is always
    // ready, as a regular file is.
    bool add(int descriptor, Direction direction, std::uint64_t key) const;
    void arm(int descriptor, Direction direction, std::uint64_t key) const noexcept;
    void remove(int descriptor) const noexcept;

    // Blocks until descriptors are ready, stores their keys, and returns the filled part of `keys`.
    std::span<std::uint64_t> wait(std::span<std::uint64_t> keys) const noexcept;

private:
    File file_;
};

// Returns a duplicate of the descriptor. Fails unless the descriptor is open in `direction`.
File duplicate(int descriptor, Direction direction);

// Waits until the descriptor is ready, is at the end of its file or has an error, and then returns
// true. Returns false at the deadline, or earlier if the wait is interrupted.
bool wait_until_ready(int descriptor, Direction direction, Clock::time_point deadline) noexcept;

// Returns how many bytes can be read now, or nothing if the descriptor cannot tell.
std::optional<std::uint64_t> bytes_to_read(int descriptor) noexcept;

} // namespace tenon::core
