#include "object/start_stop.hpp"

#include <list>
#include <map>

#include "function/error_handler.hpp"
#include "function/home.hpp"

namespace tenon::core {
namespace {

constinit Mutex start_stop_mutex;

// The objects of one class that have hooks, oldest first.
struct HookedObjects {
    std::list<SideTable*> objects TENON_GUARDED_BY(start_stop_mutex);
    bool is_paused TENON_GUARDED_BY(start_stop_mutex) = false;
};

// A class has an entry only while it has such objects or is paused.
struct HookedClasses {
    std::map<const Class*, HookedObjects> all TENON_GUARDED_BY(start_stop_mutex);
    std::size_t listings TENON_GUARDED_BY(start_stop_mutex) = 0; // It counts every object listed.
};

struct StartState final : Attachment {
    static constexpr AttachmentKey key = AttachmentKey::StartState;
    using Attachment::Attachment;

    // The object's first `started` levels, counting from the root, have been started.
    std::size_t started TENON_GUARDED_BY(start_stop_mutex) = 0;
    bool is_stopped_by_host TENON_GUARDED_BY(start_stop_mutex) = false;

    // A thread is running one of the object's hooks, and will then see what else is due.
    bool is_busy TENON_GUARDED_BY(start_stop_mutex) = false;

    // `list` is null unless the object is listed. Objects listed later have higher numbers.
    HookedObjects* list TENON_GUARDED_BY(start_stop_mutex) = nullptr;
    std::list<SideTable*>::iterator position TENON_GUARDED_BY(start_stop_mutex);
    std::size_t number TENON_GUARDED_BY(start_stop_mutex) = 0;
};

HookedObjects* find_list(const Class& of) noexcept TENON_REQUIRES(start_stop_mutex) {
    auto& all = immortal<HookedClasses>().all;
    const auto found = all.find(&of);
    return found != all.end() ? &found->second : nullptr;
}

void drop_list_if_unused(const Class& of) noexcept TENON_REQUIRES(start_stop_mutex) {
    if (const HookedObjects* list = find_list(of);
        list && list->objects.empty() && !list->is_paused)
        immortal<HookedClasses>().all.erase(&of);
}

void run_hook(Object& object, std::size_t level_index, bool is_start) {
    const Entry entry(object);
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

void enter_and_run_due_hooks(const OwnedValue& object) {
    const Entry entry(*object.handle());
    run_due_hooks(Object::from(object.handle()));
}

// Returns references to the listed objects. It leaves out those that are being destroyed, since
// they stop themselves.
std::vector<OwnedValue> living_objects(const HookedObjects& list) TENON_REQUIRES(start_stop_mutex) {
    std::vector<OwnedValue> living;
    living.reserve(list.objects.size());
    for (SideTable* each : list.objects)
        if (OwnedValue object = strong_reference(*each); object.handle())
            living.push_back(std::move(object));
    return living;
}

// Returns the class's list, or null if it has no listed objects.
HookedObjects* end_pause(const Class& of) noexcept TENON_REQUIRES(start_stop_mutex) {
    if (HookedObjects* const list = find_list(of)) list->is_paused = false;
    drop_list_if_unused(of);
    return find_list(of);
}

// Returns the next live object after `previous` in the class's list, or the first if `previous` is
// none. Objects whose number is above `last_number` do not count.
OwnedValue next_living(const Class& of, const OwnedValue& previous,
                       std::size_t last_number) noexcept {
    const Lock lock(start_stop_mutex);
    HookedObjects* const list = find_list(of);
    if (!list) return {};
    auto each = previous.handle()
                    ? std::next(find_attachment<StartState>(*previous.handle())->position)
                    : list->objects.begin();
    for (; each != list->objects.end() && (*each)->find<StartState>()->number <= last_number;
         ++each)
        if (OwnedValue found = strong_reference(**each); found.handle()) return found;
    return {};
}

} // namespace

void list_for_hooks(Object& object) {
    StartState& state = attachment<StartState>(object);
    std::list<SideTable*> node = {&state.table};
    HookedClasses& classes = immortal<HookedClasses>();
    const Lock lock(start_stop_mutex);
    if (state.list) return;
    state.list = &classes.all[&Class::of(object)];
    state.position = node.begin();
    state.list->objects.splice(state.list->objects.end(), node);
    state.number = ++classes.listings;
}

// Hooks run one level at a time, without the lock, so what is due may change in between.
void run_due_hooks(Object& object) {
    StartState& state = *find_attachment<StartState>(object);
    const std::size_t levels = Class::of(object).layout().storage.levels.size();
    const Lock lock(start_stop_mutex);
    while (!state.is_busy) {
        const bool is_start = !state.list->is_paused && !state.is_stopped_by_host;
        if (state.started == (is_start ? levels : 0)) return;
        const std::size_t index = is_start ? state.started : state.started - 1;
        state.is_busy = true;
        tn_error* error = nullptr;
        {
            const Unlock unlock(start_stop_mutex);
            guard(&error, [&] { run_hook(object, index, is_start); });
        }
        state.is_busy = false;
        // A hook that fails leaves its level as it was, unless it is a stop that the host asked
        // for.
        if (!error || (!is_start && state.is_stopped_by_host))
            state.started = is_start ? index + 1 : index;
        if (error) throw Failure(error);
    }
}

// The wish is recorded even for an object without hooks, because a reload may give it some.
void set_stopped_by_host(Object& object, bool is_stopped) {
    StartState& state = attachment<StartState>(object);
    {
        const Lock lock(start_stop_mutex);
        state.is_stopped_by_host = is_stopped;
        if (!state.list) return;
    }
    run_due_hooks(object);
}

void stop_for_good(const Entry& entry) noexcept {
    const Object& object = *static_cast<Object*>(entry.frame().object);
    StartState* const state = find_attachment<StartState>(object);
    if (!state) return;
    {
        const Lock lock(start_stop_mutex);
        if (state->list) std::exchange(state->list, nullptr)->objects.erase(state->position);
        drop_list_if_unused(Class::of(object));
    }
    stop_state(entry, layout_of(entry), object.state, take_started_levels(object));
}

std::size_t take_started_levels(const Object& object) noexcept {
    StartState* const state = find_attachment<StartState>(object);
    if (!state) return 0;
    const Lock lock(start_stop_mutex);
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

void pause_class(const Class& of) {
    std::vector<OwnedValue> living;
    {
        const Lock lock(start_stop_mutex);
        HookedObjects& list = immortal<HookedClasses>().all[&of];
        list.is_paused = true;
        living = living_objects(list);
    }
    for (; !living.empty(); living.pop_back()) enter_and_run_due_hooks(living.back());
}

void resume_class(const Class& of) {
    std::vector<OwnedValue> living;
    {
        const Lock lock(start_stop_mutex);
        if (const HookedObjects* const list = end_pause(of)) living = living_objects(*list);
    }
    for (const OwnedValue& each : living) enter_and_run_due_hooks(each);
}

// This must not allocate, since the reload may have failed for want of memory. It leaves an object
// that is created meanwhile to its creator, who must either see it started or get the error.
void resume_class_regardless(const Class& of) noexcept {
    std::size_t last = 0;
    {
        const Lock lock(start_stop_mutex);
        end_pause(of);
        last = immortal<HookedClasses>().listings;
    }
    for (OwnedValue each = next_living(of, {}, last); each.handle();
         each = next_living(of, each, last))
        run_unattended(
            of.runtime, [] { return "after a reload"; }, [&] { enter_and_run_due_hooks(each); });
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_start(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& started = live_instance(object);
        const Entry entry(started);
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
        set_stopped_by_host(stopped, true);
    });
}
