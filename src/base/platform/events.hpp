// Descriptors that become ready, and waiting for many of them.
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

// Readable from ring() until the next reset().
class Bell {
public:
    Bell();

    int descriptor() const noexcept { return file_.descriptor(); }
    void ring() const noexcept; // Safe in a signal handler.
    void reset() const noexcept;

private:
    File file_;
};

// Readable from its time until it is set again.
class Alarm {
public:
    Alarm();

    int descriptor() const noexcept { return file_.descriptor(); }
    void set(Clock::time_point time) const noexcept;

private:
    File file_;
};

// Reports a descriptor once for each time that it is armed, by a key of the caller's.
class Poller {
public:
    Poller();

    // Arms it too. False for one that is always ready, such as a regular file's.
    bool add(int descriptor, Direction direction, std::uint64_t key) const;
    void arm(int descriptor, Direction direction, std::uint64_t key) const noexcept;
    void remove(int descriptor) const noexcept;

    // Gives the part of `keys` that it has filled.
    std::span<std::uint64_t> wait(std::span<std::uint64_t> keys) const noexcept;

private:
    File file_;
};

// Fails unless the descriptor is open in that direction.
File duplicate(int descriptor, Direction direction);

// An end of file and an error count as ready. May give up early.
bool wait_until_ready(int descriptor, Direction direction, Clock::time_point deadline) noexcept;

// None if the descriptor cannot tell.
std::optional<std::uint64_t> bytes_to_read(int descriptor) noexcept;

} // namespace tenon::core
