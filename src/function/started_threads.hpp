// A thread that an object's code has started may use the object's state. So the object remembers
// its threads, and a reload leaves it alone while one runs that could still reach that state.
#pragma once

#include <atomic>
#include <ctime>
#include <functional>
#include <vector>

#include <pthread.h>

#include "base/deadline.hpp"
#include "lifetime/side_table.hpp"

namespace tenon::core {

class StartedThreads final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::StartedThreads;
    using Attachment::Attachment;
    using Pointers = std::vector<std::uintptr_t>;

    // Returns the threads of the object whose code is running, or else of the object that has
    // started this thread. Returns null if there is no such object, or no memory.
    static SharedPtr<StartedThreads> of_running_code() noexcept;

    // A new thread calls this once, so that the threads which it starts are noted here too.
    void adopt_this_thread() noexcept;

    // Returns what seem to be the pointers that a new thread gets through its `argument`. Call this
    // before the thread starts, since it may free that argument.
    Pointers pointers_through(const void* argument) const noexcept;

    // Call the first while the new thread `handle` is held back, so that it cannot have ended. Call
    // the second just before an object's code detaches a thread.
    void note(pthread_t handle, Pointers given) noexcept { add(handle, false, std::move(given)); }
    static void note_detached(pthread_t handle) noexcept;

    // These return false if such a thread is still running at the deadline. A detached thread
    // counts whatever it was given, because no hook can join it.
    bool wait_for_detached(Clock::time_point deadline) noexcept;
    using Test = std::function<bool(std::uintptr_t pointer)>;
    bool wait_for_users_of(const Test& is_wanted, Clock::time_point deadline) noexcept;

private:
    struct Thread {
        // A thread's handle means nothing once it has ended, but reading its clock then merely
        // fails.
        clockid_t clock{};
        bool is_detached = false;
        Pointers given;
    };

    void add(pthread_t handle, bool is_detached, Pointers given) noexcept;
    template <class Counts> bool wait_for_all(Counts counts, Clock::time_point deadline) noexcept;
    void forget_ended() noexcept TENON_REQUIRES(mutex_);

    static inline constinit thread_local StartedThreads* of_this_thread_ = nullptr;

    std::atomic<const Object*> object_ = nullptr; // This is only compared, and may have gone.
    Mutex mutex_;
    std::vector<Thread> threads_ TENON_GUARDED_BY(mutex_);
    std::size_t running_before_ TENON_GUARDED_BY(mutex_) = 0; // What forget_ended() last left.
};

} // namespace tenon::core
