#include "dispatch/queues/sync.hpp"

#include "base/platform/futex.hpp"
#include "dispatch/pool/wait.hpp"
#include "object/code/work.hpp"

namespace tenon::core {
namespace {

TN_SLOW void sync_in_full(Queue& queue, bool is_exclusive, void (*run)(void*), void* context) {
    if (queue.is_global()) return run(context);
    if (Occupancy::innermost()) {
        const Occupancy* const already = Occupancy::find(queue);
        const auto is_ours_alone = [](const Queue& each) {
            const Occupancy* const found = Occupancy::find(each);
            return found && found->is_exclusive;
        };
        // Behind a barrier that waits for this thread, it would never get another turn.
        if (already && !is_exclusive) {
            const Occupancy again(queue, false);
            return run(context);
        }
        if (already || queue.any_in_chain(is_ours_alone))
            fatal(fmt::format("deadlock: a synchronous call on {}, which waits for the caller",
                              queue.name()));
    }

    Waiter waiter(is_exclusive, run, context);
    if (!queue.wait_for_turn(waiter)) return tn_raise(waiter.error);
    {
        const Occupancy here(queue, is_exclusive);
        run(context);
    }
    queue.leave();
}

TN_INLINE void sync_quickly(Queue& queue, bool as_barrier, void (*run)(void*), void* context) {
    Object& header = queue.header();
    const Errand errand(innermost_frame() ? running_home() : Home(), *header.gate, &header);
    const bool is_exclusive = queue.is_serial() || (as_barrier && !queue.is_global());
    if (TN_LIKELY(is_exclusive && queue.try_borrow())) {
        const Occupancy here(queue, true);
        run(context);
        queue.give_back();
    } else {
        sync_in_full(queue, is_exclusive, run, context);
    }
    errand.entry.check();
}

} // namespace

void run_sync(Queue& queue, bool as_barrier, void (*run)(void*), void* context) {
    sync_quickly(queue, as_barrier, run, context);
}

std::uint32_t Waiter::wait() noexcept {
    if (std::uint32_t none = 0; outcome_.compare_exchange_strong(none, asleep))
        wait_while(outcome_, asleep);
    return outcome_;
}

void Waiter::announce(std::uint32_t outcome) noexcept {
    const void* const word = &outcome_;
    if (outcome_.exchange(outcome) == asleep) futex::wake_one(word);
}

void Waiter::serve() noexcept {
    guard(&error, [&] {
        const Occupancy& drainer = *Occupancy::innermost();
        const Occupancy here(drainer.queue, drainer.is_exclusive, behalf_);
        const Errand errand(home_, *drainer.queue.header().gate, nullptr);
        run_(context_);
        errand.entry.check();
    });
    announce(served);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_sync(tn_object* queue, uint32_t flags, void (*run)(void*), void* context,
                        tn_error** error) noexcept {
    return guard(error, [&] {
        sync_quickly(from<Queue>(queue), flags & TN_TASK_BARRIER, &require(run, "the function"),
                     context);
    });
}
