#include "gate/call_watch.hpp"

#include <algorithm>
#include <utility>

namespace tenon::core {
namespace {

// Several reloads may be waiting at once, so the watches form a list.
constinit CallWatch* first_watch TENON_GUARDED_BY(closings_mutex) = nullptr;
constinit Condition holds_changed;

// A forked child has only one thread and no waiting reload, so it starts with no watches.
[[maybe_unused]] const bool forgets_watches =
    forks::in_child([]() TENON_UNCHECKED_LOCKING { first_watch = nullptr; });

} // namespace

CallWatch::CallWatch(std::function<bool()> may_hold, Disturbance& disturbance)
    : may_hold_(std::move(may_hold)), disturbance_(disturbance) {
    const Lock lock(closings_mutex);
    next_ = std::exchange(first_watch, this);
}

// If a call ends just before look() records it, the record applies to the thread's next call, which
// then seems older than it is. The error lasts only until that next call ends.
std::vector<CallWatch::Call> CallWatch::look(const FrameFilter& filter) {
    std::vector<Call> seen;
    const Clock::time_point now = Clock::now();
    const Lock lock(closings_mutex);
    visit_other_threads([&](Thread& thread, tn_stack& stack) {
        closings_mutex.assume_held();
        const tn_frame* const frame = find_call(thread, stack, filter);
        if (!frame) return;
        const auto known = std::ranges::find(calls_, frame, &Call::frame);
        seen.push_back({&thread, thread.id, frame, known != calls_.end() ? known->since : now});
        thread.watched = std::max(thread.watched.load(), frame, std::less<>());
        set_attention(stack, attention::watched);
    });
    std::ranges::sort(seen, {}, &Call::since);
    return calls_ = std::move(seen);
}

void CallWatch::end() noexcept {
    const Lock lock(closings_mutex);
    has_ended_ = true;
    for (CallWatch** link = &first_watch; *link; link = &(*link)->next_) {
        if (*link != this) continue;
        *link = next_;
        break;
    }
    holds_changed.notify_all();
    while (held_threads_ > 0) holds_changed.wait(closings_mutex);
}

void CallWatch::call_has_ended(const tn_frame* frame) noexcept {
    const Lock lock(closings_mutex);
    const Clock::time_point now = Clock::now();
    const tn_frame* still_watched = nullptr;
    CallWatch* holder = nullptr;
    Clock::duration time{};
    for (CallWatch* watch = first_watch; watch; watch = watch->next_) {
        std::vector<Call>& calls = watch->calls_;
        const auto own = std::ranges::find(calls, this_thread, &Call::thread);
        if (own == calls.end()) continue;
        if (own->frame < frame) {
            still_watched = std::max(still_watched, own->frame, std::less<>());
            continue;
        }
        const Clock::duration lasted = now - own->since;
        calls.erase(own);
        holder = watch;
        time = time_to_give_way(lasted, calls.empty() ? lasted : now - calls.front().since);
    }
    this_thread->watched = still_watched;
    if (!still_watched) clear_attention(attention::watched);
    if (time.count() > 0 && !is_closing_thread()) holder->hold_this_thread(time);
}

void CallWatch::hold_this_thread(Clock::duration time) noexcept {
    const Clock::time_point start = Clock::now();
    Clock::time_point now = start;
    ++held_threads_;
    for (; !has_ended_ && now < start + time && may_hold_(); now = Clock::now())
        holds_changed.wait(closings_mutex, std::min(start + time, now + slow_call / 2));
    disturbance_.longest_pause = std::max(disturbance_.longest_pause, now - start);
    if (--held_threads_ == 0 && has_ended_) holds_changed.notify_all();
}

} // namespace tenon::core
