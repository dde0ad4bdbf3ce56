#include "dispatch/pool/ready_work.hpp"

#include <bit>

namespace tenon::core {
namespace {

// Increments without an atomic read-modify-write. The caller holds the lock for the counter.
unsigned increment(std::atomic<unsigned>& counter) noexcept {
    const unsigned next = counter.load(std::memory_order_relaxed) + 1;
    counter.store(next, std::memory_order_relaxed);
    return next;
}

} // namespace

bool ReadyWork::push(Work& work, tn_priority priority, bool is_urgent) noexcept {
    const std::size_t index = TN_UNLIKELY(is_urgent)
                                  ? urgent
                                  : 2 * static_cast<std::size_t>(priority - TN_PRIORITY_LOW) +
                                        (work.kind == Work::Kind::Object ? 1 : 0);
    const Lock lock(inbox_lock_);
    inbox_[index].push(work);
    increment(pushed_);
    if (const unsigned nonempty = nonempty_.load(std::memory_order_relaxed);
        !(nonempty >> index & 1))
        nonempty_.store(nonempty | 1U << index, std::memory_order_relaxed);
    return needs_wakeup_;
}

// Returns the index of the list to take the next item from. `nonempty` has a bit for each list that
// has work. The highest priority goes first, but every 4th choice goes to normal priority and every
// 16th to low priority. Each priority has a list of tasks and a list of queues and sources. The two
// alternate, because all the tasks might be about to wait for one of those queues. If the list
// `urgent` has work, it nearly always takes the place of a list of tasks.
std::size_t ReadyWork::choose_list(unsigned nonempty) noexcept {
    const unsigned turns = increment(popped_);
    const bool has_urgent = nonempty >> urgent != 0;
    nonempty &= ~(1U << urgent);
    if (nonempty == 0) return urgent;
    const std::size_t level = turns % 16 == 1 && (nonempty & 0b11) ? 0
                              : turns % 4 == 0 && (nonempty & 0b1100)
                                  ? 1
                                  : static_cast<std::size_t>(std::bit_width(nonempty) - 1) / 2;
    const std::size_t index = 2 * level + (favours_objects_[level] ? 1 : 0);
    const std::size_t chosen = nonempty >> index & 1 ? index : index ^ 1;
    favours_objects_[level] = chosen % 2 == 0;
    return has_urgent && chosen % 2 == 0 && turns % 61 != 0 ? urgent : chosen;
}

void ReadyWork::refill(std::size_t index) noexcept {
    const Lock lock(inbox_lock_);
    outbox_[index] = std::exchange(inbox_[index], {});
    if (outbox_[index].empty())
        nonempty_.store(nonempty_.load(std::memory_order_relaxed) & ~(1U << index),
                        std::memory_order_relaxed);
}

Work* ReadyWork::pop() noexcept {
    if (!has_work()) return nullptr;
    const Lock lock(outbox_lock_);
    const unsigned nonempty = lists_with_work();
    if (nonempty == 0) return nullptr;
    const std::size_t index = choose_list(nonempty);
    WorkList& list = outbox_[index];
    if (list.empty()) refill(index);
    Work& work = list.pop();
    if (list.empty())
        refill(index);
    else
        __builtin_prefetch(&list.front(), 1);
    return &work;
}

void ReadyWork::make_events_urgent() noexcept {
    const Lock outbox(outbox_lock_);
    const Lock inbox(inbox_lock_);
    unsigned nonempty = nonempty_.load(std::memory_order_relaxed);
    for (std::size_t index = 1; index < urgent; index += 2) {
        inbox_[index].prepend(std::exchange(outbox_[index], {}));
        for (WorkList all = std::exchange(inbox_[index], {}); !all.empty();) {
            Work& each = all.pop();
            const bool is_urgent = each.has_had_event;
            inbox_[is_urgent ? urgent : index].push(each);
            if (is_urgent) nonempty |= 1U << urgent;
        }
        if (inbox_[index].empty()) nonempty &= ~(1U << index);
    }
    nonempty_.store(nonempty, std::memory_order_relaxed);
}

bool ReadyWork::set_needs_wakeup(bool needs_wakeup) noexcept {
    const Lock lock(inbox_lock_);
    needs_wakeup_ = needs_wakeup;
    return has_work();
}

} // namespace tenon::core
