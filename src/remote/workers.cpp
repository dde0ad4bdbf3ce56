#include "remote/workers.hpp"

#include <algorithm>
#include <array>

#include <unistd.h>

#include "remote/threads.hpp"

namespace tenon::remote {
namespace {

// A worker ends soon after its last job, because a plugin's thread_local variables on that thread
// keep the plugin mapped.
constexpr auto worker_lifetime = std::chrono::milliseconds(50);

// These bits of a chain's number count the requests that have led to this one.
constexpr std::uint64_t hop_bits = 0xffff;

constinit thread_local std::uint64_t current_chain = 0;
constinit thread_local std::size_t nested_jobs = 0;

void run_job(Workers::Job job) noexcept {
    guard(nullptr, [&] { job(); });
}

} // namespace

Chain::Chain(std::uint64_t number) noexcept : outer_(std::exchange(current_chain, number)) {}

Chain::~Chain() { current_chain = outer_; }

std::uint64_t Chain::current() noexcept { return current_chain; }

std::uint64_t Chain::current_or_new() noexcept {
    static constinit thread_local std::array<std::uint64_t, 32> random{};
    static constinit thread_local std::size_t used = 0;
    if (current_chain != 0) return current_chain;
    if (used % random.size() == 0) std::ignore = getentropy(random.data(), sizeof random);
    return (random[used++ % random.size()] & ~hop_bits) | 1;
}

Workers& Workers::get() {
    static constinit Mutex mutex;
    static constinit Workers* current = nullptr;
    Loop& loop = Loop::get();
    const Lock lock(mutex);
    if (!current || &current->loop != &loop) current = new Workers(loop);
    return *current;
}

void Workers::submit(Job job, std::uint64_t chain, bool is_for_main_thread) {
    const Lock lock(mutex_);
    Seat* seat = nullptr;
    for (Seat* each : callers_) {
        const bool has_led_here =
            each->chain != 0 && each->chain < chain && (each->chain ^ chain) <= hop_bits;
        if (has_led_here && (!seat || each->chain >= seat->chain)) seat = each;
    }
    if (!seat && is_for_main_thread) seat = &main_;
    if (!seat && !idle_.empty()) {
        seat = idle_.back();
        idle_.pop_back();
    }
    if (seat) {
        seat->jobs.push_back(kj::mv(job));
        return loop.wake(seat->waiter);
    }
    backlog_.push_back(kj::mv(job));
    // If no thread can be started, the job waits for a worker that is running or starts later.
    if (count_ < limits::workers && !loop.is_inherited() &&
        guard(nullptr, [&] { start_thread("tenon-worker", [this] { work(); }); }) == TN_OK)
        ++count_;
}

void Workers::run_jobs(Seat& seat) {
    while (!seat.jobs.empty()) {
        Job job = kj::mv(seat.jobs.front());
        seat.jobs.erase(seat.jobs.begin());
        const Unlock unlock(mutex_);
        run_job(kj::mv(job));
    }
}

bool Workers::wait(Seat& seat, const std::atomic<bool>& is_done, Clock::duration timeout,
                   tn_error** interruption) {
    constexpr auto between_checks = std::chrono::milliseconds(50);
    Clock::time_point deadline = timeout == Clock::duration::max() ? never : Clock::now() + timeout;
    const Lock lock(mutex_);
    for (bool is_in_time = true;;) {
        if (!seat.jobs.empty()) {
            // The seat stays listed, since the next callback may arrive before a job has returned.
            const Clock::time_point start = Clock::now();
            ++nested_jobs;
            run_jobs(seat);
            --nested_jobs;
            if (deadline != never) deadline += Clock::now() - start;
            is_in_time = true;
        }
        if (is_done || !is_in_time) break;
        const Unlock unlock(mutex_);
        const Clock::time_point until =
            interruption ? std::min(deadline, Clock::now() + between_checks) : deadline;
        is_in_time = loop.wait(seat.waiter, until) ||
                     (until < deadline && tn_interrupt_check(interruption) == TN_OK);
        // Callbacks that have arrived are still served, but the host is not asked a second time.
        if (interruption && *interruption) {
            interruption = nullptr;
            deadline = Clock::now();
        }
    }
    std::erase(callers_, &seat);
    return is_done;
}

void Workers::expect_callbacks(Seat& seat) {
    const Lock lock(mutex_);
    callers_.push_back(&seat);
}

std::size_t Workers::nesting() noexcept { return nested_jobs; }

void Workers::work() {
    Seat seat(true);
    const Lock lock(mutex_);
    do {
        if (seat.jobs.empty() && !backlog_.empty()) {
            seat.jobs.push_back(kj::mv(backlog_.front()));
            backlog_.pop_front();
        }
        run_jobs(seat);
        if (!backlog_.empty()) continue;
        idle_.push_back(&seat);
        has_become_idle_.notify_all();
        const Clock::time_point end = Clock::now() + worker_lifetime;
        for (bool is_in_time = true; is_in_time && seat.jobs.empty();) {
            const Unlock unlock(mutex_);
            is_in_time = loop.wait(seat.waiter, end);
        }
        std::erase(idle_, &seat);
    } while (!seat.jobs.empty() || !backlog_.empty());
    --count_;
}

void Workers::serve_as_main_thread() {
    const Lock lock(mutex_);
    for (run_jobs(main_); !has_stopped_serving_; run_jobs(main_)) {
        const Unlock unlock(mutex_);
        loop.wait(main_.waiter, never);
    }
}

void Workers::stop_serving() {
    const Lock lock(mutex_);
    has_stopped_serving_ = true;
    loop.wake(main_.waiter);
}

void Workers::wait_until_idle(Clock::time_point deadline) {
    const Lock lock(mutex_);
    while (idle_.size() < count_ && has_become_idle_.wait(mutex_, deadline)) {
    }
}

} // namespace tenon::remote
