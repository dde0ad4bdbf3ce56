// The queue that a thread of the program's drains. It is scheduled while its bell is ringing.
#include "dispatch/annex.hpp"
#include "dispatch/queues/queue.hpp"

namespace tenon::core {

void Queue::require_main() const {
    if (role_ != Role::Main)
        fail(TN_WRONG_TYPE, "only the main queue can be drained, and this is a {}", kind_name());
}

void Queue::ring_if_ready() noexcept {
    const Annex* const annex = find_annex();
    if (annex && annex->bell && probe() && !std::exchange(is_scheduled_, true)) annex->bell->ring();
}

int Queue::descriptor() {
    require_main();
    std::optional<Bell>& bell = annex().bell;
    for (std::optional<Bell> spare;; spare.emplace()) {
        const Locked lock(*this);
        if (!bell) bell.swap(spare);
        ring_if_ready();
        if (bell) return bell->descriptor();
    }
}

bool Queue::drain(Clock::time_point deadline) {
    require_main();
    Object& object = header();
    const Entry keeps_queue(enter(*object.gate, &object));
    WorkList batch;
    for (;;) {
        {
            const Locked lock(*this);
            if (running_ != 0) break;
            if (std::exchange(is_scheduled_, false))
                find_annex()->bell->reset(); // NOLINT(*-optional-access)
            std::swap(batch, items_);
            if (!batch.empty()) {
                begin(batch.front());
                break;
            }
        }
        if (Clock::now() >= deadline) return false;
        wait_until_ready(descriptor(), Direction::Read, deadline);
    }
    if (batch.empty()) fail(TN_WRONG_STATE, "the main queue is being drained already");

    const bool drained_before = std::exchange(this_thread->drains_queues, true);
    {
        Runner runner(false);
        const Occupancy here(*this, true);
        runner.perform_all(batch); // Nothing interrupts the main queue itself.
    }
    this_thread->drains_queues = drained_before;
    leave();
    return true;
}

// Nobody can drain it any more. Whatever else could be in it would hold a reference.
void Queue::stop() noexcept {
    if (role_ != Role::Main) return;
    is_scheduled_ = false;
    while (!items_.empty()) static_cast<Task&>(items_.pop()).finish(false);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_drain(tn_object* queue, int64_t timeout_ns, bool* found,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        const bool had_work = from<Queue>(queue).drain(deadline_after(timeout_ns));
        if (found) *found = had_work;
    });
}

tn_status tn_queue_descriptor(tn_object* queue, int* descriptor, tn_error** error) noexcept {
    return guard(error, [&] {
        require(descriptor, "the descriptor");
        *descriptor = from<Queue>(queue).descriptor();
    });
}
