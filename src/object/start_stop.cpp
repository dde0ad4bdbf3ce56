#include "object/start_stop.hpp"

#include "function/error_handler.hpp"
#include "function/home.hpp"
#include "function/proxy.hpp"

namespace tenon::core {
namespace {

constinit std::atomic<std::uint64_t> objects_with_hooks = 0;

struct StartState final : Attachment {
    static constexpr AttachmentKey key = AttachmentKey::StartState;
    using Attachment::Attachment;

    const std::uint64_t number = objects_with_hooks.fetch_add(1, std::memory_order_relaxed);

    Mutex mutex;
    Condition hook_ended;

    // How many of the object's levels have been started. There is one level for each ancestor of
    // the object's type, from the root down, and one for the type itself.
    std::size_t started TENON_GUARDED_BY(mutex) = 0;
    bool is_stopped_by_host TENON_GUARDED_BY(mutex) = false;
    bool is_paused TENON_GUARDED_BY(mutex) = false;

    // The thread that is running one of the object's start or stop hooks, or null. That thread also
    // runs any hooks that become due meanwhile.
    const Thread* busy TENON_GUARDED_BY(mutex) = nullptr;
};

void run_hook(Object& object, std::size_t level_index, bool is_start) {
    const Entry entry(push_frame(object.gate, &object));
    const Level& level = layout_of(entry).storage.levels[level_index];
    const StateHook hook = is_start ? level.definition->start : level.definition->stop;
    if (!hook) return;
    {
        std::optional<HomeScope> starting;
        if (is_start)
            starting.emplace(entry.frame(), Home{&object, object.state},
                             HomeScope::Purpose::Starting);
        hook(level.data(object.state));
    }
    explain(
        [&] {
            return fmt::format("cannot {} a {}", is_start ? "start" : "stop",
                               Class::of(object).name);
        },
        [&] { entry.check(); });
}

// Runs start or stop hooks until the object is started or stopped, as the flags in `state` ask. The
// mutex is released while each hook runs, so the flags are read again after each.
void run_due_hooks_locked(Object& object, StartState& state) TENON_REQUIRES(state.mutex) {
    const Layout& layout = Class::of(object).layout();
    const std::size_t levels = layout.hooks.start_or_stop ? layout.storage.levels.size() : 0;
    while (!state.busy) {
        const bool is_start = !state.is_paused && !state.is_stopped_by_host;
        const bool is_done = levels == 0 || state.started == (is_start ? levels : 0);
        state.table.is_dormant = !(is_start && is_done);
        if (is_done) return;
        const std::size_t index = is_start ? state.started : state.started - 1;
        state.busy = this_thread;
        tn_error* error = nullptr;
        {
            const Unlock unlock(state.mutex);
            guard(&error, [&] { run_hook(object, index, is_start); });
        }
        state.busy = nullptr;
        state.hook_ended.notify_all();
        // Count the level as started or stopped only if its hook succeeded. The exception is a stop
        // that the host asked for, which counts even if the hook failed.
        if (!error || (!is_start && state.is_stopped_by_host))
            state.started = is_start ? index + 1 : index;
        if (error) throw Failure(error);
    }
}

} // namespace

void expect_hooks(Object& object) {
    SideTable& table = attachment<StartState>(object).table;
    table.has_hooks = true;
    table.is_dormant = true;
    take_started_levels(object);
}

std::uint64_t creation_number(const Object& object) noexcept {
    const StartState* const state = find_attachment<StartState>(object);
    return state ? state->number : 0;
}

void run_due_hooks(Object& object) {
    StartState& state = *find_attachment<StartState>(object);
    const Lock lock(state.mutex);
    run_due_hooks_locked(object, state);
}

// `is_stopped` is recorded even for an object without hooks, because a reload may give it some.
void set_stopped_by_host(Object& object, bool is_stopped) {
    StartState& state = attachment<StartState>(object);
    {
        const Lock lock(state.mutex);
        state.is_stopped_by_host = is_stopped;
    }
    run_due_hooks(object);
}

bool is_stopped_by_host(const Object& object) noexcept {
    StartState* const state = find_attachment<StartState>(object);
    if (!state) return false;
    const Lock lock(state->mutex);
    return state->is_stopped_by_host;
}

void pause_object(const Object& object) noexcept {
    StartState& state = *find_attachment<StartState>(object);
    const Lock lock(state.mutex);
    state.is_paused = true;
}

bool is_paused_for_others(const Object& object) noexcept {
    StartState* const state = find_attachment<StartState>(object);
    if (!state || !object.is_live()) return false;
    const Lock lock(state->mutex);
    if (state->busy) return state->busy != this_thread;
    return state->is_paused && !state->is_stopped_by_host;
}

bool awaits_resumption(const Object& object) noexcept {
    StartState* const state = find_attachment<StartState>(object);
    if (!state || !object.is_live()) return false;
    const Lock lock(state->mutex);
    return state->is_paused && !state->is_stopped_by_host && !state->busy;
}

// The mutex stays locked from clearing `is_paused` until `busy` is set for the first start hook.
// Otherwise another thread could find both clear, and conclude that the object had started.
void resume_object(Object& object, Clock::time_point deadline, IfStartFails otherwise) {
    StartState& state = *find_attachment<StartState>(object);
    const Lock lock(state.mutex);
    while (state.busy)
        if (!state.hook_ended.wait(state.mutex, deadline))
            fail(TN_TIMED_OUT, "another thread is still in a hook of the {}",
                 Class::of(object).name);
    state.is_paused = false;
    try {
        run_due_hooks_locked(object, state);
    } catch (...) {
        state.is_paused = otherwise == IfStartFails::StayPaused;
        throw;
    }
}

void stop_for_good(const Entry& entry) noexcept {
    const Object& object = *static_cast<Object*>(entry.frame().object);
    stop_state(entry, layout_of(entry), object.state, take_started_levels(object));
    // Event sources delay their calls to a dormant object. Clear the flag, so that they find out
    // that the object has gone instead of waiting for ever.
    SideTable::find(object)->is_dormant = false;
}

std::size_t take_started_levels(const Object& object) noexcept {
    StartState* const state = find_attachment<StartState>(object);
    if (!state) return 0;
    const Lock lock(state->mutex);
    return std::exchange(state->started, 0);
}

void stop_state(const Entry& entry, const Layout& layout, void* state,
                std::size_t started) noexcept {
    while (started-- > 0) {
        const Level& level = layout.storage.levels[started];
        if (level.definition->stop) level.definition->stop(level.data(state));
        report_raised(entry);
    }
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_start(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& started = live_instance(object);
        const Entry entry(started);
        if (is_proxy(started)) return void(ask(started, Operation::Start));
        try {
            set_stopped_by_host(started, false);
        } catch (...) {
            run_unattended(
                Class::of(started).runtime, [] { return "after a failed start"; },
                [&] { set_stopped_by_host(started, true); });
            throw;
        }
    });
}

tn_status tn_object_stop(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& stopped = live_instance(object);
        const Entry entry(stopped);
        if (!is_proxy(stopped)) return set_stopped_by_host(stopped, true);
        // An isolated plugin's object whose process has died has nothing left to stop.
        if (const auto channel = channel_of(stopped);
            !Class::of(stopped).type.is_listed || (channel && channel->is_open()))
            ask(stopped, Operation::Stop);
    });
}
