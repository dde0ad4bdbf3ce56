#include "function/managed_thread.hpp"

#include <algorithm>

#include <thread>

#include <fmt/format.h>
#include <tenon/thread.h>

#include "base/platform/scheduler.hpp"
#include "function/error_handler.hpp"
#include "function/function.hpp"

using namespace tenon::core;

namespace {

constinit Mutex managed_threads_mutex;

struct ManagedThreads {
    Condition one_ended;
    std::list<tn_thread*> unfinished TENON_GUARDED_BY(managed_threads_mutex);
    bool is_exiting TENON_GUARDED_BY(managed_threads_mutex) = false;
};

constinit thread_local tn_thread* running_thread = nullptr;

// Returns the owner whose code a thread will run. The functions of a plugin that is linked into the
// program belong to the host, so for those the owner is the plugin that is making the call.
Owner& owner_for(const tn_object& body) noexcept {
    Owner& own = Owner::of(Arena::of(body));
    const tn_frame* const frame = innermost_frame();
    if (!own.is_host() || !frame) return own;
    Owner& caller = Owner::of(Arena::of(frame->gate));
    return caller.is_host() ? own : caller;
}

} // namespace

struct tn_thread final : Counted {
    enum class Phase : std::uint8_t { Waiting, Running, Ended };

    tn_thread(tn_object* body, const char* label)
        : function(share_function(body, Shape::parse("void()"))),
          name(label && *label ? fmt::format("thread {}", label) : "an unnamed thread"),
          owner(owner_for(*body)), runtime(tn_runtime_current()), home(hold_home(*body)),
          home_address(Function::of(*body).home.object),
          pin(std::in_place, *body, TN_HOLDER_THREAD, name) {
        if (&owner != &Owner::of(Arena::of(*body))) pin.emplace(owner, TN_HOLDER_THREAD, name);
    }

    void ask_to_stop() noexcept TENON_REQUIRES(managed_threads_mutex) {
        is_asked = true;
        asked.notify_all();
    }

    void obey_owners_request() noexcept TENON_REQUIRES(managed_threads_mutex) {
        if (owner.stop_request == Owner::StopRequest::AllThreads ||
            (owner.stop_request == Owner::StopRequest::ThreadsWithoutHome && !home_address))
            ask_to_stop();
    }

    // Returns true to the first caller only, who must then call run().
    bool claim() noexcept {
        const Lock lock(managed_threads_mutex);
        if (phase != Phase::Waiting) return false;
        phase = Phase::Running;
        handle = scheduler::thread_handle();
        return true;
    }

    // Runs the thread's function, and then marks the thread as ended. push_frame() cannot throw
    // here: the calling thread already has its record, and is far from the limit on nested calls.
    void run() noexcept { // NOLINT(*-exception-escape)
        const Function& body = Function::of(*function.handle());
        tn_thread* const outer = std::exchange(running_thread, this);
        {
            // This frame shows a reload that the thread belongs to `owner`. Keep it pushed until
            // the function has been released, because destroying the function enters a gate that
            // the reload may have closed.
            const Entry inside(push_frame(&owner.threads(), nullptr));
            if (!body.revoked && (home.handle() || !home_address)) {
                const HomeScope scope(inside.frame(), body.home, HomeScope::Purpose::Delegated);
                run_unattended(
                    runtime.get(), [&] { return name; },
                    [&] { call_in_frame(body.callable, body.context, nullptr); });
            }
            release_everything();
        }
        end();
        running_thread = outer;
    }

    void release_everything() noexcept {
        pin.reset();
        function = {};
        home = {};
    }

    // Marks the thread as ended, and wakes those who are joining it. Releases the thread's
    // references first, so that it holds nothing once a join has returned.
    void end() noexcept {
        release_everything();
        ManagedThreads& threads = immortal<ManagedThreads>();
        const Lock lock(managed_threads_mutex);
        phase = Phase::Ended;
        threads.unfinished.erase(position);
        threads.one_ended.notify_all();
    }

    OwnedValue function;
    const std::string name;
    Owner& owner;
    const SharedPtr<tn_runtime> runtime;
    OwnedValue home;
    // The object whose code made the thread's function, or null if there is none.
    const tn_object* const home_address;
    const std::uint32_t fork_depth = forks::depth();
    std::optional<Pin> pin;

    // True once the thread has been asked to stop. Written under `managed_threads_mutex`, and may
    // be read without it.
    std::atomic<bool> is_asked = false;
    Condition asked;
    Phase phase TENON_GUARDED_BY(managed_threads_mutex) = Phase::Waiting;
    // The scheduler::thread_handle() of the thread that runs the function, or zero until it starts.
    std::uintptr_t handle TENON_GUARDED_BY(managed_threads_mutex) = 0;
    std::list<tn_thread*>::iterator position TENON_GUARDED_BY(managed_threads_mutex);
};

namespace tenon::core {

constinit std::atomic<std::uintptr_t> thread_joined_by_reload = 0;

void ask_threads_to_stop(Owner& owner, Owner::StopRequest which) noexcept {
    const Lock lock(managed_threads_mutex);
    owner.stop_request = std::max(owner.stop_request.load(), which);
    for (tn_thread* each : immortal<ManagedThreads>().unfinished)
        if (&each->owner == &owner) each->obey_owners_request();
}

void wait_for_asked_threads(const Owner& owner, Clock::time_point deadline) noexcept {
    const auto is_awaited = [&](const tn_thread* each) {
        return &each->owner == &owner && each->is_asked && each->fork_depth == forks::depth();
    };
    ManagedThreads& threads = immortal<ManagedThreads>();
    const Lock lock(managed_threads_mutex);
    while (std::ranges::any_of(threads.unfinished, is_awaited))
        if (!threads.one_ended.wait(managed_threads_mutex, deadline)) return;
}

void stop_all_threads(Clock::time_point deadline) noexcept {
    if (scheduler::has_lost_threads()) return;
    ManagedThreads& threads = immortal<ManagedThreads>();
    const Lock lock(managed_threads_mutex);
    if (std::exchange(threads.is_exiting, true)) return;
    for (tn_thread* each : threads.unfinished) each->ask_to_stop();
    // If a managed thread is the one that called exit(), it cannot wait for itself.
    while (threads.unfinished.size() > (running_thread ? 1 : 0))
        if (!threads.one_ended.wait(managed_threads_mutex, deadline)) return;
}

} // namespace tenon::core

tn_status tn_thread_start(tn_object* body, const char* label, tn_thread** thread,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(thread, "the thread");
        auto made = SharedPtr<tn_thread>::make(&require(body, "the function"), label);
        {
            ManagedThreads& threads = immortal<ManagedThreads>();
            const Lock lock(managed_threads_mutex);
            made->position = threads.unfinished.insert(threads.unfinished.end(), made.get());
            made->obey_owners_request();
        }
        try {
            // If a hook starts the thread during a reload, the reload may yet discard the state
            // that the thread uses. So the new thread waits for the reload before it runs its
            // function. Until claim() succeeds, a joining thread may be running and releasing it.
            start_attached_thread(
                "tenon thread", [made, home = made->home.handle(), closing = this_thread_closing] {
                    this_thread->home = home;
                    if (closing != 0) wait_for_closing(closing, Arrival::Kind::NewThread);
                    if (made->claim()) made->run();
                    this_thread->home = nullptr;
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
    const Lock lock(managed_threads_mutex);
    thread->ask_to_stop();
}

void tn_thread_join(tn_thread* thread) noexcept {
    if (!thread || thread == running_thread || thread->fork_depth != forks::depth()) return;
    // If the caller is running a reload, `thread` may be waiting for that reload to end before it
    // starts its function. Joining it would deadlock, so the caller runs the function itself.
    if (is_closing_thread() && thread->claim()) return thread->run();
    const Lock lock(managed_threads_mutex);
    if (is_closing_thread()) thread_joined_by_reload = thread->handle;
    while (thread->phase != tn_thread::Phase::Ended)
        immortal<ManagedThreads>().one_ended.wait(managed_threads_mutex);
    if (is_closing_thread()) thread_joined_by_reload = 0;
}

void tn_thread_release(tn_thread* thread) noexcept {
    if (thread) thread->release();
}

bool tn_thread_wait_for_stop(int64_t timeout_ns) noexcept {
    tn_thread* const self = running_thread;
    if (!self) std::this_thread::sleep_for(duration_of(timeout_ns));
    if (!self || timeout_ns <= 0) return self && self->is_asked;
    const Clock::time_point deadline = deadline_after(timeout_ns);
    const Lock lock(managed_threads_mutex);
    for (bool in_time = true; in_time && !self->is_asked;)
        in_time = self->asked.wait(managed_threads_mutex, deadline);
    return self->is_asked;
}
