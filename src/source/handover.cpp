// Implements Source::Handover, which keeps events from being lost while a reload's hooks end
// sources and make new ones.
#include <algorithm>

#include "source/source.hpp"

namespace tenon::core {
namespace {

constinit thread_local Source::Handover* running_handover = nullptr;

} // namespace

Source::Handover::Handover() noexcept { running_handover = this; }

Source::Handover::~Handover() { // NOLINT(*-exception-escape): the manager thread already runs.
    running_handover = nullptr;
    for (const Ended& each : ended_) {
        Source& source = *each.source;
        source.end_watch();
        if (source.kind_ != TN_SOURCE_SIGNAL) continue;
        const ManagerLock manager_lock;
        const ObjectLock locked(source.lock);
        if (source.pending_ != 0) raise_unless_watched(static_cast<int>(source.subject_));
    }
}

// If a reload is running on this thread, lets the source `ended` go on collecting events for the
// source that will replace it, and returns true. Read and write sources are not kept, because a
// descriptor stays ready anyway. Nor are delayed calls (`keeps_itself_`), or timers whose handler
// is not a method, since timers are matched by their methods.
bool Source::Handover::keep(Source& ended, const Handler* handler) noexcept {
    const tn_quark method = handler ? handler->method() : 0;
    if (!running_handover || ended.keeps_itself_ || ended.kind_ == TN_SOURCE_READ ||
        ended.kind_ == TN_SOURCE_WRITE || (ended.kind_ == TN_SOURCE_TIMER && method == 0))
        return false;
    return guard(nullptr,
                 [&] { running_handover->ended_.push_back({SharedPtr(&ended), method}); }) == TN_OK;
}

// During a reload, lets the new source `made` take over the events or the timer phase of the source
// that it replaces. This is called when a source is made, and again when it is given a method. The
// method is needed to match a timer, or a source that the old state has not ended.
void Source::Handover::succeed(Source& made, const Handler* method) noexcept { // NOLINT(*-escape)
    if (!running_handover || made.keeps_itself_) return;
    const auto is_like = [&](const Source& other) {
        return other.kind_ == made.kind_ && other.subject_ == made.subject_ && !other.keeps_itself_;
    };
    const bool is_timer = made.kind_ == TN_SOURCE_TIMER;
    std::list<Ended>& ended = running_handover->ended_;
    // If several ended sources match `made`, take the oldest, so that old and new sources pair up
    // in the order in which they were made.
    auto found = ended.end();
    for (auto each = ended.begin(); each != ended.end(); ++each)
        if (each->source->maker_ == made.maker_ && is_like(*each->source) &&
            is_timer == (method != nullptr) && (!method || each->method == method->method()) &&
            (found == ended.end() || each->source->number_ < found->source->number_))
            found = each;

    SharedPtr<Source> earlier;
    if (found != ended.end()) {
        earlier = std::move(found->source);
        ended.erase(found);
    } else if (method && method->origin().method != 0) {
        MethodSources& sources = *method->target()->find<MethodSources>();
        const Lock listing(sources.mutex);
        for (const MethodSources::Caller& each : sources.all)
            if (each.origin.method != 0 && each.method == method->method() && !earlier &&
                is_like(*each.source))
                earlier = SharedPtr(each.source);
    }
    if (!earlier) return;
    if (made.takes_data() && !made.has_retry_ && !earlier->has_retry_) {
        // No lock is needed: data sources without a retry timer never involve the manager thread.
        manager_access.assume_held();
        made.take_over_from(*earlier);
    } else {
        const ManagerLock manager_lock;
        made.take_over_from(*earlier);
    }
    if (earlier->is_cancelled_) earlier->end_watch();
}

// Copies from `earlier`, the source that this source replaces, the phase of a timer or else the
// undelivered data. `earlier` has also seen every event that this source has collected so far, so
// the larger value is kept, not the sum.
void Source::take_over_from(Source& earlier) noexcept {
    if (kind_ == TN_SOURCE_TIMER) {
        if (watch_ && earlier.watch_) watch_->keep_phase_of(*earlier.watch_);
        return;
    }
    std::uint64_t collected = 0;
    {
        const ObjectLock locked(earlier.lock);
        collected = earlier.pending_;
    }
    ObjectLock locked(lock);
    pending_ = std::max(pending_, collected);
    wake(locked);
}

bool Source::Handover::repeats_delayed_call(const Handler& method, std::int64_t delay_ns) {
    const Handler::Origin& origin = method.origin();
    if (!HomeScope::of_innermost_frame() ||
        origin.run != HomeScope::of_innermost_frame()->run_number() || origin.run == 0)
        return false;
    const auto is_earlier = [&](const MethodSources::Caller& each) {
        // Two kinds of delayed call do not make `method` a repeat. One is a call of the chain that
        // this thread is running now. The other, unless a start hook is asking, is a call that this
        // reload has scheduled, since a new state's constructor and restore hook may each ask for
        // one.
        const bool is_running =
            Handler::running() && Handler::running()->origin().run == each.origin.run;
        const bool is_for_new_state = !origin.is_start && running_handover &&
                                      std::ranges::count(running_handover->delayed_calls_,
                                                         each.source, &SharedPtr<Source>::get) > 0;
        return each.source->keeps_itself_ && each.origin.method == origin.method &&
               each.origin.is_start == origin.is_start && each.origin.run != origin.run &&
               !is_running && !is_for_new_state;
    };
    SharedPtr<Source> due;
    {
        auto& sources = method.target()->get<MethodSources>();
        const Lock listing(sources.mutex);
        const auto found = std::ranges::find_if(sources.all, is_earlier);
        if (found == sources.all.end()) return false;
        if (found->method == origin.method) due = SharedPtr(found->source);
    }
    if (const ManagerLock manager_lock; due && due->watch_)
        due->watch_->hasten(deadline_after(delay_ns));
    return true;
}

void Source::Handover::note_delayed_call(Source& source) {
    if (running_handover) running_handover->delayed_calls_.emplace_back(&source);
}

std::map<const Object*, std::vector<Source::Phase>> Source::Handover::ended_phases() const {
    std::vector<Ended> sorted(ended_.begin(), ended_.end());
    std::ranges::sort(sorted, {}, [](const Ended& each) { return each.source->number_; });
    std::map<const Object*, std::vector<Phase>> phases;
    for (const Ended& each : sorted)
        if (const std::optional<Watch::Schedule> schedule = each.source->times())
            phases[each.source->maker_].push_back({each.method, each.source->subject_, *schedule});
    return phases;
}

// Returns each timer that phases_of() describes, with its method.
std::vector<std::pair<SharedPtr<Source>, tn_quark>> Source::hooks_timers_of(const Object& object) {
    std::vector<std::pair<SharedPtr<Source>, tn_quark>> timers;
    MethodSources* const sources = core::find_attachment<MethodSources>(object);
    if (!sources) return timers;
    const Lock listing(sources->mutex);
    timers.reserve(sources->all.size());
    for (const MethodSources::Caller& each : sources->all)
        if (each.origin.method != 0 && each.source->kind_ == TN_SOURCE_TIMER &&
            !each.source->keeps_itself_)
            timers.emplace_back(SharedPtr(each.source), each.method);
    return timers;
}

std::vector<Source::Phase> Source::phases_of(const Object& object) {
    std::vector<Phase> phases;
    for (const auto& [timer, method] : hooks_timers_of(object))
        if (const std::optional<Watch::Schedule> schedule = timer->times())
            phases.push_back({method, timer->subject_, *schedule});
    return phases;
}

void Source::keep_phases(const Object& object, std::vector<Phase> phases,
                         const std::set<const tn_object*>& carried) {
    for (const auto& entry : hooks_timers_of(object)) {
        Source& timer = *entry.first;
        const std::optional<Watch::Schedule> own = timer.times();
        if (!own || carried.contains(&timer.header())) continue;
        const auto found = std::ranges::find_if(phases, [&](const Phase& each) {
            return each.method == entry.second && each.subject == timer.subject_ &&
                   each.schedule.second == own->second;
        });
        if (found == phases.end()) continue;
        const auto [next, interval] = found->schedule;
        phases.erase(found);
        const ManagerLock manager_lock;
        if (!timer.watch_) continue;
        // A delay cannot name an exact time or one in the past, so hasten() corrects it.
        const std::chrono::nanoseconds delay = std::max<Clock::duration>(next - Clock::now(), {});
        timer.watch_->set_times(next == never ? TN_FOREVER : delay.count(),
                                std::chrono::nanoseconds(interval).count());
        timer.watch_->hasten(next);
    }
}

void Source::Handover::reject_trial() noexcept {
    for (const SharedPtr<Source>& each : delayed_calls_) each->cancel();
    delayed_calls_.clear();
}

} // namespace tenon::core
