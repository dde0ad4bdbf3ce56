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
        Emptying,  // Only threads that are already in a call behind the gates pass.
        Stopping,  // An object's own threads and work pass while its stop hook runs.
        Finishing, // The stopped objects' own threads and work pass, so that they can end.
        Moving,    // The new states are being built.
        Starting
    };

    // A hook counts as stuck once it has run for about as long as `patience`.
    Keeper(const Replacements& replacements, const AffectedClasses& classes,
           Clock::duration patience);

    // Records that the calling thread is the one that will close the gates and run the hooks.
    void note_closing_thread();

    void enter_phase(Phase next) noexcept;

    // Says that the reloading thread is about to run users' code. `object` is null unless that code
    // is the object's start or stop hook. `hook` and `type` name the code in errors, and must
    // outlive the reload.
    void begin_hook(const char* hook, const std::string& type, const tn_object* object) noexcept;

    // Says that the reloading thread has gone on to the next object, so that a long run of
    // constructors or save hooks is not mistaken for one stuck hook.
    void note_progress() noexcept {
        steps_.store(steps_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }

    // Says that no hook is running. Returns true if another thread has been let through the gates
    // since the previous end_hook().
    bool end_hook() noexcept;

    // Returns true if the frame is that of a call which the reload must wait for.
    bool is_in_the_way(const Thread& thread, tn_frame call, const tn_frame* address) const noexcept;

    // Makes is_in_the_way() overlook the call whose frame is at `address`, on the assumption that
    // only a stop hook will end it. Does nothing unless the called object has start or stop hooks,
    // and the thread was started by a reloaded plugin but has no home object. `id` is the thread's
    // id when the call was seen.
    void excuse(const Thread& thread, int id, const tn_frame* address) noexcept;

    // Returns true if a stop hook might end the arena's pending work.
    bool has_stop_hook(const Arena* arena) const noexcept;

    // These choose whether is_in_the_way() overlooks two kinds of call that a stop hook should end:
    // those given to excuse(), and those that a thread makes on the object that started it. A new
    // Keeper overlooks both.
    void excuse_nobody() noexcept { excuses_own_threads_ = false; }
    void excuse_own_threads() noexcept { excuses_own_threads_ = true; }

    // Between begin_carrying() and end_carrying() the reload copies data out of the objects' old
    // states, so a change to those states might be lost. Meanwhile `on_call` runs before each call
    // that a hook makes on an object that is moving to the new code.
    void begin_carrying(std::function<void(Object&)> on_call) noexcept {
        on_call_ = std::move(on_call);
        is_carrying_ = true;
    }
    void end_carrying() noexcept { is_carrying_ = false; }

    // Set this while the objects still have their old states, but the old code's shutdown hook has
    // run. A call to one of those objects fails, and has_missed_old_code() returns true from then
    // on.
    void set_old_code_down(bool is_down) noexcept { is_old_code_down_ = is_down; }
    bool has_missed_old_code() const noexcept { return has_missed_old_code_; }

    // A call to an object that the reload has stopped starts that object again. take_restarted()
    // returns those objects and forgets them. The pointers stay valid because the reload's Pause
    // (pause.hpp) holds a reference to each object that it has stopped.
    bool has_restarted() const noexcept { return has_restarted_; }
    std::vector<Object*> take_restarted() noexcept;

    // While the child process of the isolated generation `code` waits for its own calls to end,
    // those calls may need this process. So the threads that serve that child pass until this is
    // called again with null.
    void admit_work_for(const Owner* code) noexcept;

    // Returns true if the running hook has run for too long. check_nothing_was_forced() then fails
    // the reload. Call this regularly while the reload keeps the objects' queues suspended.
    bool is_hook_stuck() noexcept;

    // Returns an address that identifies the thread which a hook may be joining, or zero. Pass it
    // to scheduler::is_within_thread() to test it against a given thread.
    std::uintptr_t joined_thread() const noexcept;

    // Fails if a hook was stuck for so long that other work had to be let through the gates.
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
        // The object whose hook, thread or task made the call that caused the latest restart.
        const tn_object* cause = nullptr;
    };

    bool is_closed_gate(const tn_gate* gate) const noexcept;
    bool is_plugins_thread(const Thread& thread) const noexcept;
    bool is_already_inside(const tn_frame* frame) const noexcept;
    bool may_be_awaited(Arrival arrival, const tn_object* own, Clock::duration age) const noexcept
        TENON_REQUIRES(closings_mutex);
    bool is_awaited_release(Arrival arrival) const noexcept TENON_REQUIRES(closings_mutex);
    bool is_hook_inside(const tn_object* object) const noexcept TENON_REQUIRES(closings_mutex);
    bool is_joined() const noexcept;
    void restart(Object& object);
    bool is_restarted_in_a_cycle(const tn_object* object) const noexcept
        TENON_REQUIRES(closings_mutex);
    Clock::duration age_of_hook(Clock::time_point now) noexcept TENON_REQUIRES(closings_mutex);
    Verdict judge_by_running_hook(Arrival arrival, const tn_object* own) noexcept
        TENON_REQUIRES(closings_mutex);
    Verdict admit(const tn_frame* frame, const tn_object* own) noexcept
        TENON_REQUIRES(closings_mutex);

    const std::vector<tn_gate*> gates_;
    // The gates of the classes whose objects move, and of those among them that have start or stop
    // hooks. Both lists are sorted by address.
    std::vector<const tn_gate*> moving_;
    std::vector<const tn_gate*> with_stop_hooks_;
    std::vector<linker::Extent> code_;
    std::vector<const tn_gate*> threads_gates_;
    std::string plugins_;
    const Clock::duration patience_;
    const bool runs_plugins_hooks_; // The plugins' own stop hooks run before the objects move.

    std::atomic<Phase> phase_ = Phase::Emptying;
    std::atomic<bool> excuses_own_threads_ = true;
    std::array<Excuse, 64> excuses_{};
    // The number of entries of `excuses_` in use. It is raised only after the new entry has been
    // written, so that readers need no lock.
    std::atomic<std::size_t> excuse_count_ = 0;
    std::atomic<bool> has_restarted_ = false;
    std::atomic<bool> is_carrying_ = false;
    std::atomic<bool> is_old_code_down_ = false;
    std::atomic<bool> has_missed_old_code_ = false;
    std::function<void(Object&)> on_call_; // Only the reloading thread uses this.

    // The reloading thread raises `steps_` whenever it makes progress. Other threads record the
    // latest value and when they first saw it, which tells them how long a hook has run.
    std::atomic<std::uint64_t> steps_ = 0;
    std::uint64_t seen_step_ TENON_GUARDED_BY(closings_mutex) = 0;
    Clock::time_point seen_at_ TENON_GUARDED_BY(closings_mutex);

    const Thread* closing_thread_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    std::atomic<int> closing_thread_in_proc_ = 0;
    const char* hook_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    const std::string* hook_type_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    const tn_object* hook_object_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    bool has_admitted_ TENON_GUARDED_BY(closings_mutex) = false;
    const tn_gate* admitted_work_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    const char* forced_in_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    const std::string* forced_type_ TENON_GUARDED_BY(closings_mutex) = nullptr;
    std::map<const tn_object*, Restarts> restarts_ TENON_GUARDED_BY(closings_mutex);
    std::vector<Object*> restarted_ TENON_GUARDED_BY(closings_mutex);
};

} // namespace tenon::core
