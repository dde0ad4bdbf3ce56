// A mutex whose use Clang checks with -Wthread-safety. Mark each shared field with the mutex that
// guards it. The order in which mutexes may be taken is in docs/architecture.md.
#pragma once

#include <condition_variable>
#include <mutex>

#include "base/deadline.hpp"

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

// Turns the check off for one function. Say beside it why the function is safe.
#define TENON_UNCHECKED_LOCKING TENON_LOCKING(no_thread_safety_analysis)

namespace tenon::core {

class TENON_LOCKING(capability("mutex")) Mutex {
public:
    void lock() TENON_ACQUIRE() TENON_UNCHECKED_LOCKING { mutex_.lock(); }
    void unlock() TENON_RELEASE() TENON_UNCHECKED_LOCKING { mutex_.unlock(); }

    // Tells Clang that the lock is held, in a lambda whose caller it cannot see. Checks nothing.
    void assume_held() const noexcept TENON_LOCKING(assert_capability()) {}

private:
    friend class Condition;

    std::mutex mutex_;
};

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
class Condition {
public:
    // Releases the mutex while it sleeps. Returns false if the deadline has passed.
    bool wait(Mutex& mutex, Clock::time_point deadline = never) TENON_REQUIRES(mutex)
        TENON_UNCHECKED_LOCKING {
        std::unique_lock lock(mutex.mutex_, std::adopt_lock);
        const bool in_time = condition_.wait_until(lock, deadline) == std::cv_status::no_timeout;
        lock.release();
        return in_time;
    }

    void notify_one() noexcept { condition_.notify_one(); }
    void notify_all() noexcept { condition_.notify_all(); }

private:
    std::condition_variable condition_;
};

} // namespace tenon::core
