#include "dispatch/pool/lanes.hpp"

#include <bit>
#include <mutex>

namespace tenon::core {

bool Lanes::push(Work& work, tn_priority priority) noexcept {
    const auto lane = static_cast<std::size_t>(priority - TN_PRIORITY_LOW);
    const std::lock_guard lock(inbox_lock_);
    inbox_[lane].push(work);
    if (const unsigned waiting = waiting_.load(std::memory_order_relaxed); !(waiting >> lane & 1))
        waiting_.store(waiting | 1U << lane, std::memory_order_relaxed);
    return is_hungry_;
}

// The highest goes first, but the normal lane gets every 4th turn and the low one every 16th.
std::size_t Lanes::choose(unsigned waiting) noexcept {
    ++turns_;
    if (turns_ % 16 == 1 && (waiting & 1)) return 0;
    if (turns_ % 4 == 0 && (waiting & 2)) return 1;
    return static_cast<std::size_t>(std::bit_width(waiting)) - 1;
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
