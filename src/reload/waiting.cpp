#include "reload/waiting.hpp"

#include <algorithm>
#include <thread>

#include "dispatch/dispatcher.hpp"
#include "dispatch/object_queue.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/queue_scope.hpp"
#include "reload/landing.hpp"
#include "reload/obstacles.hpp"

namespace tenon::core {
namespace {

using namespace std::chrono_literals;
using Phase = Keeper::Phase;

bool has_hooks(const Layout& layout) noexcept {
    return layout.hooks.start_or_stop || layout.hooks.save || layout.hooks.restore;
}

} // namespace

// `is_in_the_way_` leaves out the thread that asked for the reload. A task on another thread may
// close the gates, and must not wait for the asking thread, which is itself waiting for that task.
Waiting::Waiting(tn_runtime& runtime, const Replacements& replacements,
                 const AffectedClasses& classes, const Options& options, Clock::time_point deadline,
                 Backlog backlog, tn_report& report)
    : runtime_(runtime), classes_(classes), options_(options), backlog_(std::move(backlog)),
      report_(report), deadline_(deadline), patience_(options.patience()),
      held_plugins_(replacements.plugins()),
      keeper_(std::make_shared<Keeper>(replacements, classes, patience_)),
      is_in_the_way_([this](const Thread& thread, tn_frame call, const tn_frame* address) {
          return &thread != caller_ && keeper_->is_in_the_way(thread, call, address);
      }),
      queues_(runtime,
              [&classes](const Object& home) {
                  return classes.is_moving(home.gate) ||
                         (Arena::of(home).kind == Arena::Kind::Tasks &&
                          classes.has_gate(home.gate));
              }),
      watch_([this] { return may_hold_this_thread(); }, report.disturbance) {
    std::ranges::copy(classes.heirs_plugins(), std::back_inserter(held_plugins_));
    for (tn_plugin* each : held_plugins_) each->holds.set_waiting(true);
}

Waiting::~Waiting() {
    for (tn_plugin* each : held_plugins_) each->holds.set_waiting(false);
}

void Waiting::run(const std::function<void()>& behind_gates,
                  const std::function<void()>& afterwards) {
    const forks::Allowed only_waiting;
    const auto attempt_here = [&] { return seems_ready() && attempt(behind_gates, afterwards); };
    for (;;) {
        Queue* const queue = queue_for_attempts();
        if (queue ? attempt_on(*queue, attempt_here) : attempt_here()) return;
        if (queue_for_attempts() != queue) continue;
        check_deadline(deadline_);
        run_main_queue_if_needed(Clock::now() + 10ms);
        std::this_thread::sleep_for(
            std::clamp<Clock::duration>((Clock::now() - began_) / 16, 100us, 500us));
        look();
    }
}

void Waiting::check_deadline(Clock::time_point deadline) {
    if (options_.is_cancelled && options_.is_cancelled()) fail(TN_WRONG_STATE, "it was cancelled");
    call_api(tn_interrupt_check);
    backlog_.check_progress(Clock::now() >= deadline);
    if (Clock::now() >= deadline) fail(TN_TIMED_OUT, "{}", describe_obstacles());
}

// Returns the queue whose task must close the gates and run the hooks, or null if this thread can
// do so itself. If an object needs the main queue, that overrides the caller's choice.
Queue* Waiting::queue_for_attempts() {
    if (queues_.needs_main_queue() && !main_queue_.get())
        main_queue_ = runtime_.get<Dispatcher>().existing_main_queue();
    Queue* queue = options_.queue;
    if (queues_.needs_main_queue())
        queue = runtime_.get<MainThread>().is_this_thread() ? nullptr : main_queue_.get();
    landing_ = queue;
    return queue;
}

// Runs `attempt_here` as a task of `queue`, and returns its result. The queue gets at least 100 ms
// to reach the task, even if the reload's timeout is zero.
bool Waiting::attempt_on(Queue& queue, const std::function<bool()>& attempt_here) {
    const Clock::time_point deadline = std::max(deadline_, Clock::now() + 100ms);
    // The task refreshes the list of running calls before it tries to close the gates. The list may
    // still hold the queue's previous task, which has now ended.
    const auto look_and_attempt = [&] { return look(), attempt_here(); };
    return run_as_task(queue, look_and_attempt, [&] {
        look();
        check_deadline(deadline);
    });
}

// If this is the main queue's thread, runs that queue until it has no more work for the objects
// being reloaded, or until the time `until`. No other thread can run that work.
void Waiting::run_main_queue_if_needed(Clock::time_point until) {
    // A backlog may lie in any queue. So this runs the main queue for it only if the attempt is a
    // task of that queue, since the program has then asked for the queue's tasks to run.
    const auto has_backlog = [this] {
        const Queue* const landing = landing_;
        return landing && landing->is_main() && backlog_.count().open > 0;
    };
    if (pending_work() == 0 && !has_backlog()) return;
    if (!runtime_.get<MainThread>().is_this_thread()) return;
    const ExternalRef<Queue> held = runtime_.get<Dispatcher>().existing_main_queue();
    auto* const main = static_cast<MainQueue*>(held.get());
    // If reload() was called from a task of the main queue, no later task may start before it ends.
    if (!main || (main != landing_ && QueueScope::find(*main))) return;
    // Report each task to the keeper as if it were a hook, so that callers are let through the
    // closed gates if the task is slow.
    static const std::string queue = "the main queue";
    for (bool goes_on = true; goes_on && (queues_.has_own_work(*main) || has_backlog());) {
        if (is_closing_thread()) keeper_->begin_hook("task", queue, nullptr);
        goes_on = main->run_next() && Clock::now() < until;
        keeper_->end_hook();
    }
}

// Updates what is known of the calls, holds and queued work that keep the reload waiting.
void Waiting::look() {
    const Clock::time_point now = Clock::now();
    const Clock::duration half = std::min<Clock::duration>(patience_ / 2, 2500ms);
    // Some calls and tasks go on until an object's stop hook ends them. Wait for those only for
    // half the timeout, and 2.5 s at most.
    relies_on_stop_hooks_ = now - began_ >= half;
    calls_ = watch_.look(is_in_the_way_);
    for (const CallWatch::Call& each : calls_)
        if (now - each.since >= half) keeper_->excuse(*each.thread, each.thread_id, each.frame);

    // Find the age of the oldest call or hold. A thread that ends a hold uses that age to decide
    // how long to pause before it takes another.
    longest_obstacle_ = calls_.empty() ? Clock::duration() : now - calls_.front().since;
    for (tn_plugin* each : held_plugins_)
        longest_obstacle_ = std::max(longest_obstacle_, each->holds.look());
    for (tn_plugin* each : held_plugins_) each->holds.set_longest_obstacle(longest_obstacle_);

    // If the last attempt to close the gates failed with queued work left, and that work has now
    // run, let the next attempt drain work for twice as long as it took.
    if (awaited_finished_ && (awaited_work() == 0 || finished_work() >= *awaited_finished_)) {
        awaited_finished_.reset();
        drain_time_ = 2 * (now - failed_at_) + slow_call;
    }
    // A failed attempt to close the gates may have left objects' queues suspended. Resume them all
    // if the reload is waiting for queued work. Otherwise keep each suspended for a while after it
    // becomes idle, so that the next attempt can find it idle.
    if (awaited_work() > 0)
        queues_.resume();
    else
        queues_.resume_rested(failed_at_, now);
}

// Returns true if closing the gates is worth an attempt.
bool Waiting::seems_ready() const noexcept {
    const bool has_work = awaited_work() > 0;
    // The queued work that was left when the last attempt failed must finish first.
    if (has_work && awaited_finished_) return false;
    // An attempt would probably fail if a call or hold has already lasted longer than the attempt
    // would wait, or if a suspended queue is still running a task. Also leave the gates open for
    // `slow_call` after a failed attempt.
    return longest_obstacle_ < (has_work ? drain_time_ : slow_call) && !queues_.find_busy() &&
           Clock::now() >= failed_at_ + slow_call;
}

// Returns true if the calling thread, which has just ended a slow call, may be paused to keep it
// from starting another. It may not if the reload needs it to release a hold, to run queued work,
// or to finish a task of a queue that the reload is waiting for.
bool Waiting::may_hold_this_thread() const noexcept {
    const Queue* const landing = landing_;
    if (Holds::has_this_thread_any()) return false;
    if (landing && landing->is_main() && runtime_.get<MainThread>().is_this_thread()) return false;
    for (const QueueScope* each = QueueScope::innermost(); each; each = each->outer)
        if (each->queue.is_suspended() || &each->queue == landing) return false;
    return awaited_work() == 0 || !(thread_pool::is_worker() || QueueScope::innermost());
}

// Makes one attempt to close the gates. If the running calls, holds and queued work end in time,
// this runs `behind_gates`, reopens the gates, runs `afterwards` and returns true. Otherwise it
// returns false with the gates open.
bool Waiting::attempt(const std::function<void()>& behind_gates,
                      const std::function<void()>& afterwards) {
    // This thread may be running queued tasks for another reload, whose gates are closed. Only one
    // set of gates can be closed at a time.
    if (is_closing_thread()) return false;
    // A thread must not replace code that it would return to.
    if (is_this_thread_inside([&](const tn_gate* gate) { return classes_.has_gate(gate); }))
        return false;
    const forks::Delay delay;
    std::exception_ptr failure;
    bool has_landed = false;
    {
        keeper_->note_closing_thread();
        keeper_->enter_phase(Phase::Emptying);
        ClosedGates gates(classes_.gates(), keeper_, deadline_, report_.disturbance);
        try {
            if (shut_everyone_out(gates))
                if (const HeldQueues::Holder holder(queues_); holder) {
                    has_landed = true;
                    report_.waited += Clock::now() - began_;
                    behind_gates();
                }
        } catch (...) {
            failure = std::current_exception();
        }
        set_doors(false);
    }
    if (has_landed) {
        watch_.end();
        queues_.resume();
        for (tn_plugin* each : held_plugins_) each->holds.set_waiting(false);
        afterwards();
    } else {
        after_failed_attempt();
    }
    if (failure) std::rethrow_exception(failure);
    return has_landed;
}

// Closes the gates, and waits briefly for holds, queued work and running calls to end. Returns
// false if any of them lasts too long.
bool Waiting::shut_everyone_out(ClosedGates& gates) {
    const Clock::time_point start = Clock::now();
    const auto briefly = [&](const std::function<bool()>& done) {
        return poll_until(std::min(Clock::now() + slow_call, deadline_), done);
    };
    // Holds end before the gates close, because their threads must be able to make calls.
    set_doors(true);
    if (!briefly([&] { return hold_count() == 0; })) return false;
    if (awaited_work() > 0 || !queues_.empty()) keeper_->enter_phase(Phase::Draining);
    gates.close();
    // Each round drains the queued work, suspends the objects' queues, and waits for running calls.
    for (int round = 0; round < 3; ++round) {
        if (awaited_work() > 0 && !drain_work(start)) return false;
        queues_.suspend();
        if (queues_.find_busy()) {
            keeper_->enter_phase(Phase::Draining);
            if (!briefly([&] { return !queues_.find_busy(); })) return false;
        }
        keeper_->enter_phase(Phase::Emptying);
        if (!briefly([&] { return is_vacant(); })) return false;
        // The calls that have just ended may have queued work or taken holds. Also, the objects'
        // queues can be listed only now that no call is running, and a newly found queue needs
        // another round to suspend it.
        if (awaited_work() == 0 && hold_count() == 0 && !find_more_queues()) return true;
    }
    return false;
}

// Lets the objects' queued work run behind the closed gates, and returns true if it all ends in
// time. It gives up early if nothing makes progress, as when a task is delayed or its queue is
// suspended.
bool Waiting::drain_work(Clock::time_point start) {
    queues_.resume();
    keeper_->enter_phase(Phase::Draining);
    std::size_t finished = finished_work();
    Clock::time_point moved_at = Clock::now();
    const Clock::time_point until = std::min(start + drain_time_, deadline_);
    poll_until(until, [&] {
        run_main_queue_if_needed(until);
        const Clock::time_point now = Clock::now();
        if (const std::size_t count = finished_work(); count != finished || !is_vacant())
            finished = count, moved_at = now;
        // Other tasks may lie between a backlog's emissions, so its queues get more time.
        const Clock::duration patience = backlog_.count().open > 0 ? 20ms : slow_call;
        return awaited_work() == 0 || now - moved_at > patience;
    });
    return awaited_work() == 0;
}

// Adds to `queues_` the queue of each moving object that has hooks in the old or the new code, so
// that its hooks never overlap its tasks. Returns true if any queue is new.
bool Waiting::find_more_queues() {
    bool has_found = false;
    for (const Class* each : classes_.moving()) {
        if (!AffectedClasses::has_objects(*each)) continue;
        if (!has_hooks(each->layout()) && !classes_.early_plan(*each).next_has_hooks) continue;
        for (const Object* object : each->pool.live_objects()) {
            const SideTable* const table = SideTable::find(*object);
            if (const OwnedValue queue = table ? object_queue(*table) : OwnedValue();
                Queue* const state = try_from<Queue>(queue.handle()))
                has_found |= queues_.add(*state);
        }
    }
    return has_found;
}

// Records that an attempt to close the gates has failed. If queued work is left, the next attempt
// is put off until as many items of work have finished as are pending now.
void Waiting::after_failed_attempt() {
    failed_at_ = Clock::now();
    queues_.resume_rested(failed_at_, failed_at_);
    drain_time_ = slow_call;
    if (const std::size_t left = awaited_work(); left > 0)
        awaited_finished_ = finished_work() + left;
}

// Stops or allows the taking of new holds on the plugins.
void Waiting::set_doors(bool are_closed) const noexcept {
    for (tn_plugin* each : held_plugins_) each->holds.set_door(are_closed);
}

bool Waiting::is_vacant() const noexcept {
    bool is_empty = true;
    visit_other_threads([&is_empty, this](const Thread& thread, const tn_stack& stack) {
        is_empty = is_empty && !find_call(thread, stack, is_in_the_way_);
    });
    return is_empty;
}

std::size_t Waiting::pending_work() const noexcept {
    std::size_t count = 0;
    for (const Arena* each : classes_.arenas_with_work())
        if (each->kind != Arena::Kind::Functions) count += each->pending_work.load();
    return count;
}

std::size_t Waiting::stray_functions() const noexcept {
    std::size_t count = 0;
    for (const Arena* each : classes_.arenas_with_work())
        if (each->kind == Arena::Kind::Functions) count += each->pending_work.load();
    return count;
}

// Counts the pending work that must end before the objects stop. Once `relies_on_stop_hooks_` is
// set, this leaves out tasks that keep submitting each other, if a stop hook might end them.
std::size_t Waiting::awaited_work() const noexcept {
    std::size_t count = backlog_.count().open;
    for (const Arena* each : classes_.arenas_with_work()) {
        // A stray function may last until a stop hook releases it.
        if (each->kind == Arena::Kind::Functions && keeper_->has_stop_hook(each)) continue;
        const bool can_be_ended = relies_on_stop_hooks_ && keeper_->has_stop_hook(each);
        const std::size_t repeating = can_be_ended ? each->repeating_work.load() : 0;
        const std::size_t pending = each->pending_work.load();
        count += pending - std::min(pending, repeating);
    }
    return count;
}

std::size_t Waiting::finished_work() const noexcept {
    std::size_t count = backlog_.count().ended;
    for (const Arena* each : classes_.arenas_with_work()) count += each->finished_work.load();
    return count;
}

std::size_t Waiting::hold_count() const noexcept {
    std::size_t count = 0;
    for (const tn_plugin* each : held_plugins_) count += each->holds.count();
    return count;
}

std::string Waiting::describe_obstacles() {
    const bool lacks_main = main_queue_.get() && !landing_;
    return describe(
        {.calls = watch_.look(is_in_the_way_),
         .classes = classes_,
         .plugins = held_plugins_,
         .busy_queue = lacks_main && !main_queue_->is_idle() && !QueueScope::find(*main_queue_)
                           ? main_queue_.get()
                           : queues_.find_busy(),
         .landing_queue = landing_});
}

} // namespace tenon::core
