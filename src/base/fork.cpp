#include "base/fork.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>
#include <utility>

#include <pthread.h>

namespace tenon::core::forks {

constinit thread_local std::uint32_t locks_held = 0;

namespace {

using namespace std::chrono_literals;

// Counts threads that hold a lock. Threads use different counters, so that they do not contend.
struct alignas(64) LockCount {
    std::atomic<std::uint32_t> threads = 0;
};

constinit std::array<LockCount, 64> lock_counts{};
constinit std::atomic<std::size_t> next_lock_count = 0;
constinit thread_local LockCount* own_lock_count = nullptr;

// True while a thread is forking. A thread that wants a lock raises its LockCount and then reads
// this flag, whereas the forking thread sets the flag and then reads the counts. So either the
// first thread lowers its count and waits, or the fork waits for the lock to be released.
alignas(64) constinit std::atomic<bool> is_forking = false;
constinit std::atomic<std::uint32_t> waiting_forks = 0;
constinit std::atomic<std::uint32_t> fork_depth = 0;
constinit std::atomic<std::uint64_t> fork_count = 0;

constinit std::atomic<std::uint32_t> delaying_threads = 0;
constinit std::atomic<Clock::time_point> delayed_until{};
constinit thread_local std::uint32_t own_delays = 0;

void doze() noexcept { std::this_thread::sleep_for(50us); }

void begin_delaying() noexcept {
    // If a fork is waiting, sleep briefly to let it go first. Otherwise a thread that loads plugins
    // in a loop could delay the fork again and again.
    if (waiting_forks > 0 && locks_held == 0) std::this_thread::sleep_for(1ms);
    before_locking();
    ++delaying_threads;
    after_unlocking();
}

void prepare_fork() noexcept {
    const Clock::time_point deadline = Clock::now() + 2s;
    const auto is_locked = [](const LockCount& each) { return each.threads > 0; };
    ++waiting_forks;
    for (;; doze()) {
        if (is_forking.exchange(true)) continue;
        // A signal handler may fork while its thread holds a lock, and must not wait for itself.
        while (locks_held == 0 && std::ranges::any_of(lock_counts, is_locked)) doze();
        if (delaying_threads <= (own_delays > 0 ? 1U : 0U) ||
            Clock::now() > std::max(deadline, delayed_until.load()))
            break;
        is_forking = false;
    }
    --waiting_forks;
    // Pretend to hold a lock, so that other pthread_atfork handlers on this thread can take Tenon's
    // locks without waiting for the fork to end.
    ++locks_held;
}

void end_fork_in_parent() noexcept {
    --locks_held;
    ++fork_count;
    is_forking = false;
}

// Resets the counters in the child, which has only the forking thread. A lock count may be nonzero
// even so, if another thread had raised it and not yet noticed the fork.
void end_fork_in_child() noexcept {
    for (LockCount& each : lock_counts) each.threads = 0;
    if (--locks_held > 0) own_lock_count->threads = 1;
    delaying_threads = own_delays > 0 ? 1 : 0;
    waiting_forks = 0;
    ++fork_depth;
    ++fork_count;
    is_forking = false;
}

[[maybe_unused]] const int fork_handlers =
    pthread_atfork(prepare_fork, end_fork_in_parent, end_fork_in_child);

} // namespace

void announce_lock() noexcept {
    if (TN_UNLIKELY(!own_lock_count))
        own_lock_count = &lock_counts[next_lock_count++ % lock_counts.size()];
    for (++own_lock_count->threads; TN_UNLIKELY(is_forking); ++own_lock_count->threads) {
        --own_lock_count->threads;
        while (is_forking) doze();
    }
}

void withdraw_lock() noexcept { own_lock_count->threads.fetch_sub(1, std::memory_order_release); }

Delay::Delay() noexcept {
    if (own_delays == 0) begin_delaying();
    ++own_delays;
}

Delay::~Delay() {
    if (--own_delays == 0) --delaying_threads;
}

Allowed::Allowed() noexcept : delays_(std::exchange(own_delays, 0)) {
    if (delays_ > 0) --delaying_threads;
}

Allowed::~Allowed() {
    if (delays_ > 0) begin_delaying();
    own_delays = delays_;
}

void extend_delay(Clock::time_point until) noexcept {
    delayed_until.store(until, std::memory_order_relaxed);
}

std::uint32_t depth() noexcept { return fork_depth.load(std::memory_order_relaxed); }

std::uint64_t count() noexcept { return fork_count.load(std::memory_order_relaxed); }

bool in_child(void (*repair)()) noexcept { return pthread_atfork(nullptr, nullptr, repair) == 0; }

} // namespace tenon::core::forks
