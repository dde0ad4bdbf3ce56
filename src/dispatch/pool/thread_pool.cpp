// A worker is parked (asleep for lack of work), blocked (waiting inside a task) or active. An
// active worker is either running work or searching for some. Submitting work wakes a worker only
// if no worker is searching and a core is free.
//
// A task that waits has usually just submitted the work that it waits for. So while any worker
// waits, work that a task submits is "urgent", and goes ahead of other tasks. Otherwise each of
// those tasks might take another thread and wait as well. Once the number of blocked workers
// reaches its limit, a few reserve workers run only urgent work, which then includes sources'
// events.
#include "dispatch/pool/thread_pool.hpp"

#include <algorithm>
#include <deque>
#include <vector>

#include "base/failure.hpp"
#include "base/futex.hpp"
#include "base/limits.hpp"
#include "base/mutex.hpp"
#include "base/platform/scheduler.hpp"
#include "dispatch/pool/interrupts.hpp"
#include "dispatch/pool/ready_work.hpp"

namespace tenon::core::thread_pool {
namespace {

using namespace std::chrono_literals;

// A searching worker pauses between polls. That lets work gather into batches, and disturbs the
// other threads less.
constexpr Clock::duration shortest_poll_pause = 2us;
constexpr Clock::duration longest_poll_pause = 8us;
// If workers take items at intervals this short, the items may be a chain of tasks, each submitting
// the next. A searching worker leaves such a chain to the worker that is running it.
constexpr Clock::duration longest_chain_step = 500ns;
// A worker parks after searching in vain for this long.
constexpr Clock::duration longest_search = 50us;
// While there are more workers than cores, a worker ends after being parked for this long.
constexpr Clock::duration extra_workers_stay = 5s;
// The supervisor checks for blocked workers at intervals between these two bounds.
constexpr Clock::duration shortest_check_interval = 1ms;
constexpr Clock::duration longest_check_interval = 16ms;
// Only this many of the items that one task submits can go ahead of other work as urgent. A task
// that submits more is producing work in bulk, rather than about to wait for it.
constexpr unsigned most_urgent_submissions = 16;
// Once the limit on blocked workers is reached, the pool may start this many more workers, which
// take urgent work only.
constexpr std::size_t reserve_workers = 16;
// If the most workers allowed are all waiting for other work, and none has begun or ended a wait
// for this long, the limit on blocked workers is doubled. The work that they wait for must then be
// among the tasks that have not started.
constexpr Clock::duration longest_standstill = 1s;
// An exiting process waits this long for running tasks.
constexpr Clock::duration longest_halt = 1s;

alignas(64) constinit Mutex pool_mutex;

} // namespace

constinit thread_local bool is_event_thread = false;

struct Worker {
    std::atomic<std::uint32_t> is_woken = 0; // A parked worker sleeps on this futex word.
    std::atomic<bool> is_blocked = false;    // Changes only under `pool_mutex`.
    bool is_running TENON_GUARDED_BY(pool_mutex) = false;
    // True while the worker's task is in one of Tenon's own waits, which report themselves.
    bool is_waiting TENON_GUARDED_BY(pool_mutex) = false;
    // True if the supervisor's last check found the thread asleep in the kernel.
    bool was_asleep TENON_GUARDED_BY(pool_mutex) = false;
    // The thread's number in /proc. It is 0 while the record is unused, and -1 while the thread is
    // starting.
    int thread TENON_GUARDED_BY(pool_mutex) = 0;
};

namespace {

// Every worker reads these flags between items, so they have a cache line to themselves.
struct alignas(64) Flags {
    std::atomic<bool> is_halted = false;
    std::atomic<bool> has_surplus = false; // Workers should park after their current item.
    std::atomic<bool> has_waiters = false; // A worker is blocked in one of Tenon's own waits.
    // True while at least limits::extra_workers / 2 workers are blocked.
    std::atomic<bool> is_crowded = false;
};

constinit ReadyWork ready_work;
constinit Flags flags;
constinit thread_local Worker* this_worker = nullptr;
constinit thread_local bool is_exiting = false;
// Counts the tasks that this worker has submitted while `flags.has_waiters` was set, so that
// is_urgent() can limit how many go ahead. It is reset for each item of work that the worker takes.
constinit thread_local unsigned task_submissions = 0;

// Returns true if `work` should go ahead of ordinary tasks. A task does if a worker submits it
// while some worker is waiting. A queue or source does only while `flags.is_crowded` is set, and
// then only if a source has ever had an event for it, or some worker is in one of Tenon's own
// waits and so might be waiting for it.
TN_SLOW bool is_urgent(const Work& work) noexcept {
    if (work.has_had_event) return flags.is_crowded;
    if (work.kind == Work::Kind::Object) return flags.is_crowded && flags.has_waiters;
    return this_worker && flags.has_waiters && ++task_submissions <= most_urgent_submissions;
}

class Scheduler {
public:
    Scheduler() { parked_.reserve(cores + limits::extra_workers + reserve_workers); }

    void lock_and_rebalance() noexcept {
        const Lock lock(pool_mutex);
        rebalance();
    }

    // Records whether the worker is in one of Tenon's own waits, and whether it counts as blocked,
    // which lets another worker take its place. A worker that waits for its turn on a queue does
    // not count as blocked at first; see the class Blocked.
    void set_waiting(Worker& worker, bool is_waiting, bool is_blocked) noexcept {
        const Lock lock(pool_mutex);
        if (std::exchange(worker.is_waiting, is_waiting) != is_waiting)
            waiting_ = is_waiting ? waiting_ + 1 : waiting_ - 1;
        if (flags.has_waiters != (waiting_ > 0)) flags.has_waiters = waiting_ > 0;
        mark_blocked(worker, is_blocked);
        rebalance();
    }

    std::size_t blocked_workers() const noexcept {
        const Lock lock(pool_mutex);
        return blocked_;
    }

    // Stops the workers, because tasks must not run while their plugins' statics are destroyed.
    void halt() noexcept {
        if (this_worker) set_waiting(*this_worker, true, true);
        const Lock lock(pool_mutex);
        flags.is_halted = true;
        interrupt_runners();
        rebalance();
        const Clock::time_point deadline = Clock::now() + longest_halt;
        while (is_another_worker_running())
            if (!worker_parked_.wait(pool_mutex, deadline)) break;
    }

    // Blocks until there is an item for the worker, or returns null if its thread should end.
    // add_searcher() has already counted a new or newly woken worker in `searchers_`.
    Work* wait_for_work(Worker& self) noexcept {
        const Lock lock(pool_mutex);
        bool is_fresh = !this_worker;
        if (is_fresh) {
            this_worker = &self;
            self.thread = scheduler::thread_id_in_proc();
        } else {
            self.is_running = self.was_asleep = false;
            mark_blocked(self, false);
            if (!flags.is_halted && searchers_ == 0 && active_ <= cores) {
                ++searchers_;
                rebalance();
            } else {
                if (!park(self)) return nullptr;
                is_fresh = true;
            }
        }
        for (;; is_fresh = true) {
            Work* found = nullptr;
            {
                const Unlock unlock(pool_mutex);
                found = search(is_fresh);
            }
            --searchers_;
            if (found && !flags.is_halted) {
                self.is_running = true;
                rebalance();
                return found;
            }
            if (found) ready_work.push(*found, TN_PRIORITY_NORMAL);
            if (!park(self)) return nullptr;
        }
    }

    Worker& supervise_until_thread_needed() noexcept {
        const Lock lock(pool_mutex);
        for (;;) {
            if (requested_ > 0) {
                --requested_;
                Worker* worker = nullptr;
                guard(nullptr, [&] {
                    pool_mutex.assume_held();
                    worker = &claim_record();
                });
                if (worker) return *worker;
                withdraw_request();
            } else if (active_ == 0 && thread_limit_ == most_threads() && ready_work.is_empty()) {
                is_supervisor_idle_ = true;
                while (is_supervisor_idle_) supervisor_needed_.wait(pool_mutex);
                check_interval_ = shortest_check_interval;
            } else if (!wait_for_request(Clock::now() + check_interval_)) {
                raise_limit_after_standstill();
                if (flags.is_crowded) ready_work.make_events_urgent();
                check_interval_ = !ready_work.is_empty() && detect_blocked_workers()
                                      ? shortest_check_interval
                                      : std::min(2 * check_interval_, longest_check_interval);
                thread_limit_ = most_threads();
                rebalance();
            }
        }
    }

    void cancel_thread(Worker& worker) noexcept {
        const Lock lock(pool_mutex);
        worker.thread = 0;
        withdraw_request();
    }

    const std::size_t cores = scheduler::usable_cores();

private:
    bool is_another_worker_running() const noexcept TENON_REQUIRES(pool_mutex) {
        for (const Worker& each : records_)
            if (each.is_running && &each != this_worker) return true;
        return false;
    }

    void mark_blocked(Worker& worker, bool is_blocked) noexcept TENON_REQUIRES(pool_mutex) {
        if (worker.is_blocked.exchange(is_blocked) == is_blocked) return;
        active_ = is_blocked ? active_ - 1 : active_ + 1;
        blocked_ = is_blocked ? blocked_ + 1 : blocked_ - 1;
        if (blocked_ == 0) most_blocked_ = limits::extra_workers;
        if (blocked_ >= most_blocked_ / 2) last_movement_ = Clock::now();
        if (const bool crowded = blocked_ >= limits::extra_workers / 2; crowded != flags.is_crowded)
            flags.is_crowded = crowded;
    }

    std::size_t most_threads() const noexcept TENON_REQUIRES(pool_mutex) {
        return cores + most_blocked_ + reserve_workers;
    }

    void raise_limit_after_standstill() noexcept TENON_REQUIRES(pool_mutex) {
        if (waiting_ < most_blocked_ || ready_work.is_empty() ||
            Clock::now() - last_movement_ < longest_standstill)
            return;
        guard(nullptr, [&] {
            pool_mutex.assume_held();
            parked_.reserve(most_threads() + most_blocked_);
            most_blocked_ *= 2;
        });
    }

    // Wakes a worker or the supervisor if needed. Call this after every change to the counts.
    void rebalance() noexcept TENON_REQUIRES(pool_mutex) {
        ready_work.offer_only_urgent(blocked_ >= cores + most_blocked_);
        const bool needs_wakeup = !flags.is_halted && searchers_ == 0 && active_ < cores &&
                                  (!parked_.empty() || threads_ < thread_limit_);
        if (ready_work.set_needs_wakeup(needs_wakeup) && needs_wakeup) {
            ready_work.set_needs_wakeup(false);
            add_searcher();
        }
        if (const bool surplus = flags.is_halted || active_ > cores; surplus != flags.has_surplus)
            flags.has_surplus = surplus;
        if (is_supervisor_idle_ && (active_ > 0 || !ready_work.is_empty())) {
            is_supervisor_idle_ = false;
            supervisor_needed_.notify_one();
        }
    }

    // Wakes a parked worker, or else asks the supervisor for a new thread. The submitter does not
    // start the thread itself, because starting can fail and submitting must not.
    void add_searcher() noexcept TENON_REQUIRES(pool_mutex) {
        ++active_;
        ++searchers_;
        if (parked_.empty()) {
            ++threads_;
            ++requested_;
            return supervisor_needed_.notify_one();
        }
        Worker& worker = *parked_.back();
        parked_.pop_back();
        worker.is_woken = 1;
        futex::wake_one(&worker.is_woken);
    }

    // Polls for work for a short time, and returns null if none comes. While other workers are
    // taking items quickly, a single waiting item is left to them: it is most likely the next in a
    // chain of short tasks, and would only lose its warm cache by moving to this thread.
    Work* search(bool at_once) const noexcept {
        Clock::time_point now = Clock::now();
        Clock::time_point give_up = now + longest_search;
        Clock::duration pause = shortest_poll_pause;
        for (unsigned popped = ready_work.counts().popped; !flags.is_halted; at_once = false) {
            for (const Clock::time_point until = now + pause; !at_once && cores > 1 && now < until;
                 now = Clock::now())
                scheduler::relax();
            const ReadyWork::Counts counts = ready_work.counts();
            const unsigned steps = counts.popped - std::exchange(popped, counts.popped);
            const bool is_chain = steps * longest_chain_step >= pause &&
                                  static_cast<int>(counts.pushed - counts.popped) <= 1;
            if (Work* const found = is_chain ? nullptr : ready_work.pop()) return found;
            pause = is_chain ? std::min(2 * pause, longest_poll_pause) : shortest_poll_pause;
            if (is_chain) give_up = now + longest_search;
            if (cores == 1 || now > give_up) break;
        }
        return nullptr;
    }

    // Sleeps until the worker is needed again. Returns false if its thread should end instead.
    bool park(Worker& self) noexcept TENON_REQUIRES(pool_mutex) {
        --active_;
        self.is_woken = 0;
        parked_.push_back(&self);
        rebalance();
        if (flags.is_halted) worker_parked_.notify_all();
        while (!self.is_woken) {
            const Clock::time_point until =
                threads_ > cores ? Clock::now() + extra_workers_stay : never;
            bool in_time = false;
            {
                const Unlock unlock(pool_mutex);
                in_time = futex::wait(&self.is_woken, 0, until);
            }
            if (in_time || self.is_woken || threads_ <= cores) continue;
            std::erase(parked_, &self);
            --threads_;
            self.thread = 0;
            this_worker = nullptr;
            return false;
        }
        return true;
    }

    // Returns true once a new thread has been requested, or false at the deadline.
    bool wait_for_request(Clock::time_point deadline) noexcept TENON_REQUIRES(pool_mutex) {
        while (requested_ == 0)
            if (!supervisor_needed_.wait(pool_mutex, deadline)) break;
        return requested_ > 0;
    }

    // Reserves a record for a thread that is about to start.
    Worker& claim_record() TENON_REQUIRES(pool_mutex) {
        auto unused = records_.begin();
        while (unused != records_.end() && unused->thread != 0) ++unused;
        Worker& worker = unused != records_.end() ? *unused : records_.emplace_back();
        worker.thread = -1;
        return worker;
    }

    // Undoes add_searcher() for a thread that could not be started. The lowered limit prevents
    // further requests until the supervisor's next periodic check.
    void withdraw_request() noexcept TENON_REQUIRES(pool_mutex) {
        --active_;
        --searchers_;
        thread_limit_ = --threads_;
        rebalance();
    }

    // Finds workers that are blocked outside Tenon's own waits, for example in read(). A worker
    // counts as blocked once two checks in a row find it asleep, and until a check finds it awake.
    // Returns true if a worker is asleep that did not count as blocked before.
    bool detect_blocked_workers() noexcept TENON_REQUIRES(pool_mutex) {
        bool found = false;
        for (Worker& worker : records_) {
            if (!worker.is_running || worker.is_waiting) continue;
            const int thread = worker.thread;
            bool is_asleep = false;
            {
                const Unlock unlock(pool_mutex);
                is_asleep = scheduler::is_asleep(thread);
            }
            if (!worker.is_running || worker.is_waiting) continue;
            found |= is_asleep && !worker.is_blocked;
            mark_blocked(worker, std::exchange(worker.was_asleep, is_asleep) && is_asleep);
        }
        return found;
    }

    alignas(64) Condition supervisor_needed_;
    Condition worker_parked_;
    // Only the supervisor adds records, so it may keep iterating while it has unlocked the mutex.
    std::deque<Worker> records_ TENON_GUARDED_BY(pool_mutex);
    // The worker that parked last has the warmest cache, and is woken first.
    std::vector<Worker*> parked_ TENON_GUARDED_BY(pool_mutex);
    std::size_t most_blocked_ TENON_GUARDED_BY(pool_mutex) = limits::extra_workers;
    std::size_t thread_limit_ TENON_GUARDED_BY(pool_mutex) = cores + limits::extra_workers
                                                             + reserve_workers;
    std::size_t blocked_ TENON_GUARDED_BY(pool_mutex) = 0;
    std::size_t waiting_ TENON_GUARDED_BY(pool_mutex) = 0;
    // The last time that a worker became blocked or unblocked while at least half of
    // `most_blocked_` workers were blocked. The supervisor uses this time to detect a standstill.
    Clock::time_point last_movement_ TENON_GUARDED_BY(pool_mutex);
    // The next three counts include threads that have been requested but have not started yet.
    std::size_t threads_ TENON_GUARDED_BY(pool_mutex) = 0;
    std::size_t active_ TENON_GUARDED_BY(pool_mutex) = 0;
    std::size_t searchers_ TENON_GUARDED_BY(pool_mutex) = 0;
    // The supervisor has yet to start this many threads.
    std::size_t requested_ TENON_GUARDED_BY(pool_mutex) = 0;
    bool is_supervisor_idle_ TENON_GUARDED_BY(pool_mutex) = false;
    Clock::duration check_interval_ TENON_GUARDED_BY(pool_mutex) = shortest_check_interval;
};

} // namespace

void submit(Work& work, tn_priority priority) noexcept {
    if (TN_UNLIKELY(is_event_thread)) work.has_had_event = true;
    const bool is_strained = flags.has_waiters.load(std::memory_order_relaxed) ||
                             flags.is_crowded.load(std::memory_order_relaxed);
    if (ready_work.push(work, priority, TN_UNLIKELY(is_strained) && is_urgent(work))) rebalance();
}

std::size_t width() noexcept { return immortal<Scheduler>().cores; }
bool has_work() noexcept { return ready_work.has_work(); }
bool is_halted() noexcept { return flags.is_halted; }
bool is_worker() noexcept { return this_worker != nullptr; }

void refuse_after_fork() {
    if (scheduler::has_lost_threads())
        fail(TN_WRONG_STATE,
             "this process was forked after Tenon's threads had started, so it cannot use queues");
}

// The pool is halted when the process exits, but the thread that called exit() may still wait for a
// task, in the destructor of a static. The pool then runs again until that wait ends.
Blocked::Blocked(bool is_in_line) noexcept {
    if (is_exiting) {
        flags.is_halted = false;
        rebalance();
    } else if (this_worker) {
        Scheduler& pool = immortal<Scheduler>();
        pool.set_waiting(*this_worker, true, !is_in_line);
        if (!is_in_line) return;
        patience = 1ms * (1 + static_cast<int>(pool.blocked_workers() / 8));
    }
}

void Blocked::replace() noexcept {
    patience = {};
    immortal<Scheduler>().set_waiting(*this_worker, true, true);
}

Blocked::~Blocked() {
    if (is_exiting)
        immortal<Scheduler>().halt();
    else if (this_worker)
        immortal<Scheduler>().set_waiting(*this_worker, false, false);
}

void create() { immortal<Scheduler>(); }

void rebalance() noexcept { immortal<Scheduler>().lock_and_rebalance(); }

Worker& supervise_until_thread_needed() noexcept {
    return immortal<Scheduler>().supervise_until_thread_needed();
}

void cancel_thread(Worker& worker) noexcept { immortal<Scheduler>().cancel_thread(worker); }

Work* wait_for_work(Worker& self) noexcept {
    task_submissions = 0;
    return immortal<Scheduler>().wait_for_work(self);
}

Work* try_take_more(const Worker& self) noexcept {
    task_submissions = 0;
    const bool must_stop = self.is_blocked.load(std::memory_order_relaxed) ||
                           flags.has_surplus.load(std::memory_order_relaxed);
    return must_stop ? nullptr : ready_work.pop();
}

void halt_for_exit() noexcept {
    if (!std::exchange(is_exiting, true)) immortal<Scheduler>().halt();
}

} // namespace tenon::core::thread_pool
