#include "dispatch/pool/waiter.hpp"

#include <array>

#include "base/futex.hpp"
#include "dispatch/pool/wait.hpp"

namespace tenon::core {

namespace {

// Returns the counter of how many waiters the queue at the address `line` has woken. The counters
// are in a shared table, to keep queues small, so several queues may use the same counter.
std::atomic<std::uint32_t>& moves_of(const void* line) noexcept {
    static constinit std::array<std::atomic<std::uint32_t>, 61> counters{};
    return counters[reinterpret_cast<std::uintptr_t>(line) % counters.size()];
}

} // namespace

std::uint32_t Waiter::wait() noexcept {
    if (std::uint32_t none = 0; outcome_.compare_exchange_strong(none, asleep))
        wait_while(outcome_, asleep, never, &moves_of(line));
    return outcome_.exchange(0);
}

void Waiter::wake(std::uint32_t outcome) noexcept {
    moves_of(line).fetch_add(1, std::memory_order_relaxed);
    const void* const word = &outcome_;
    if (outcome_.exchange(outcome) == asleep) futex::wake_one(word);
}

} // namespace tenon::core
