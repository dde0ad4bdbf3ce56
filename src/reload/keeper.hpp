// Decides who passes a reload's closed gates.
//
// Callers wait. The exceptions are those whom the reload itself must wait for: calls that are
// already inside, queued work, and the threads of an object whose hook is running. Whoever passes
// to an object that has been stopped starts it first, so no call ever reaches a stopped object.
#pragma once

#include <map>

#include "gate/gate.hpp"
#include "reload/classes.hpp"

namespace tenon::core {

class Keeper final : public Doorkeeper {
public:
    enum class Phase : std::uint8_t {
        Draining,  // Queues' threads pass, so that the objects' work can finish.
        Emptying,  // Only the calls that are already inside go on.
        Stopping,  // An object's own threads and work pass while its stop hook runs.
        Finishing, // The stopped objects' own threads and work pass, so that they can end.
        Moving,    // The new states are being built.
        Starting
    };

    // A hook counts as stuck once it has run for as long as `patience`.
    Keeper(const Replacements& replacements, const AffectedClasses& classes,
           Clock::duration patience);

    // Says that the calling thread is the one that will close the gates and run the hooks.
    void note_closing_thread();

    void enter_phase(Phase next) noexcept;

    // Says that the closing thread is about to run users' code. `object` is null unless that is an
    // object's start or stop hook. `hook` and `type` name it in errors, and must outlive the
    // reload.
    void begin_hook(const char* hook, const std::string& type, const tn_object* object) noexcept;

    // Says that the closing thread has gone on to the next object's constructor or data.
    void note_progress() noexcept {
        steps_.store(steps_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }

    // Says that no hook is running. Returns true if another thread has passed since the last call.
    bool end_hook() noexcept;

    // Returns true if the frame is that of a call which the reload must wait for.
    bool is_in_the_way(const Thread& thread, tn_frame call, const tn_frame* address) const noexcept;

    // Assumes from now on that the call, on a thread that the plugin has started, ends only when a
    // stop hook tells it to. It does nothing for any other thread. `id` is the thread's.
    void excuse(const Thread& thread, int id, const tn_frame* address) noexcept;

    // Returns true if a stop hook might end the arena's pending work.
    bool has_stop_hook(const Arena* arena) const noexcept;

    // From now on, even an object's own threads are in the way.
    void excuse_nobody() noexcept { excuses_own_threads_ = false; }
    void excuse_own_threads() noexcept { excuses_own_threads_ = true; }

    // Between these two calls the objects' data is being read, so a change to it might be lost.
    // `on_call` is told of each call that a hook is about to make on an object that moves.
    void begin_carrying(std::function<void(Object&)> on_call) noexcept {
        on_call_ = std::move(on_call);
        is_carrying_ = true;
    }
    void end_carrying() noexcept { is_carrying_ = false; }

    // These tell of the stopped objects that calls have started again. The second returns them, and
    // forgets them. They are all in the Pause's list, which keeps them alive.
    bool has_restarted() const noexcept { return has_restarted_; }
    std::vector<Object*> take_restarted() noexcept;

    // If this returns true, the reload must fail. Call it regularly while queues are held.
    bool is_hook_stuck() noexcept;

    // If the running hook is joining a thread, returns an address for
    // scheduler::is_within_thread().
    std::uintptr_t joined_thread() const noexcept;

    // Fails if something had to be let through because a hook was stuck.
    void check_nothing_was_forced() const;

    Verdict judge(Arrival arrival) noexcept override TENON_REQUIRES(closings_mutex);
    void prepare(const tn_frame& frame) override;
    std::string explain_failure() const override TENON_REQUIRES(closings_mutex);

private:
    struct Excuse {
        int thread;
        const tn_frame* frame;
        const tn_object* object;
    };

    struct Restarts {
        int count = 0;
        const tn_object* cause = nullptr; // This object's hook or work caused the latest restart.
    };

    bool is_closed_gate(const tn_gate* gate) const noexcept;
    bool is_plugins_thread(const Thread& thread) const noexcept;
    bool is_already_inside(const tn_frame* frame) const noexcept;
    bool may_be_awaited(Arrival arrival, const tn_object* own, Clock::duration age) const noexcept
        TENON_REQUIRES(closings_mutex);
    bool is_awaited_release(Arrival arrival) const noexcept TENON_REQUIRES(closings_mutex);
    bool is_hook_inside(const tn_object* object) const noexcept TENON_REQUIRES(closings_mutex);
    void restart(Object& object);
    bool is_restarted_in_a_cycle(const tn_object* object) const noexcept
        TENON_REQUIRES(closings_mutex);
    Clock::duration age_of_hook(Clock::time_point now) noexcept TENON_REQUIRES(closings_mutex);
    Verdict admit(const tn_frame* frame, const tn_object* own) noexcept
        TENON_REQUIRES(closings_mutex);

    const std::vector<tn_gate*> gates_;
    std::vector<const tn_gate*> moving_; // Like the next, it is sorted by address.
    std::vector<const tn_gate*> with_stop_hooks_;
    std::vector<linker::Extent> code_;
    std::vector<const tn_gate*> threads_gates_;
    std::string plugins_;
    const Clock::duration patience_;

    std::atomic<Phase> phase_ = Phase::Emptying;
    std::atomic<bool> excuses_own_threads_ = true;
    std::array<Excuse, 64> excuses_{};
    std::atomic<std::size_t> excuse_count_ = 0; // An excuse is written before it is counted.
    std::atomic<bool> has_restarted_ = false;
    std::atomic<bool> is_carrying_ = false;
    std::function<void(Object&)> on_call_; // Only the closing thread uses it.

    // Only the closing thread counts its steps. Other threads note when they first saw each step.
    std::atomic<std::uint64_t> steps_ = 0;
    std::uint64_t seen_step_ TENON_GUARDED_BY(closings_mutex) = 0;
    Clock::time_point seen_at_ TENON_GUARDED_BY(closings_mutex);

    const Thread* closing_thread_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    std::atomic<int> closing_thread_in_proc_ = 0;
    const char* hook_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    const std::string* hook_type_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    const tn_object* hook_object_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    bool has_admitted_ TENON_GUARDED_BY(closings_mutex) = false;
    const char* forced_in_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    const std::string* forced_type_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    std::map<const tn_object*, Restarts> restarts_ TENON_GUARDED_BY(closings_mutex);
    std::vector<Object*> restarted_ TENON_GUARDED_BY(closings_mutex);
};

} // namespace tenon::core
