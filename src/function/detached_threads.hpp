// A thread that an object's code has detached may use the object's state, and no hook can join it.
// So the object remembers such threads, and a reload leaves it alone while one of them runs.
#pragma once

#include <ctime>
#include <vector>

#include <pthread.h>

#include "base/deadline.hpp"
#include "lifetime/side_table.hpp"

namespace tenon::core {

class DetachedThreads final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::DetachedThreads;
    using Attachment::Attachment;

    // Call this just before the running code detaches `thread`.
    static void note(pthread_t thread) noexcept;

    // Returns false if any of the threads is still running at the deadline.
    bool wait(Clock::time_point deadline) noexcept;

private:
    void forget_ended() noexcept TENON_REQUIRES(mutex_);

    Mutex mutex_;
    // A thread's handle means nothing once it has ended, but reading its clock then merely fails.
    std::vector<clockid_t> clocks_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
