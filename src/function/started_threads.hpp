// A thread that an object's code has started may use the object's state. So the object remembers
// its threads, and a reload leaves it alone while one runs that could still reach that state.
#pragma once

#include <ctime>
#include <vector>

#include <pthread.h>

#include "base/deadline.hpp"
#include "base/platform/linker.hpp"
#include "lifetime/side_table.hpp"

namespace tenon::core {

class StartedThreads final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::StartedThreads;
    using Attachment::Attachment;
    using Pointers = std::vector<std::uintptr_t>;

    // Returns what seem to be the pointers that a new thread gets through its `argument`. Call this
    // before the thread starts, since it may free that argument.
    static Pointers pointers_through(const void* argument) noexcept;

    // Call the first when the running code has started `thread`, which must not yet have been able
    // to end as a detached thread. Call the second just before the running code detaches `thread`.
    static void note(pthread_t thread, Pointers given) noexcept;
    static void note_detached(pthread_t thread) noexcept;

    // These return false if such a thread is still running at the deadline. A detached thread
    // counts whatever it was given, because no hook can join it.
    bool wait_for_detached(Clock::time_point deadline) noexcept;
    bool wait_for_users_of(linker::Extent state, Clock::time_point deadline) noexcept;

private:
    struct Thread {
        // A thread's handle means nothing once it has ended, but reading its clock then merely
        // fails.
        clockid_t clock{};
        bool is_detached = false;
        Pointers given;
    };

    static void add(pthread_t handle, bool is_detached, Pointers given) noexcept;
    template <class Test> bool wait_for_all(Test counts, Clock::time_point deadline) noexcept;
    void forget_ended() noexcept TENON_REQUIRES(mutex_);

    Mutex mutex_;
    std::vector<Thread> threads_ TENON_GUARDED_BY(mutex_);
    std::size_t running_before_ TENON_GUARDED_BY(mutex_) = 0; // What forget_ended() last left.
};

} // namespace tenon::core
