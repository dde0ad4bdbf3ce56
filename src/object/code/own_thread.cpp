#include "object/code/own_thread.hpp"

#include <condition_variable>
#include <thread>

#include <tenon/thread.h>

#include "base/platform/scheduler.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"

using namespace tenon::core;

namespace {

struct OwnThreads {
    std::mutex mutex;
    std::condition_variable one_ended;
    std::list<tn_thread*> unfinished;
    bool is_exiting = false;
};

constinit thread_local tn_thread* running_thread = nullptr;

// A plugin that is linked into the program makes functions that count as the host's.
Owner& owner_for(const tn_object& body) noexcept {
    Owner& own = Class::of(body).owner();
    const tn_frame* const frame = innermost_frame();
    return own.is_host() && frame && !Class::of(frame->gate).owner().is_host()
               ? Class::of(frame->gate).owner()
               : own;
}

} // namespace

struct tn_thread final : Counted {
    enum class Phase : std::uint8_t { Waiting, Running, Ended };

    tn_thread(tn_object* body, const char* label)
        : function(share_function(body, Shape::parse("void()"))),
          name(label && *label ? fmt::format("thread {}", label) : "an unnamed thread"),
          owner(owner_for(*body)), runtime(tn_runtime_current()), home(hold_home(*body)),
          has_home(home_of(body).object), pin(std::in_place, *body, TN_HOLDER_THREAD, name) {
        if (&owner != &Class::of(*body).owner()) pin.emplace(owner, TN_HOLDER_THREAD, name);
    }

    // Under the mutex.
    void ask_if_unwanted() noexcept {
        if (owner.unwanted_threads == Whose::Anyones ||
            (owner.unwanted_threads == Whose::NoObjects && !has_home))
            ask();
    }

    // Whoever this is true for must call run().
    bool claim() noexcept {
        const std::lock_guard lock(immortal<OwnThreads>().mutex);
        return phase == Phase::Waiting && (phase = Phase::Running, true);
    }

    // The thread is attached, and far from the limit of calls, so entering cannot fail.
    void run() noexcept { // NOLINT(*-exception-escape)
        const Function& body = *static_cast<const Function*>(function.handle()->state);
        tn_thread* const outer = std::exchange(running_thread, this);
        if (!body.revoked && (home.handle() || !has_home)) {
            const Errand errand(body.home, owner.threads(), nullptr);
            run_unattended(
                runtime.get(), [&] { return name; },
                [&] { tenon::core::run(body.callable, body.context, nullptr); });
        }
        end();
        running_thread = outer;
    }

    // Whoever has joined it finds that it holds nothing.
    void end() noexcept {
        pin.reset();
        function = {};
        home = {};
        OwnThreads& threads = immortal<OwnThreads>();
        const std::lock_guard lock(threads.mutex);
        phase = Phase::Ended;
        threads.unfinished.erase(position);
        threads.one_ended.notify_all();
    }

    // Under the mutex.
    void ask() noexcept {
        is_asked = true;
        asked.notify_all();
    }

    OwnedValue function;
    const std::string name;
    Owner& owner;
    const SharedPtr<tn_runtime> runtime;
    OwnedValue home;
    const bool has_home;
    std::optional<Pin> pin;

    // These change under the mutex.
    Phase phase = Phase::Waiting;
    std::atomic<bool> is_asked = false;
    std::condition_variable asked;
    std::list<tn_thread*>::iterator position;
};

namespace tenon::core {

void ask_threads_to_stop(Owner& owner, Whose whose) noexcept {
    OwnThreads& threads = immortal<OwnThreads>();
    const std::lock_guard lock(threads.mutex);
    owner.unwanted_threads = std::max(owner.unwanted_threads, whose);
    for (tn_thread* each : threads.unfinished)
        if (&each->owner == &owner) each->ask_if_unwanted();
}

void stop_all_threads(Clock::time_point deadline) noexcept {
    if (scheduler::has_lost_threads()) return;
    OwnThreads& threads = immortal<OwnThreads>();
    std::unique_lock lock(threads.mutex);
    if (std::exchange(threads.is_exiting, true)) return;
    for (tn_thread* each : threads.unfinished) each->ask();
    threads.one_ended.wait_until(
        lock, deadline, [&] { return threads.unfinished.size() <= (running_thread ? 1 : 0); });
}

} // namespace tenon::core

tn_status tn_thread_start(tn_object* body, const char* label, tn_thread** thread,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(thread, "the thread");
        auto made = SharedPtr<tn_thread>::make(&require(body, "the function"), label);
        {
            OwnThreads& threads = immortal<OwnThreads>();
            const std::lock_guard lock(threads.mutex);
            made->position = threads.unfinished.insert(threads.unfinished.end(), made.get());
            made->ask_if_unwanted();
        }
        try {
            // It passes no gate, and the state that a reload has made it for may be discarded.
            start_attached_thread("tenon thread", [made, reload = this_threads_closing()] {
                if (reload) wait_for_reopening(*reload);
                if (made->claim()) made->run();
            });
        } catch (...) {
            made->end();
            throw;
        }
        *thread = made.detach();
    });
}

void tn_thread_request_stop(tn_thread* thread) noexcept {
    if (!thread) return;
    const std::lock_guard lock(immortal<OwnThreads>().mutex);
    thread->ask();
}

void tn_thread_join(tn_thread* thread) noexcept {
    if (!thread || thread == running_thread) return;
    // It may be waiting for this thread's reload to end.
    if (is_closing_thread() && thread->claim()) return thread->run();
    OwnThreads& threads = immortal<OwnThreads>();
    std::unique_lock lock(threads.mutex);
    threads.one_ended.wait(lock, [&] { return thread->phase == tn_thread::Phase::Ended; });
}

void tn_thread_release(tn_thread* thread) noexcept {
    if (thread) thread->release();
}

bool tn_thread_wait_for_stop(int64_t timeout_ns) noexcept {
    tn_thread* const self = running_thread;
    if (!self) std::this_thread::sleep_for(duration_of(timeout_ns));
    if (!self || timeout_ns <= 0) return self && self->is_asked;
    std::unique_lock lock(immortal<OwnThreads>().mutex);
    return self->asked.wait_until(lock, deadline_after(timeout_ns),
                                  [&] { return self->is_asked.load(); });
}
