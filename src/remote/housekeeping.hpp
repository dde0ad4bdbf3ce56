// Housekeeping is the work that a peer causes without calling anything, such as releasing what it
// has held. No caller in this process waits for it, but unloading an isolated plugin must.
#pragma once

#include "remote/workers.hpp"

namespace tenon::remote {

// Counts one link's housekeeping jobs that have not finished.
class Housekeeping : public std::enable_shared_from_this<Housekeeping> {
public:
    // Returns a job that runs `job`. It counts as unfinished from now until it is destroyed.
    Workers::Job track(Workers::Job job);

    // Waits until no job is unfinished, or until the deadline. Returns at once if the calling
    // thread is itself running one of the jobs.
    void wait(Clock::time_point deadline) noexcept;

private:
    void add(int change) noexcept;

    Mutex mutex_;
    Condition has_finished_;
    int unfinished_ TENON_GUARDED_BY(mutex_) = 0;
};

} // namespace tenon::remote
