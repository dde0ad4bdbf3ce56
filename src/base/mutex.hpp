// A mutex whose use Clang checks with -Wthread-safety. Mark each shared field with the mutex that
// guards it. The order in which mutexes may be taken is in docs/architecture.md.
#pragma once

#include <atomic>
#include <mutex>

#include "base/deadline.hpp"
#include "base/fork.hpp"
#include "base/futex.hpp"

#ifdef __clang__
#define TENON_LOCKING(attribute) __attribute__((attribute))
#else
#define TENON_LOCKING(attribute)
#endif

// The field may be used only while the mutex is held.
#define TENON_GUARDED_BY(mutex) TENON_LOCKING(guarded_by(mutex))

// The caller of the function must hold the mutexes.
#define TENON_REQUIRES(...) TENON_LOCKING(requires_capability(__VA_ARGS__))

// The function takes or releases the mutexes, or the object itself if none is given.
#define TENON_ACQUIRE(...) TENON_LOCKING(acquire_capability(__VA_ARGS__))
#define TENON_RELEASE(...) TENON_LOCKING(release_capability(__VA_ARGS__))

// Turns off Clang's thread-safety analysis for one function. Say beside the function why it is
// safe.
#define TENON_UNCHECKED_LOCKING TENON_LOCKING(no_thread_safety_analysis)

namespace tenon::core {

// A lock that no other thread holds when the process forks, so that the child can take it.
template <class Lockable> class TENON_LOCKING(capability("mutex")) ForkSafe {
public:
    void lock() TENON_ACQUIRE() TENON_UNCHECKED_LOCKING {
        forks::before_locking();
        lock_.lock();
    }
    void unlock() TENON_RELEASE() TENON_UNCHECKED_LOCKING {
        lock_.unlock();
        forks::after_unlocking();
    }

    // Tells Clang that the lock is held, in a lambda whose caller it cannot see. Checks nothing.
    void assume_held() const noexcept TENON_LOCKING(assert_capability()) {}

private:
    Lockable lock_;
};

using Mutex = ForkSafe<std::mutex>;

// Holds a Mutex or a SpinLock until the end of the scope.
template <class Lockable> class TENON_LOCKING(scoped_lockable) Lock {
public:
    explicit Lock(Lockable& mutex) TENON_ACQUIRE(mutex) : mutex_(mutex) { mutex_.lock(); }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() TENON_RELEASE() { mutex_.unlock(); }

private:
    Lockable& mutex_;
};

// Releases a held Mutex or SpinLock until the end of the scope.
template <class Lockable> class TENON_LOCKING(scoped_lockable) Unlock {
public:
    explicit Unlock(Lockable& mutex) TENON_RELEASE(mutex) : mutex_(mutex) { mutex_.unlock(); }
    Unlock(const Unlock&) = delete;
    Unlock& operator=(const Unlock&) = delete;
    ~Unlock() TENON_RELEASE() { mutex_.lock(); }

private:
    Lockable& mutex_;
};

// A condition variable. Waiting may end for no reason, so wait in a loop that tests the condition.
// Unlike glibc's, it still works in a child that was forked while other threads waited.
class Condition {
public:
    // Releases the mutex while it sleeps. Returns false if the deadline has passed.
    bool wait(Mutex& mutex, Clock::time_point deadline = never) TENON_REQUIRES(mutex) {
        const std::uint32_t seen = notifications_;
        ++waiters_;
        bool in_time = false;
        {
            const Unlock unlock(mutex);
            in_time = futex::wait(&notifications_, seen, deadline);
        }
        --waiters_;
        return in_time;
    }

    // Call these after changing the condition under the mutex.
    void notify_one() noexcept {
        if (waiters_ > 0) ++notifications_, futex::wake_one(&notifications_);
    }
    void notify_all() noexcept {
        if (waiters_ > 0) ++notifications_, futex::wake_all(&notifications_);
    }

private:
    std::atomic<std::uint32_t> notifications_ = 0;
    std::atomic<std::uint32_t> waiters_ = 0;
};

} // namespace tenon::core
