#include "dispatch/pool/lanes.hpp"

#include <bit>
#include <mutex>

namespace tenon::core {
namespace {

// Under the counter's lock.
unsigned count(std::atomic<unsigned>& counter) noexcept {
    const unsigned next = counter.load(std::memory_order_relaxed) + 1;
    counter.store(next, std::memory_order_relaxed);
    return next;
}

} // namespace

bool Lanes::push(Work& work, tn_priority priority) noexcept {
    const std::size_t lane = 2 * static_cast<std::size_t>(priority - TN_PRIORITY_LOW) +
                             (work.kind == Work::Kind::Object ? 1 : 0);
    const std::lock_guard lock(inbox_lock_);
    inbox_[lane].push(work);
    count(pushed_);
    if (const unsigned waiting = waiting_.load(std::memory_order_relaxed); !(waiting >> lane & 1))
        waiting_.store(waiting | 1U << lane, std::memory_order_relaxed);
    return is_hungry_;
}

// The highest priority goes first, but the normal one gets every 4th turn and the low one every
// 16th. Within one, tasks and objects alternate: the tasks may all be about to wait for a queue.
std::size_t Lanes::choose(unsigned waiting) noexcept {
    const unsigned turns = count(popped_);
    const std::size_t level = turns % 16 == 1 && (waiting & 0b11) ? 0
                              : turns % 4 == 0 && (waiting & 0b1100)
                                  ? 1
                                  : static_cast<std::size_t>(std::bit_width(waiting) - 1) / 2;
    const std::size_t lane = 2 * level + (favours_objects_[level] ? 1 : 0);
    const std::size_t chosen = waiting >> lane & 1 ? lane : lane ^ 1;
    favours_objects_[level] = chosen % 2 == 0;
    return chosen;
}

void Lanes::refill(std::size_t lane) noexcept {
    const std::lock_guard lock(inbox_lock_);
    outbox_[lane] = std::exchange(inbox_[lane], {});
    if (outbox_[lane].empty())
        waiting_.store(waiting_.load(std::memory_order_relaxed) & ~(1U << lane),
                       std::memory_order_relaxed);
}

Work* Lanes::pop() noexcept {
    if (!has_work()) return nullptr;
    const std::lock_guard lock(outbox_lock_);
    const unsigned waiting = waiting_.load(std::memory_order_relaxed);
    if (waiting == 0) return nullptr;
    const std::size_t lane = choose(waiting);
    WorkList& list = outbox_[lane];
    if (list.empty()) refill(lane);
    Work& work = list.pop();
    if (list.empty())
        refill(lane);
    else
        __builtin_prefetch(&list.front(), 1);
    return &work;
}

bool Lanes::set_hungry(bool is_hungry) noexcept {
    const std::lock_guard lock(inbox_lock_);
    is_hungry_ = is_hungry;
    return has_work();
}

} // namespace tenon::core
