// A worker is parked, blocked or active, and an active one is running work or searching for some.
// The pool is hungry if nobody searches and a core is free; new work then wakes a worker.
#include "dispatch/pool/workers.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/platform/futex.hpp"
#include "base/platform/scheduler.hpp"
#include "dispatch/pool/lanes.hpp"
#include "dispatch/runner.hpp"
#include "object/code/module.hpp"
#include "object/code/thread.hpp"

namespace tenon::core::workers {
namespace {

using namespace std::chrono_literals;

// Looking seldom lets work gather into batches, and disturbs the others less.
constexpr Clock::duration between_looks = 2us;
constexpr Clock::duration most_between_looks = 8us;
constexpr Clock::duration longest_hop = 500ns;
constexpr Clock::duration longest_search = 50us;
constexpr Clock::duration extra_workers_stay = 5s;
constexpr Clock::duration shortest_watch = 1ms;
constexpr Clock::duration longest_watch = 16ms;
constexpr Clock::duration longest_halt = 1s;

struct Worker {
    std::atomic<std::uint32_t> is_woken = 0;
    std::atomic<bool> is_blocked = false; // Changes under the mutex, which the rest needs too.
    bool is_running = false;
    bool is_waiting = false; // In one of Tenon's own waits.
    bool was_asleep = false;
    int thread = 0; // Zero while no thread has the record.
};

constinit Lanes lanes;
constinit std::atomic<bool> is_started = false;
constinit std::atomic<bool> halted = false;
constinit thread_local Worker* this_worker = nullptr;
constinit thread_local bool is_exiting = false;

class Crew {
public:
    Crew() { parked_.reserve(most_); }

    void start() {
        const std::lock_guard lock(mutex_);
        if (is_started) return;
        scheduler::start_thread("tenon pool", [this] { supervise(); });
        before_plugins_finish = []() noexcept {
            if (!scheduler::has_lost_threads() && !std::exchange(is_exiting, true))
                immortal<Crew>().halt();
        };
        is_started = true;
    }

    void summon() noexcept {
        const std::lock_guard lock(mutex_);
        rebalance();
    }

    void set_blocked(Worker& worker, bool is_blocked) noexcept {
        const std::lock_guard lock(mutex_);
        worker.is_waiting = is_blocked;
        mark_blocked(worker, is_blocked);
        rebalance();
    }

    // Tasks must not run while their plugins' statics are destroyed.
    void halt() noexcept {
        if (this_worker) set_blocked(*this_worker, true);
        std::unique_lock lock(mutex_);
        halted = true;
        Runner::interrupt_all();
        rebalance();
        parked_one_.wait_for(lock, longest_halt, [&] {
            return std::ranges::none_of(records_, [](const Worker& each) {
                return each.is_running && &each != this_worker;
            });
        });
    }

    const std::size_t cores = scheduler::usable_cores();

private:
    void mark_blocked(Worker& worker, bool is_blocked) noexcept {
        if (worker.is_blocked.exchange(is_blocked) != is_blocked)
            active_ = is_blocked ? active_ - 1 : active_ + 1;
    }

    // After any change, under the mutex.
    void rebalance() noexcept {
        const bool is_hungry = !halted && searchers_ == 0 && active_ < cores &&
                               (!parked_.empty() || threads_ < allowed_);
        if (lanes.set_hungry(is_hungry) && is_hungry) {
            lanes.set_hungry(false);
            add_searcher();
        }
        if (const bool surplus = halted || active_ > cores; surplus != has_surplus_)
            has_surplus_ = surplus;
        if (is_supervisor_idle_ && active_ > 0) {
            is_supervisor_idle_ = false;
            call_supervisor_.notify_one();
        }
    }

    void add_searcher() noexcept {
        ++active_;
        ++searchers_;
        if (parked_.empty()) {
            ++threads_;
            ++wanted_;
            return call_supervisor_.notify_one();
        }
        Worker& worker = *parked_.back();
        parked_.pop_back();
        worker.is_woken = 1;
        futex::wake_one(&worker.is_woken);
    }

    // A lone item is left to workers that are taking them quickly. It is most likely
    // the next of a chain of short tasks, which would only lose its cache by moving.
    Work* search(bool at_once) const noexcept {
        Clock::time_point now = Clock::now();
        Clock::time_point give_up = now + longest_search;
        Clock::duration pause = between_looks;
        for (unsigned popped = lanes.counts().popped; !halted; at_once = false) {
            for (const Clock::time_point until = now + pause; !at_once && cores > 1 && now < until;
                 now = Clock::now())
                scheduler::relax();
            const Lanes::Counts counts = lanes.counts();
            const unsigned hops = counts.popped - std::exchange(popped, counts.popped);
            const bool is_chain =
                hops * longest_hop >= pause && static_cast<int>(counts.pushed - counts.popped) <= 1;
            if (Work* const found = is_chain ? nullptr : lanes.pop()) return found;
            pause = is_chain ? std::min(2 * pause, most_between_looks) : between_looks;
            if (is_chain) give_up = now + longest_search;
            if (cores == 1 || now > give_up) break;
        }
        return nullptr;
    }

    void run(Worker& self, Work* work) noexcept {
        Runner runner(true);
        do runner.perform(*work);
        while (!self.is_blocked.load(std::memory_order_relaxed) &&
               !has_surplus_.load(std::memory_order_relaxed) && (work = lanes.pop()));
    }

    // A thread starts as a searcher, and is one again whenever it is woken.
    void work(Worker& self) noexcept {
        this_worker = &self;
        std::unique_lock lock(mutex_);
        self.thread = scheduler::thread_id();
        for (bool is_fresh = true;;) {
            lock.unlock();
            Work* const found = search(std::exchange(is_fresh, false));
            lock.lock();
            --searchers_;
            if (found && halted) {
                lanes.push(*found, TN_PRIORITY_NORMAL);
            } else if (found) {
                self.is_running = true;
                rebalance();
                lock.unlock();
                run(self, found);
                lock.lock();
                self.is_running = self.was_asleep = false;
                mark_blocked(self, false);
            }
            if (found && !halted && searchers_ == 0 && active_ <= cores) {
                ++searchers_;
                rebalance();
                continue;
            }
            if (!park(self, lock)) return;
            is_fresh = true;
        }
    }

    // False if the thread should end.
    bool park(Worker& self, std::unique_lock<std::mutex>& lock) noexcept {
        --active_;
        self.is_woken = 0;
        parked_.push_back(&self);
        rebalance();
        if (halted) parked_one_.notify_all();
        while (!self.is_woken) {
            const Clock::time_point until =
                threads_ > cores ? Clock::now() + extra_workers_stay : never;
            lock.unlock();
            const bool in_time = futex::wait(&self.is_woken, 0, until);
            lock.lock();
            if (in_time || self.is_woken || threads_ <= cores) continue;
            std::erase(parked_, &self);
            --threads_;
            self.thread = 0;
            this_worker = nullptr;
            return false;
        }
        return true;
    }

    // Submitting cannot fail, so threads are started here. After a refusal, the next watch tries
    // again.
    void start_wanted_worker(std::unique_lock<std::mutex>& lock) noexcept {
        --wanted_;
        Worker* worker = nullptr;
        const tn_status status = guard(nullptr, [&] {
            const auto unused = std::ranges::find(records_, 0, &Worker::thread);
            worker = unused != records_.end() ? &*unused : &records_.emplace_back();
            worker->thread = -1;
            lock.unlock();
            start_attached_thread("tenon worker", [this, worker] {
                this_thread->drains_queues = true;
                work(*worker);
                this_thread->drains_queues = false;
            });
        });
        if (!lock) lock.lock();
        if (status == TN_OK) return;
        if (worker) worker->thread = 0;
        --active_;
        --searchers_;
        allowed_ = --threads_;
        rebalance();
    }

    // A worker that is seen asleep twice running is blocked, in something that is not Tenon's,
    // until it is seen awake. True if one has newly fallen asleep.
    bool look_for_sleepers(std::unique_lock<std::mutex>& lock) noexcept {
        bool found = false;
        for (Worker& worker : records_) {
            if (!worker.is_running || worker.is_waiting) continue;
            const int thread = worker.thread;
            lock.unlock();
            const bool is_asleep = scheduler::is_asleep(thread);
            lock.lock();
            if (!worker.is_running || worker.is_waiting) continue;
            found |= is_asleep && !worker.is_blocked;
            mark_blocked(worker, std::exchange(worker.was_asleep, is_asleep) && is_asleep);
        }
        return found;
    }

    [[noreturn]] void supervise() noexcept {
        std::unique_lock lock(mutex_);
        for (Clock::duration interval = shortest_watch;;) {
            while (wanted_ > 0) start_wanted_worker(lock);
            if (active_ == 0 && allowed_ == most_) {
                is_supervisor_idle_ = true;
                call_supervisor_.wait(lock, [&] { return !is_supervisor_idle_; });
                interval = shortest_watch;
            } else if (!call_supervisor_.wait_for(lock, interval, [&] { return wanted_ > 0; })) {
                interval = lanes.has_work() && look_for_sleepers(lock)
                               ? shortest_watch
                               : std::min(2 * interval, longest_watch);
                allowed_ = most_;
                rebalance();
            }
        }
    }

    const std::size_t most_ = cores + limits::extra_workers;
    std::atomic<bool> has_surplus_ = false; // Workers should park after their item.

    alignas(64) std::mutex mutex_;
    std::condition_variable call_supervisor_;
    std::condition_variable parked_one_;
    std::deque<Worker> records_;  // Only the supervisor adds to it.
    std::vector<Worker*> parked_; // The last has the warmest cache.
    std::size_t allowed_ = most_;
    std::size_t threads_ = 0; // These three include the wanted ones.
    std::size_t active_ = 0;
    std::size_t searchers_ = 0;
    std::size_t wanted_ = 0;
    bool is_supervisor_idle_ = false;
};

} // namespace

void start() {
    if (TN_LIKELY(is_started.load(std::memory_order_acquire))) return;
    immortal<Crew>().start();
    immortal<Crew>().summon();
}

void submit(Work& work, tn_priority priority) noexcept {
    if (lanes.push(work, priority)) immortal<Crew>().summon();
}

std::size_t width() noexcept { return immortal<Crew>().cores; }
bool has_work() noexcept { return lanes.has_work(); }
bool is_halted() noexcept { return halted; }

void refuse_after_fork() {
    if (scheduler::has_lost_threads())
        fail(TN_WRONG_STATE,
             "this process was forked after Tenon's threads had started, so it cannot use queues");
}

// A static's destructor that waits for work gets it done, halted or not.
Blocked::Blocked() noexcept {
    if (is_exiting) {
        halted = false;
        immortal<Crew>().summon();
    } else if (this_worker) {
        immortal<Crew>().set_blocked(*this_worker, true);
    }
}

Blocked::~Blocked() {
    if (is_exiting)
        immortal<Crew>().halt();
    else if (this_worker)
        immortal<Crew>().set_blocked(*this_worker, false);
}

} // namespace tenon::core::workers
