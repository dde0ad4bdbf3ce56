#include "remote/housekeeping.hpp"

namespace tenon::remote {
namespace {

constinit thread_local const Housekeeping* running_housekeeping = nullptr;

} // namespace

Workers::Job Housekeeping::track(Workers::Job job) {
    add(1);
    auto count = kj::defer([self = shared_from_this()] { self->add(-1); });
    return [this, count = kj::mv(count), job = kj::mv(job)]() mutable {
        const Housekeeping* const outer = std::exchange(running_housekeeping, this);
        KJ_DEFER(running_housekeeping = outer);
        // What the job has captured is released here, while the job still counts.
        Workers::Job(kj::mv(job))();
    };
}

void Housekeeping::wait(Clock::time_point deadline) noexcept {
    if (running_housekeeping == this) return;
    const Lock lock(mutex_);
    while (unfinished_ > 0 && has_finished_.wait(mutex_, deadline)) {
    }
}

void Housekeeping::add(int change) noexcept {
    const Lock lock(mutex_);
    unfinished_ += change;
    if (unfinished_ == 0) has_finished_.notify_all();
}

} // namespace tenon::remote
