// The manager: one thread that waits for descriptors, and one queue on which all that it knows is
// read and changed. It only tells sources of their events, and never runs users' code.
#pragma once

#include "base/platform/events.hpp"
#include "dispatch/queues/queue.hpp"

namespace tenon::core {

// Starts the thread if need be.
Queue& manager_queue();

// Has the manager queue, for the length of a scope. Only the process's first can fail.
class ManagerTurn {
public:
    ManagerTurn();
    ManagerTurn(const ManagerTurn&) = delete;
    ManagerTurn& operator=(const ManagerTurn&) = delete;
    ~ManagerTurn();

private:
    Queue& queue_;
    bool is_borrowed_;
};

// Is told once when its descriptor is ready, and once more for each rearm(). All of it, including
// its construction and destruction, needs a turn.
class Listener {
public:
    Listener(int descriptor, Direction direction);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    virtual ~Listener();

    virtual void ready() noexcept = 0;

    // At once, if the descriptor is one that is always ready.
    void rearm() noexcept;

private:
    const int descriptor_;
    const Direction direction_;
    const std::uint64_t key_;
    bool is_polled_ = false;
};

} // namespace tenon::core
