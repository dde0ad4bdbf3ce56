// The manager is one thread that waits in epoll for the events of all sources and delayed tasks.
// It only passes events on, and never runs users' code.
#pragma once

#include "base/mutex.hpp"
#include "base/platform/events.hpp"
#include "dispatch/queue.hpp"

namespace tenon::core {

// Returns the serial queue that serves as the lock of all the manager's data. Starts the manager's
// thread on first use.
Queue& manager_queue();

// Stands for exclusive use of the manager queue in annotations for Clang's thread safety analysis.
class TENON_LOCKING(capability("mutex")) ManagerAccess {
public:
    // Tells Clang that the lock is held, in a lambda whose caller it cannot see. Checks nothing.
    void assume_held() const noexcept TENON_LOCKING(assert_capability()) {}
};
inline constexpr ManagerAccess manager_access;

// Gives the thread exclusive use of the manager queue until the end of the scope. The constructor
// can fail only while the manager's thread has not been started.
class TENON_LOCKING(scoped_lockable) ManagerLock {
public:
    ManagerLock() TENON_ACQUIRE(manager_access);
    ManagerLock(const ManagerLock&) = delete;
    ManagerLock& operator=(const ManagerLock&) = delete;
    ~ManagerLock() TENON_RELEASE();

private:
    Queue& queue_;
    bool is_borrowed_;
};

// Watches a descriptor. The manager calls ready() once when the descriptor becomes ready, and once
// more for each rearm(). Hold a ManagerLock to construct or destroy a listener.
class Listener {
public:
    Listener(int descriptor, Direction direction);
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    virtual ~Listener();

    virtual void ready() noexcept TENON_REQUIRES(manager_access) = 0;

    // Asks for another call of ready(). If the descriptor is always ready, as a regular file is,
    // this function makes that call itself.
    void rearm() noexcept TENON_REQUIRES(manager_access);

private:
    const int descriptor_;
    const Direction direction_;
    const std::uint64_t key_;
    bool is_polled_ = false;
};

} // namespace tenon::core
