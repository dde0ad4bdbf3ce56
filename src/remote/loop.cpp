#include "remote/loop.hpp"

#include <csignal>
#include <optional>

#include "remote/threads.hpp"

namespace tenon::remote {
namespace {

constexpr auto standby_tick = std::chrono::milliseconds(1);

// A peer that keeps sending must not keep the driver from its own work.
constexpr unsigned events_at_once = 4096;
constexpr unsigned passes_without_input = 16;

// A thread that has an event loop of Cap'n Proto for its own use cannot run a second one.
constinit thread_local bool has_own_loop = false;

// An exception here comes from a connection that is being torn down, or from a lack of memory. In
// both cases a caller that is affected gets an error or a timeout.
template <class Body> void ignoring_exceptions(Body&& body) noexcept {
    guard(nullptr, [&] { body(); });
}

} // namespace

Loop& Loop::get() {
    static constinit Mutex mutex;
    static constinit Loop* current = nullptr;
    const Lock lock(mutex);
    if (current && !current->is_inherited()) return *current;
    // Cap'n Proto makes the whole process ignore SIGPIPE, which our sockets never raise.
    struct sigaction for_broken_pipes{};
    sigaction(SIGPIPE, nullptr, &for_broken_pipes);
    KJ_DEFER(sigaction(SIGPIPE, &for_broken_pipes, nullptr));
    return *(current = new Loop);
}

Loop::Loop() {
    start_thread("tenon-standby", [this] { stand_by(); });
}

void Loop::post(Task task) {
    if (is_inherited()) return post_lazily(kj::mv(task));
    const Lock lock(mutex_);
    posted_.push_back({kj::mv(task), false});
    if (has_driver_) return interrupt_driver();
    drive(nullptr, {});
}

void Loop::post_lazily(Task task) {
    const Lock lock(mutex_);
    posted_.push_back({kj::mv(task), true});
    if (!is_inherited()) interrupt_driver();
}

void Loop::run(const std::function<void()>& task) {
    if (is_inherited())
        fail(TN_DISCONNECTED,
             "the connection belongs to the process from which this one was forked");
    Waiter waiter;
    std::exception_ptr failure;
    post([&] {
        try {
            task();
        } catch (...) {
            failure = std::current_exception();
        }
        wake(waiter);
    });
    wait(waiter, never);
    if (failure) std::rethrow_exception(failure);
}

bool Loop::wait(Waiter& waiter, Clock::time_point deadline) {
    const Lock lock(mutex_);
    waiter.may_drive_ = !has_own_loop;
    while (!waiter.is_woken_ && Clock::now() < deadline) {
        if (!waiter.may_drive_ || has_driver_) {
            sleep(waiter, deadline);
            continue;
        }
        drive(&waiter, deadline);
        waiter.may_drive_ = false;
    }
    // This thread may have been chosen as the next driver.
    if (!has_driver_ && waiter.may_drive_) find_next_driver();
    return std::exchange(waiter.is_woken_, false);
}

void Loop::wake(Waiter& waiter) noexcept {
    const Lock lock(mutex_);
    waiter.is_woken_ = true;
    &waiter == driver_ ? interrupt_driver() : waiter.changed_.notify_one();
}

void Loop::sleep(Waiter& waiter, Clock::time_point deadline) {
    // An idle waiter lines up only behind an idle driver. If it took over from every thread that
    // leaves the loop for a moment, each call would need a switch of threads.
    const bool driver_yields = driver_ && driver_->is_idle_;
    if (waiter.is_idle_ && !driver_yields) waiter.may_drive_ = false;
    if (waiter.may_drive_) sleepers_.push_back(&waiter);
    if (waiter.may_drive_ && driver_yields) interrupt_driver();
    if (!has_driver_ && has_own_loop) wake_standby();
    waiter.changed_.wait(mutex_, deadline);
    std::erase(sleepers_, &waiter);
}

// If `waiter` is null, this does only the work that is ready.
void Loop::drive(Waiter* waiter, Clock::time_point deadline) {
    std::optional<kj::WaitScope> scope;
    if (!has_own_loop) has_own_loop = guard(nullptr, [&] { scope.emplace(events_); }) != TN_OK;
    if (has_own_loop) return wake_standby();
    if (const auto prepare = prepare_.load()) prepare();
    has_driver_ = true;
    driver_ = waiter;
    for (unsigned passes = 1;; ++passes) {
        run_ready_work();
        const bool has_more = !posted_.empty() || events_.isRunnable();
        const bool is_done = !waiter || waiter->is_woken_ || Clock::now() >= deadline ||
                             (waiter->is_idle_ && !sleepers_.empty());
        if (is_done) {
            if (has_more && sleepers_.empty()) wake_standby();
            break;
        }
        if (!has_more || passes % passes_without_input == 0)
            look_for_input(has_more ? Clock::time_point() : deadline);
    }
    has_driver_ = false;
    driver_ = nullptr;
    find_next_driver();
}

void Loop::run_ready_work() {
    running_.swap(posted_);
    const Unlock unlock(mutex_);
    const auto run_events = [this] { events_.run(events_at_once); };
    for (Posted& each : running_) {
        ignoring_exceptions([&] { Task(kj::mv(each.task))(); });
        // This sends the task's messages before those of the next.
        if (!each.is_lazy) ignoring_exceptions(run_events);
    }
    running_.clear();
    ignoring_exceptions(run_events);
}

// Blocks until there is input, or until the deadline. With a default time_point it does not block.
void Loop::look_for_input(Clock::time_point deadline) {
    ++looks_for_input_;
    is_driver_blocked_ = true;
    {
        const Unlock unlock(mutex_);
        ignoring_exceptions([&] {
            if (deadline == Clock::time_point()) return void(port_.poll());
            // An alarm that is set for an earlier time serves too.
            if (deadline != never && (deadline < alarm_time_ || alarm_time_ <= Clock::now())) {
                alarm_time_ = deadline;
                alarm_ =
                    port_.getTimer().atTime(kj::origin<kj::TimePoint>() +
                                            deadline.time_since_epoch().count() * kj::NANOSECONDS);
            }
            port_.wait();
        });
    }
    is_driver_blocked_ = false;
}

void Loop::interrupt_driver() {
    if (std::exchange(is_driver_blocked_, false)) port_.wake();
}

void Loop::find_next_driver() {
    if (!sleepers_.empty()) sleepers_.back()->changed_.notify_one();
    if (std::exchange(is_standby_resting_, false)) standby_.changed_.notify_one();
}

void Loop::wake_standby() {
    is_standby_needed_ = true;
    standby_.changed_.notify_one();
}

void Loop::stand_by() {
    const Lock lock(mutex_);
    for (;;) {
        const std::uint64_t seen = looks_for_input_;
        const Clock::time_point tick_end = Clock::now() + standby_tick;
        while (!is_standby_needed_ && standby_.changed_.wait(mutex_, tick_end)) {
        }
        if (!std::exchange(is_standby_needed_, false) && seen != looks_for_input_) continue;
        if (!has_driver_) {
            drive(&standby_, never);
        } else if (seen == looks_for_input_) {
            is_standby_resting_ = true;
            while (is_standby_resting_) standby_.changed_.wait(mutex_);
        }
    }
}

} // namespace tenon::remote
