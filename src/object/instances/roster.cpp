#include "object/instances/roster.hpp"

#include "object/instances/extras.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"

namespace tenon::core {
namespace {

void run_level(Object& object, std::size_t index, bool is_start) {
    const Entry entry(object);
    const Level& level = layout_of(entry).storage.levels[index];
    const StateHook hook = is_start ? level.definition->start : level.definition->stop;
    if (!hook) return;
    const tn_frame* const outer =
        std::exchange(this_thread->starting, is_start ? &entry.frame() : nullptr);
    hook(level.data(object.state));
    this_thread->starting = outer;
    explain(
        [&] {
            return fmt::format("cannot {} a {}", is_start ? "start" : "stop",
                               Class::of(object).name);
        },
        [&] { entry.check(); });
}

void enter_and_settle(Roster& roster, const OwnedValue& member) {
    const Entry entry(*member.handle());
    roster.settle(Object::from(member.handle()));
}

} // namespace

void stop_state(const Entry& entry, const Layout& layout, void* state,
                std::size_t started) noexcept {
    while (started-- > 0) {
        const Level& level = layout.storage.levels[started];
        if (level.definition->stop) level.definition->stop(level.data(state));
        entry.report();
    }
}

void Roster::enrol(Object& object) {
    Extras& extras = Extras::of(object);
    const std::lock_guard lock(mutex_);
    if (extras.activity.position) return;
    extras.activity.position = members_.insert(members_.end(), &extras);
    extras.activity.number = ++enrolled_;
}

// A hook that fails leaves its level as it was, unless the host has asked for the stop.
void Roster::settle(Object& object) {
    Activity& activity = object.find_extras()->activity;
    const std::size_t levels = Class::of(object).layout().storage.levels.size();
    std::unique_lock lock(mutex_);
    while (!activity.is_busy) {
        const bool is_start = !is_paused_ && !activity.is_held;
        if (activity.started == (is_start ? levels : 0)) return;
        const std::size_t index = is_start ? activity.started : activity.started - 1;
        activity.is_busy = true;
        lock.unlock();
        tn_error* error = nullptr;
        guard(&error, [&] { run_level(object, index, is_start); });
        lock.lock();
        activity.is_busy = false;
        if (!error || (!is_start && activity.is_held))
            activity.started = is_start ? index + 1 : index;
        if (error) throw Failure(error);
    }
}

// A class without hooks may get them in a reload.
void Roster::set_held(Object& object, bool is_held) {
    Activity& activity = Extras::of(object).activity;
    {
        const std::lock_guard lock(mutex_);
        activity.is_held = is_held;
        if (!activity.position) return;
    }
    settle(object);
}

std::size_t Roster::strike_off(Extras& extras) noexcept {
    if (!extras.activity.position) return 0;
    const std::lock_guard lock(mutex_);
    members_.erase(
        *std::exchange(extras.activity.position, std::nullopt)); // NOLINT(*-optional-access)
    return std::exchange(extras.activity.started, 0);
}

// An object that is going stops itself.
std::vector<OwnedValue> Roster::set_paused(bool is_paused) {
    std::vector<OwnedValue> living;
    const std::lock_guard lock(mutex_);
    is_paused_ = is_paused;
    living.reserve(members_.size());
    for (Extras* each : members_)
        if (OwnedValue object = each->lock(); object.handle()) living.push_back(std::move(object));
    return living;
}

void Roster::pause() {
    for (auto living = set_paused(true); !living.empty(); living.pop_back())
        enter_and_settle(*this, living.back());
}

void Roster::resume() {
    for (const OwnedValue& each : set_paused(false)) enter_and_settle(*this, each);
}

// After none comes the first.
OwnedValue Roster::living_after(const OwnedValue& member, std::size_t last_number) noexcept {
    const std::lock_guard lock(mutex_);
    const auto* const object = static_cast<const Object*>(member.handle());
    const auto position = object ? object->find_extras()->activity.position : std::nullopt;
    for (auto each = position ? std::next(*position) : members_.begin();
         each != members_.end() && (*each)->activity.number <= last_number; ++each)
        if (OwnedValue found = (*each)->lock(); found.handle()) return found;
    return {};
}

// It makes no list, since the reload may have failed for want of memory. An object that is made
// meanwhile is left to its creator, who must see it started or get the error.
void Roster::resume_anyway() noexcept {
    std::unique_lock lock(mutex_);
    is_paused_ = false;
    const std::size_t last = enrolled_;
    lock.unlock();
    for (OwnedValue each = living_after({}, last); each.handle(); each = living_after(each, last))
        run_unattended(
            Class::of(*each.handle()).runtime, [] { return "after a reload"; },
            [&] { enter_and_settle(*this, each); });
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_start(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& whole = Object::whole(object);
        const Entry entry(whole);
        Roster& roster = Class::of(whole).roster;
        try {
            roster.set_held(whole, false);
        } catch (...) {
            run_unattended(
                Class::of(whole).runtime, [] { return "after a failed start"; },
                [&] { roster.set_held(whole, true); });
            throw;
        }
    });
}

tn_status tn_object_stop(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& whole = Object::whole(object);
        const Entry entry(whole);
        Class::of(whole).roster.set_held(whole, true);
    });
}
