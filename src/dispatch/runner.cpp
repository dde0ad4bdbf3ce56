#include "dispatch/runner.hpp"

#include "dispatch/pool/workers.hpp"
#include "dispatch/queues/queue.hpp"
#include "dispatch/task.hpp"
#include "dispatch/waiting/group.hpp"

namespace tenon::core {

constinit Runner::Interruptions Runner::interruptions{};

const Occupancy* Occupancy::find(const Queue& queue, const Occupancy* from) noexcept {
    const Occupancy* found = nullptr;
    for (; from && !(found && found->is_exclusive); from = from->outer)
        if (const Occupancy* const match =
                &from->queue == &queue ? from : find(queue, from->behalf))
            found = match;
    return found;
}

const Queue* Runner::queue() const noexcept {
    return Occupancy::innermost() != base_ ? &Occupancy::innermost()->queue : nullptr;
}

bool Runner::check_queues(std::uint64_t now) noexcept {
    if (is_shared_ && workers::is_halted()) return false;
    for (const Occupancy* each = Occupancy::innermost(); each != base_; each = each->outer) {
        const Queue* const fed = each->outer != base_ ? &each->outer->queue : nullptr;
        if (each->queue.is_suspended() || each->queue.target() != fed) return false;
    }
    seen_ = now;
    return true;
}

void Runner::perform(Work& work) noexcept {
    if (TN_LIKELY(work.kind == Work::Kind::Task)) {
        auto& task = static_cast<Task&>(work);
        if (TN_UNLIKELY(task.group() != group_)) {
            flush();
            group_ = task.group();
        }
        ++leaves_;
        return task.finish_within_group(true);
    }
    flush();
    if (work.kind == Work::Kind::Waiter)
        static_cast<Waiter&>(work).serve();
    else
        static_cast<Dispatchable&>(work).take_turn(*this);
}

bool Runner::perform_all(WorkList& batch) noexcept {
    const std::uint32_t start = batch.front().next ? scheduler::tick() : 0;
    const bool shares_target = Occupancy::innermost()->outer != base_;
    // An object is never put back, so that it can always be found and withdrawn.
    while (batch.front().kind == Work::Kind::Object || may_go_on()) {
        Work& work = batch.pop();
        if (!batch.empty()) __builtin_prefetch(&batch.front(), 1);
        perform(work);
        if (batch.empty()) return true;
        if ((shares_target || (is_shared_ && workers::has_work())) && scheduler::tick() != start)
            break;
    }
    return false;
}

void Runner::flush() noexcept {
    const std::int64_t leaves = std::exchange(leaves_, 0);
    if (group_) std::exchange(group_, nullptr)->leave(leaves);
}

} // namespace tenon::core
