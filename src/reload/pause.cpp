#include "reload/pause.hpp"

#include <algorithm>
#include <ranges>

#include "dispatch/object_queue.hpp"
#include "function/error_handler.hpp"
#include "object/start_stop.hpp"
#include "reload/refusals.hpp"

namespace tenon::core {
namespace {

using Phase = Keeper::Phase;

constexpr std::chrono::milliseconds watchdog_interval(2);

Object& object_of(const OwnedValue& reference) noexcept {
    return *static_cast<Object*>(reference.handle());
}

} // namespace

void Pause::Watchdog::expire() noexcept {
    const bool is_stuck = waiting.keeper().is_hook_stuck();
    waiting.queues().release_waiters(waiting.keeper().joined_thread(), is_stuck);
    if (is_stuck) waiting.queues().resume();
    schedule(Clock::now() + watchdog_interval);
}

Pause::HookScope::HookScope(Pause& pause, const char* hook, const std::string& type,
                            const Object* object) noexcept
    : pause_(pause) {
    pause.keeper_.begin_hook(hook, type, object);
}

Pause::HookScope::~HookScope() { pause_.has_admitted_ |= pause_.keeper_.end_hook(); }

Pause::Pause(const AffectedClasses& classes, Waiting& waiting)
    : classes_(classes), waiting_(waiting), keeper_(waiting.keeper()) {
    // The watchdog only matters if the reload has suspended queues. It would also start the manager
    // thread, and a single-threaded program could then no longer use queues in a forked child.
    if (!waiting.queues().holds_any() || scheduler::is_only_thread()) return;
    watchdog_.emplace(waiting);
    const ManagerLock manager_lock;
    watchdog_->schedule(Clock::now() + watchdog_interval);
}

Pause::~Pause() { // NOLINT(*-exception-escape): the manager thread is already running.
    if (!watchdog_) return;
    const ManagerLock manager_lock;
    watchdog_->unschedule();
}

template <class Code> void Pause::run_on(Object& object, const char* hook, Code code) {
    const OwnedValue queue = object_queue(*SideTable::find(object));
    const Entry entry(push_frame_regardless(object.gate, &object));
    const HookScope scope(*this, hook, Class::of(object).type.name, &object);
    HeldQueues::run_as_item_of(try_from<Queue>(queue.handle()), [&] { code(entry); });
}

// Adds the moving objects that have start or stop hooks to `objects_`. Returns true if any is new.
bool Pause::find_objects() {
    const auto number = [](const OwnedValue& each) { return creation_number(object_of(each)); };
    std::vector<OwnedValue> found;
    for (const Class* each : classes_.moving()) {
        if (!each->peek() || !each->layout().hooks.start_or_stop) continue;
        for (Object* object : each->pool.live_objects())
            if (!std::ranges::binary_search(objects_, creation_number(*object), {}, number))
                found.push_back(OwnedValue::share(TN_KIND_OBJECT, object));
    }
    objects_.reserve(objects_.size() + found.size());
    std::ranges::move(found, std::back_inserter(objects_));
    if (!found.empty()) std::ranges::sort(objects_, {}, number);
    return !found.empty();
}

bool Pause::wait_for_admitted_calls() noexcept {
    has_admitted_ |= keeper_.end_hook();
    return !std::exchange(has_admitted_, false) ||
           poll_until(Clock::now() + waiting_.patience(), [this] { return waiting_.is_vacant(); });
}

void Pause::time_out() {
    fail(TN_TIMED_OUT, "after the stop hooks, {}", waiting_.describe_obstacles());
}

void Pause::stop(Object& object) {
    wait_until_vacant();
    pause_object(object);
    run_on(object, "stop hook", [&](const Entry&) { run_due_hooks(object); });
}

// Destroys the objects that only `objects_` keeps alive. A stop hook may have dropped an object
// that its start hook created, and restarting it would clash with the object that the new start
// hook creates.
void Pause::destroy_dropped_objects() {
    for (bool has_destroyed = true; std::exchange(has_destroyed, false);) {
        for (OwnedValue& each : objects_) {
            if (!each.handle() || object_of(each).references.load() != 1 || keeper_.has_restarted())
                continue;
            run_hook("destructor", Class::of(object_of(each)).type.name, [&] { each = {}; });
            has_destroyed = true;
        }
    }
    std::erase_if(objects_, [](const OwnedValue& each) { return !each.handle(); });
}

// Waits for the stopped objects' remaining work and calls, and returns false if time runs out. This
// thread runs the work on the queues that the reload has suspended, since no other can.
bool Pause::finish_own_work() noexcept {
    bool is_done = true;
    if (waiting_.pending_work() > 0) {
        static const std::string objects = "its objects";
        keeper_.enter_phase(Phase::Finishing);
        is_done = poll_until(Clock::now() + waiting_.patience(), [this] {
            run_hook("queued work", objects, [this] { waiting_.queues().run_own_work(); });
            return waiting_.pending_work() == 0;
        });
        keeper_.enter_phase(Phase::Stopping);
    }
    return wait_for_admitted_calls() && is_done;
}

// Hooks can restart stopped objects or create new ones, so stopping repeats. This fails once the
// repeats have lasted for the reload's timeout. Pass `never` at first, and this sets `deadline`.
void Pause::check_settling_time(Clock::time_point& deadline) const {
    deadline = std::min(deadline, Clock::now() + waiting_.patience());
    if (Clock::now() > deadline)
        fail(TN_TIMED_OUT, "the stop hooks, or threads that they wait for, keep calling or "
                           "creating the plugin's objects");
}

void Pause::stop_objects() {
    Clock::time_point deadline = never;
    find_objects();
    for (;;) {
        keeper_.take_restarted();
        keeper_.enter_phase(Phase::Stopping);
        for (const OwnedValue& each : objects_ | std::views::reverse) stop(object_of(each));
        if (!finish_own_work()) time_out();
        keeper_.check_nothing_was_forced();
        if (!keeper_.has_restarted() && has_settled()) break;
        check_settling_time(deadline);
    }
    keeper_.enter_phase(Phase::Moving);
}

// Call this once all of `objects_` are stopped. Returns false if the stop hooks must run again,
// because an object has been created or restarted, or work is still pending.
bool Pause::has_settled() {
    if (objects_.empty()) return !find_objects();
    // Fail now if a function that an object made is still alive. It may be the body of a thread
    // that the stop hook has not ended, and the wait below would only time out on that thread.
    for (const OwnedValue& each : objects_) check_no_closures(object_of(each));
    destroy_dropped_objects();
    keeper_.excuse_nobody();
    has_admitted_ = true;
    wait_until_vacant();
    keeper_.excuse_own_threads();
    return !find_objects() && !keeper_.has_restarted() && waiting_.pending_work() == 0;
}

// Unlike stop_objects(), this neither waits for the objects' tasks nor fails if functions that they
// made are alive. The new states may have made tasks and functions by now, which cannot run until
// the reload succeeds or fails.
void Pause::stop_restarted_objects() {
    keeper_.check_nothing_was_forced();
    for (Clock::time_point deadline = never; keeper_.has_restarted();) {
        check_settling_time(deadline);
        std::vector<Object*> restarted = keeper_.take_restarted();
        std::ranges::sort(restarted, std::greater<>(),
                          [](const Object* each) { return creation_number(*each); });
        keeper_.enter_phase(Phase::Stopping);
        for (Object* each : restarted) stop(*each);
        keeper_.enter_phase(Phase::Moving);
        wait_until_vacant();
    }
}

// A stray function that computes a future's result is released once it has run, so this waits
// briefly for stray functions to be released before it fails.
void Pause::check_no_stray_functions() {
    if (waiting_.stray_functions() == 0) return;
    keeper_.enter_phase(Phase::Finishing);
    poll_until(Clock::now() + std::chrono::milliseconds(100),
               [this] { return waiting_.stray_functions() == 0; });
    keeper_.enter_phase(Phase::Stopping);
    if (waiting_.stray_functions() > 0)
        fail(TN_WRONG_STATE,
             "a function that a thread of the plugin's own has made is still alive, and may "
             "point at an object's old state; release it first, or in a stop hook");
    stop_objects();
}

void Pause::wait_until_vacant() {
    if (!wait_for_admitted_calls()) time_out();
}

// The new code may have start or stop hooks where the old code had none. Such objects are not in
// `objects_` yet.
void Pause::expect_new_hooks() {
    for (const Class* each : classes_.moving())
        if (each->peek() && each->layout().hooks.start_or_stop)
            for (Object* object : each->pool.live_objects()) expect_hooks(*object);
    find_objects();
    for (const OwnedValue& each : objects_) pause_object(object_of(each));
}

void Pause::resume(Object& object) const {
    resume_object(object, Clock::now() + waiting_.patience(), IfStartFails::EndPause);
}

void Pause::start_objects() {
    keeper_.excuse_own_threads();
    keeper_.enter_phase(Phase::Starting);
    for (const OwnedValue& each : objects_)
        run_on(object_of(each), "start hook", [&](const Entry&) { resume(object_of(each)); });
    keeper_.check_nothing_was_forced();
}

// This ignores timeouts, because a failed reload must be undone even if some thread's call on a new
// state never returns.
void Pause::stop_new_states() noexcept { // NOLINT(*-exception-escape): these hooks do not throw.
    for (int round = 0; round < 8; ++round) {
        keeper_.take_restarted();
        keeper_.enter_phase(Phase::Stopping);
        for (const OwnedValue& each : objects_ | std::views::reverse) {
            wait_for_admitted_calls();
            Object& object = object_of(each);
            pause_object(object);
            run_on(object, "stop hook", [&](const Entry& entry) {
                stop_state(entry, layout_of(entry), object.state, take_started_levels(object));
            });
        }
        finish_own_work();
        keeper_.excuse_nobody();
        has_admitted_ = true;
        wait_for_admitted_calls();
        if (!keeper_.has_restarted()) break;
        keeper_.excuse_own_threads();
    }
    keeper_.enter_phase(Phase::Moving);
}

void Pause::restart_old_states() noexcept { // NOLINT(*-exception-escape): errors are reported.
    keeper_.excuse_own_threads();
    keeper_.enter_phase(Phase::Starting);
    for (const OwnedValue& each : objects_)
        run_on(object_of(each), "start hook", [&](const Entry&) {
            run_unattended(
                Class::of(object_of(each)).runtime, [] { return "after a reload"; },
                [&] { resume(object_of(each)); });
        });
}

} // namespace tenon::core
