#include "dispatch/workers.hpp"

#include "base/failure.hpp"
#include "base/mutex.hpp"
#include "base/platform/scheduler.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/runner.hpp"

namespace tenon::core::workers {
namespace {

constinit Mutex start_mutex;
constinit std::atomic<bool> is_started = false; // Changes only under `start_mutex`.

void run_worker(thread_pool::Worker& self) noexcept {
    while (Work* work = thread_pool::wait_for_work(self)) {
        Runner runner(true);
        do runner.perform(*work);
        while ((work = thread_pool::try_take_more(self)));
    }
}

[[noreturn]] void run_supervisor() noexcept {
    for (;;) {
        thread_pool::Worker& worker = thread_pool::supervise_until_thread_needed();
        const tn_status status = guard(nullptr, [&] {
            start_attached_thread("tenon worker", [&worker] { run_worker(worker); });
        });
        if (status != TN_OK) thread_pool::cancel_thread(worker);
    }
}

TN_SLOW void start_supervisor() {
    thread_pool::create();
    {
        const Lock lock(start_mutex);
        if (!is_started) scheduler::start_thread("tenon pool", run_supervisor);
        is_started = true;
    }
    thread_pool::rebalance();
}

} // namespace

void start() {
    if (TN_UNLIKELY(!is_started.load(std::memory_order_acquire))) start_supervisor();
}

void stop_at_exit() noexcept {
    if (is_started && !scheduler::has_lost_threads()) thread_pool::halt_for_exit();
}

} // namespace tenon::core::workers
