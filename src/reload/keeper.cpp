#include "reload/keeper.hpp"

#include <algorithm>
#include <thread>

#include "dispatch/held_queues.hpp"
#include "dispatch/object_queue.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/queue_scope.hpp"
#include "function/managed_thread.hpp"
#include "function/pending_work.hpp"
#include "gate/call_watch.hpp"
#include "object/start_stop.hpp"

namespace tenon::core {
namespace {

using namespace std::chrono_literals;
using Action = Doorkeeper::Verdict::Action;

// Once a hook has run this long, it is assumed to be waiting for a thread that is held at a gate,
// and threads that may be working for the hook are let through.
constexpr Clock::duration grace = 20ms;

// Once a hook has run this long, a waiting thread asks the system whether the hook is joining it.
constexpr Clock::duration first_look = 500us;

// How many times calls may restart a stopped object before the reload looks for a cycle. Objects
// whose stop hooks call each other would otherwise be stopped and started for ever.
constexpr int most_restarts = 3;

bool contains(const auto& sorted, const tn_gate* gate) noexcept {
    return std::binary_search(sorted.begin(), sorted.end(), gate, std::less<const tn_gate*>());
}

// Returns the object whose code the frame's call would run, or null. If the call is of a function,
// the result is the object that made the function, which may be gone; only compare its address.
const tn_object* target_of(const tn_frame* frame) noexcept {
    if (!frame || !frame->object) return nullptr;
    switch (Arena::of(frame->gate).kind) {
    case Arena::Kind::Instances: return frame->object;
    case Arena::Kind::Functions: return Function::of(*frame->object).home.object;
    default: return nullptr;
    }
}

// Returns true if the call comes, however indirectly, from the code of the object that it goes to.
bool is_call_back(const tn_frame* frame) noexcept {
    for (const tn_frame& outer : own_frames())
        if (&outer != frame && outer.gate && outer.object == frame->object) return true;
    return HomeScope::is_building_for(frame->object);
}

// Waits for the reloading thread to start an object that runs on the main queue, which no other
// thread may do. Fails after half of `patience`.
void wait_until_started(const Object& object, Clock::duration patience) {
    for (const Clock::time_point deadline = Clock::now() + patience / 2;
         is_paused_for_others(object); std::this_thread::sleep_for(first_look))
        if (Clock::now() > deadline)
            fail(TN_TIMED_OUT,
                 "a reload has stopped the {}, and only the main queue's thread can start it",
                 Arena::of(object).name);
}

// Returns true if `arrival` is a call of a stray function, or if the calling thread is running a
// stray task of a plugin whose gates are closed.
bool is_in_stray_work(const tn_frame& arrival) noexcept {
    if (arrival.object && Arena::of(arrival.gate).kind == Arena::Kind::Functions &&
        Function::of(*arrival.object).is_stray)
        return true;
    return WorkScope::is_stray() && is_this_thread_inside([](const tn_gate* gate) {
               return is_closed(*gate) && Arena::of(gate).kind == Arena::Kind::Tasks;
           });
}

} // namespace

Keeper::Keeper(const Replacements& replacements, const AffectedClasses& classes,
               Clock::duration patience)
    : gates_(classes.gates()), patience_(patience),
      runs_plugins_hooks_(replacements.must_alternate_hooks()) {
    for (const Class* each : classes.moving()) {
        moving_.push_back(each);
        if (each->peek() ? each->layout().hooks.start_or_stop : each->definition().stop != nullptr)
            with_stop_hooks_.push_back(each);
    }
    for (const Replacements::Member& each : replacements) {
        plugins_ += (plugins_.empty() ? "" : " and ") + each.plugin.name;
        for (const Generation* code : {each.old.get(), each.next.get()}) {
            code_.push_back(code->extent());
            threads_gates_.push_back(&code->threads());
        }
    }
    for (const tn_plugin* each : classes.heirs_plugins())
        if (const SharedPtr<Generation> code = each->current()) code_.push_back(code->extent());
}

void Keeper::note_closing_thread() {
    const Thread& thread = attach_thread();
    const int number = scheduler::thread_id_in_proc();
    const Lock lock(closings_mutex);
    closing_thread_ = &thread;
    closing_thread_in_proc_ = number;
}

void Keeper::enter_phase(Phase next) noexcept {
    const Lock lock(closings_mutex);
    if (phase_.exchange(next) != next && (next == Phase::Draining || next == Phase::Finishing))
        ClosedGates::wake(nullptr);
}

void Keeper::begin_hook(const char* hook, const std::string& type,
                        const tn_object* object) noexcept {
    forks::extend_delay(Clock::now() + patience_);
    const Lock lock(closings_mutex);
    note_progress();
    hook_ = hook;
    hook_type_ = &type;
    hook_object_ = object;
    if (object && phase_ == Phase::Stopping) ClosedGates::wake(object);
}

bool Keeper::end_hook() noexcept {
    const Lock lock(closings_mutex);
    hook_ = nullptr;
    hook_object_ = nullptr;
    return std::exchange(has_admitted_, false);
}

void Keeper::admit_work_for(const Owner* code) noexcept {
    const Lock lock(closings_mutex);
    admitted_work_ = code ? &code->threads() : nullptr;
    ClosedGates::wake(nullptr);
}

bool Keeper::is_closed_gate(const tn_gate* gate) const noexcept { return contains(gates_, gate); }

bool Keeper::has_stop_hook(const Arena* arena) const noexcept {
    if (arena->kind == Arena::Kind::Instances) return contains(with_stop_hooks_, arena);
    return !with_stop_hooks_.empty() ||
           (arena->kind == Arena::Kind::Functions && runs_plugins_hooks_);
}

// Returns true if the thread belongs to a plugin that is being reloaded. A thread started through
// Tenon does if its outermost frame names the plugin's gate for threads. Any other thread does if
// the outermost functions on its stack are code of the plugin, or of a plugin that inherits from
// it.
bool Keeper::is_plugins_thread(const Thread& thread) const noexcept {
    return std::ranges::count(threads_gates_, copy_of(thread.frames).gate) > 0 ||
           std::ranges::any_of(thread.origin, [&](std::uintptr_t address) {
               return std::ranges::any_of(code_, [&](auto code) { return code.contains(address); });
           });
}

bool Keeper::is_in_the_way(const Thread& thread, tn_frame call,
                           const tn_frame* address) const noexcept {
    if (!is_closed_gate(call.gate)) return false;
    // Once objects begin to stop, the reload no longer waits for a task's frame that names no
    // object. It still waits for any call that the task makes into an object.
    if (phase_ > Phase::Emptying && !call.object && Arena::of(call.gate).kind == Arena::Kind::Tasks)
        return false;
    if (!excuses_own_threads_) return true;
    // The reload does not wait for a thread that an object has started to leave that object's
    // methods, because the thread may stay there until the object's stop hook ends it.
    if (call.object && call.object == thread.home && contains(with_stop_hooks_, call.gate))
        return false;
    // Any other call must be waited for, unless excuse() has recorded it.
    return std::ranges::none_of(std::span(excuses_).first(excuse_count_), [&](const Excuse& each) {
        return each.frame == address && each.object == call.object && each.thread == thread.id;
    });
}

void Keeper::excuse(const Thread& thread, int id, const tn_frame* address) noexcept {
    const tn_frame call = copy_of(address);
    const std::size_t count = excuse_count_;
    if (count == excuses_.size() || thread.home || !contains(with_stop_hooks_, call.gate)) return;
    // If the thread has exited, a new thread may reuse its record. The new thread writes
    // Thread::origin, which is_plugins_thread() reads, under this lock.
    const Lock lock(threads_mutex);
    if (!is_plugins_thread(thread)) return;
    excuses_[count] = {id, address, call.object};
    excuse_count_ = count + 1;
}

// Returns true if the calling thread is in a call, further out than `frame`, that the reload is
// waiting for. Holding the thread back would then deadlock. A null `frame` checks all its calls.
bool Keeper::is_already_inside(const tn_frame* frame) const noexcept {
    return std::ranges::any_of(own_frames(), [&](const tn_frame& outer) {
        return &outer != frame && outer.gate && is_closed(*outer.gate) &&
               is_in_the_way(*this_thread, outer, &outer);
    });
}

// Returns true if the running hook, which has run for `age`, seems to be waiting for the calling
// thread. Only a join is certain, and the other rules are guesses. `own` is the moving object that
// the thread works for, or null.
bool Keeper::may_be_awaited(Arrival arrival, const tn_object* own,
                            Clock::duration age) const noexcept {
    const tn_frame* const frame = arrival.frame;
    if (arrival.kind == Arrival::Kind::Event || !hook_) return false;
    // Once objects begin to move, keep out a call that may create an object. That object would have
    // the new layout, and could not be moved back if the reload failed.
    if (frame && phase_ > Phase::Finishing && noted_code(frame) == &for_creation) return false;
    const tn_object* const target = target_of(frame);
    // Even an awaited thread stays out of objects' code while the new states are being built.
    if (target && phase_ == Phase::Moving) return false;
    if (age < first_look) return false;
    if (is_joined()) return true;
    // A thread that works for `own` passes if the hook is running code of `own`, and has either run
    // for `grace` or is asleep in the kernel.
    if (own)
        return is_hook_inside(own) &&
               (age >= grace || scheduler::is_asleep(closing_thread_in_proc_));
    if (age < grace) return false;
    // The call goes to the object whose hook is running. A call of a function that this object has
    // made passes. A call of a method passes only after half of `patience_`, and only on a thread
    // of the plugin, because that thread may be working for some other object.
    if (target && target == hook_object_)
        return target != frame->object || (age >= patience_ / 2 && is_plugins_thread(*this_thread));
    // A slow hook may also be waiting for a new thread, a task, or any thread of the plugin.
    if (arrival.kind == Arrival::Kind::NewThread) return true;
    if (frame && phase_ == Phase::Stopping && is_in_stray_work(*frame)) return true;
    if (frame && Arena::of(frame->gate).kind == Arena::Kind::Tasks) return true;
    return this_thread && is_plugins_thread(*this_thread);
}

std::uintptr_t Keeper::joined_thread() const noexcept {
    const std::uintptr_t managed = thread_joined_by_reload;
    return managed != 0 ? managed : scheduler::address_awaited_by(closing_thread_in_proc_);
}

// Returns true if the running hook is joining the calling thread.
bool Keeper::is_joined() const noexcept {
    return scheduler::is_within_thread(joined_thread(), scheduler::thread_handle());
}

// Returns true if the running hook is the object's own, or is in a call of one of its methods.
bool Keeper::is_hook_inside(const tn_object* object) const noexcept {
    if (object == hook_object_) return true;
    const Lock lock(threads_mutex);
    // While new states are being built, the reloading thread has a frame on the object without
    // being in a call of it. So in that phase, only objects that a call has restarted count.
    return closing_thread_->stack && phase_ != Phase::Moving
               ? find_call(*closing_thread_, *closing_thread_->stack,
                           [&](const Thread&, tn_frame call, const tn_frame*) {
                               return call.object == object;
                           }) != nullptr
               : std::ranges::count(restarted_, object) > 0;
}

// Returns true if the thread is at the gate to release an object or a function, and the reload may
// be waiting for that release.
bool Keeper::is_awaited_release(Arrival arrival) const noexcept {
    const tn_frame* const frame = arrival.frame;
    if (arrival.kind != Arrival::Kind::CleanUp || !frame || !frame->object) return false;
    // A plugin's thread ends by destroying its own function, and the hook may be joining it.
    if (hook_ && Arena::of(frame->gate).kind == Arena::Kind::Functions &&
        is_plugins_thread(*this_thread))
        return true;
    // A handler that a stop hook drops while the handler is running counts as pending work, until
    // the handler's thread has released both the handler and its object.
    return phase_ == Phase::Finishing ||
           (phase_ == Phase::Stopping && hook_object_ && target_of(frame) == hook_object_);
}

// Returns how long the running hook has gone without progress, counted from when a thread first saw
// its current step. Returns zero if no hook is running.
Clock::duration Keeper::age_of_hook(Clock::time_point now) noexcept {
    const std::uint64_t step = steps_.load(std::memory_order_relaxed);
    if (!hook_ || std::exchange(seen_step_, step) != step) seen_at_ = now;
    return now - seen_at_;
}

// Lets the calling thread pass. Once objects begin to stop, a call to a moving object first goes
// through prepare(), which restarts the object if it is stopped. That step is skipped if the call
// goes to `own`, which may be null, or comes from the called object's own code.
Doorkeeper::Verdict Keeper::admit(const tn_frame* frame, const tn_object* own) noexcept {
    has_admitted_ |= !is_closing_thread();
    const bool is_for_object = frame && frame->object && contains(moving_, frame->gate);
    return {phase_ > Phase::Emptying && is_for_object && frame->object != own &&
                    !is_call_back(frame)
                ? Action::Prepare
                : Action::Pass};
}

Doorkeeper::Verdict Keeper::judge(Arrival arrival) noexcept {
    const tn_frame* const frame = arrival.frame;
    const tn_object* own = object_worked_for();
    if (own && !contains(moving_, own->gate)) own = nullptr;
    const bool is_event = arrival.kind == Arrival::Kind::Event;
    // The reloading thread passes, and so does a thread in a call that the reload is waiting for. A
    // release names its object as admit()'s `own`, so that it does not restart the object.
    if (!is_event && (is_closing_thread() || is_already_inside(frame)))
        return admit(frame, frame && arrival.kind == Arrival::Kind::CleanUp ? frame->object : own);

    if (admitted_work_ && this_thread && copy_of(this_thread->frames).gate == admitted_work_)
        return admit(frame, nullptr);

    const Phase phase = phase_;
    // While queued work drains, the threads that run queues pass.
    if (frame && !is_event && phase == Phase::Draining &&
        (thread_pool::is_worker() || QueueScope::innermost()))
        return admit(frame, own);
    if (phase == Phase::Finishing && frame && !is_event && is_in_stray_work(*frame))
        return admit(frame, nullptr);
    if (is_awaited_release(arrival)) return admit(frame, frame->object);
    // The threads and tasks that work for an object pass while its stop hook runs, and again once
    // all objects have stopped, so that they can end.
    if (own && !is_event &&
        ((phase == Phase::Stopping && own == hook_object_) || phase == Phase::Finishing))
        return admit(frame, own);
    return judge_by_running_hook(arrival, own);
}

// Decides for a thread that no other rule lets through. It passes only if the running hook seems to
// be waiting for it, or is stuck. `own` is the moving object that the thread works for, or null.
Doorkeeper::Verdict Keeper::judge_by_running_hook(Arrival arrival, const tn_object* own) noexcept {
    const tn_frame* const frame = arrival.frame;
    const Phase phase = phase_;
    const Clock::time_point now = Clock::now();
    const Clock::duration age = age_of_hook(now);
    // While work drains, the "hook" is a task of the main queue that the reloading thread runs. If
    // that task is slow, let callers pass, which is safe because no object has stopped yet.
    if (phase == Phase::Draining && age >= slow_call) return admit(frame, own);
    if (may_be_awaited(arrival, own, age)) return admit(frame, own ? own : hook_object_);
    if (phase == Phase::Moving && hook_ && arrival.kind == Arrival::Kind::Call &&
        age >= first_look && is_joined())
        return {Action::Fail};
    // A hook counts as stuck slightly before `patience_` is up, since it may have begun before any
    // thread saw it. A call then fails. Anything else is let through, and the reload fails later.
    if (age >= patience_ - patience_ / 8) {
        if (arrival.kind == Arrival::Kind::Call) return {Action::Fail};
        forced_in_ = hook_;
        forced_type_ = hook_type_;
        return admit(frame, own);
    }
    return {Action::Wait, now + std::min({patience_ / 16, grace / 2, first_look + age / 2}), own};
}

void Keeper::prepare(const tn_frame& frame) {
    Object& object = Object::from(frame.object);
    if (is_old_code_down_) {
        has_missed_old_code_ = true;
        fail(TN_WRONG_STATE, "the old code of the {} has been shut down for a reload",
             Arena::of(object).name);
    }
    // While the reload copies data from the old states to the new, a call could change data that
    // has been copied already. So a call by the reloading thread is reported to `on_call_`, and a
    // call by another thread fails if the new states are being built.
    if (is_carrying_ && is_closing_thread())
        on_call_(object);
    else if (is_carrying_ && phase_ == Phase::Moving)
        fail(TN_WRONG_STATE,
             "a reload is carrying the data of the {} over; call it from the start hook instead",
             Arena::of(object).name);
    if (is_paused_for_others(object)) restart(object);
}

// Starts an object that the reload has stopped, because a call is about to reach it.
void Keeper::restart(Object& object) {
    const OwnedValue held = object_queue(*SideTable::find(object));
    Queue* const queue = try_from<Queue>(held.handle());
    if (!is_closing_thread() && queue &&
        queue->any_in_chain([](const Queue& each) { return each.is_main(); }))
        return wait_until_started(object, patience_);
    // Record the restart, so that the reload stops this object again, unless it is starting all the
    // objects anyway. Also note whose code caused it, to detect stop hooks that restart each
    // other's objects for ever.
    if (phase_ != Phase::Starting) {
        const tn_object* const worked_for = object_worked_for();
        const Lock lock(closings_mutex);
        Restarts& restarts = restarts_[&object];
        restarts.cause =
            worked_for && contains(moving_, worked_for->gate) ? worked_for : hook_object_;
        if (++restarts.count > most_restarts && is_restarted_in_a_cycle(&object))
            fail(
                TN_WRONG_STATE,
                "a reload has stopped the {}, and other objects' hooks keep calling it; stop hooks "
                "must not call each other's objects in a cycle",
                Arena::of(object).name);
        restarted_.push_back(&object);
        has_restarted_ = true;
    }
    HeldQueues::run_as_item_of(
        queue, [&] { resume_object(object, Clock::now() + patience_, IfStartFails::StayPaused); });
}

// Returns true if following the cause of each object's latest restart leads back to `object`.
bool Keeper::is_restarted_in_a_cycle(const tn_object* object) const noexcept {
    const tn_object* at = object;
    for (std::size_t steps = 0; steps < restarts_.size(); ++steps) {
        const auto found = restarts_.find(at);
        if (found == restarts_.end()) return false;
        at = found->second.cause;
        if (at == object) return true;
    }
    return false;
}

std::vector<Object*> Keeper::take_restarted() noexcept {
    const Lock lock(closings_mutex);
    has_restarted_ = false;
    return std::exchange(restarted_, {});
}

std::string Keeper::explain_failure() const {
    if (is_joined())
        return fmt::format(
            "the {} of {} is joining this thread while a reload moves the objects; end "
            "the thread in a stop hook instead",
            hook_, *hook_type_);
    return fmt::format("the reload of {} has been in the {} of {} for {}, and may be waiting for "
                       "this thread or for a lock that it holds",
                       plugins_, hook_, *hook_type_, describe_time(patience_));
}

bool Keeper::is_hook_stuck() noexcept {
    const Lock lock(closings_mutex);
    if (age_of_hook(Clock::now()) < patience_ - patience_ / 8) return false;
    forced_in_ = hook_;
    forced_type_ = hook_type_;
    return true;
}

void Keeper::check_nothing_was_forced() const {
    const Lock lock(closings_mutex);
    if (forced_in_)
        fail(TN_TIMED_OUT,
             "the {} of {} ran for {}, and other work could wait no longer; a hook must not wait "
             "for its object's queue, or for an event",
             forced_in_, *forced_type_, describe_time(patience_));
}

} // namespace tenon::core
