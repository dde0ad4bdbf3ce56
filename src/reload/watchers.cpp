#include "reload/watchers.hpp"

#include <algorithm>

#include "dispatch/dispatcher.hpp"
#include "dispatch/post.hpp"
#include "function/error_handler.hpp"
#include "function/function.hpp"
#include "reload/landing.hpp"
#include "reload/reload.hpp"
#include "reload/shared_enums.hpp"

namespace tenon::core {
namespace {

using namespace std::chrono_literals;

// A watched plugin that one call of Watchers::look() has claimed, and may reload. Destroying the
// Candidate gives up the claim.
struct Candidate {
    explicit Candidate(std::shared_ptr<WatchedPlugin> claimed) noexcept
        : watched(std::move(claimed)) {}
    Candidate(const Candidate&) = delete;
    Candidate& operator=(const Candidate&) = delete;
    ~Candidate() { watched->is_claimed = false; }

    // Sets `stamp` to identify the present version of the plugin's file. Returns false if the file
    // is missing, if that version has been loaded already, or if the plugin is no longer loaded or
    // watched.
    bool read_stamp() {
        const std::optional<FileStamp> found = stamp_of(watched->path);
        if (!found || !watched->plugin.is_loaded() || watched->has_ended) return false;
        stamp = *found;
        if (stamp == watched->plugin.origin().stamp) watched->settled = stamp;
        return stamp != watched->settled;
    }
    bool is_new() const noexcept { return stamp != watched->failed; }
    bool is_quiet() const {
        return Clock::now() >= watched->changed_at.load() + quiet_time &&
               !is_being_written(watched->path);
    }

    const std::shared_ptr<WatchedPlugin> watched;
    FileStamp stamp;
};

// Reserves the plugin for this call of Watchers::look(), or returns false if another call has
// reserved it. Adds the plugin to `candidates` if its file needs loading, and otherwise gives it up
// again at once.
bool claim(const std::shared_ptr<WatchedPlugin>& watched, std::list<Candidate>& candidates) {
    std::list<Candidate> node;
    if (watched->is_claimed.exchange(true)) return false;
    try {
        node.emplace_back(watched);
    } catch (...) {
        watched->is_claimed = false;
        throw;
    }
    if (node.back().read_stamp()) candidates.splice(candidates.end(), node);
    return true;
}

using Candidates = std::vector<const Candidate*>;

// Runs `work` as a task of the main queue, and returns its result. Returns false instead if the
// program does not run that queue, or has not done so for two seconds.
bool try_on_main_queue(const WatchedPlugin& watched, const std::function<bool()>& work) {
    const ExternalRef<Queue> main = watched.runtime->get<Dispatcher>().existing_main_queue();
    if (!main.get() || !static_cast<MainQueue&>(*main).has_been_served()) return false;
    const Clock::time_point deadline = Clock::now() + 2s;
    bool result = false;
    guard(nullptr, [&] {
        result = run_as_task(*main, work, [&] {
            if (watched.has_ended || Clock::now() > deadline) fail(TN_TIMED_OUT, "it has not run");
        });
    });
    return result;
}

// A task of the main queue could never reload if the program runs that queue within a hold, or
// within a call of a plugin.
bool is_free_to_reload() noexcept {
    return !Holds::has_this_thread_any() && std::ranges::all_of(own_frames(), [](tn_frame each) {
        return !each.gate || Owner::of(Arena::of(each.gate)).is_host();
    });
}

class Message final : public Job {
public:
    Message(std::shared_ptr<WatchedPlugin> to, tn_status code, std::string text)
        : to_(std::move(to)), code_(code), text_(std::move(text)) {}

    void run() noexcept override {
        const tn_value arguments[] = {tn_value_uint(code_),
                                      tn_value_string(text_.data(), text_.size())};
        if (!to_->has_ended)
            run_unattended(
                to_->runtime.get(), [] { return "a watcher's handler"; },
                [&] { call_function_later(*to_->handler.handle(), arguments); });
    }

private:
    const std::shared_ptr<WatchedPlugin> to_;
    const tn_status code_;
    const std::string text_;
};

// Gives a reload's result to the handlers of the group's watchers, once for each distinct handler.
// If a watcher has no handler and `is_trouble` is true, the runtime's error handler is told.
void tell(const Candidates& group, tn_status code, const std::string& text, bool is_trouble) {
    std::vector<const tn_object*> told;
    for (const Candidate* each : group) {
        const std::shared_ptr<WatchedPlugin>& to = each->watched;
        if (to->has_ended || std::ranges::count(told, to->handler.handle()) > 0) continue;
        told.push_back(to->handler.handle());
        if (!to->handler.handle() && is_trouble)
            run_unattended(
                to->runtime.get(), [] { return "a watcher"; },
                [&] { fail(code == TN_OK ? TN_WRONG_STATE : code, "{}", text); });
        if (!to->handler.handle()) continue;
        auto message = std::make_unique<Message>(to, code, text);
        if (to->queue.handle())
            post_job(to->queue.handle(), std::move(message));
        else if (!to->uses_main_queue ||
                 !try_on_main_queue(*to, [&] { return message->run(), true; }))
            message->run();
    }
}

struct Outcome {
    std::optional<Failure> failure;
    bool was_costly = false;
};

// `all` has the runtime's other watched plugins, some of which may be in the group.
Outcome reload_group(const Candidates& group, const std::vector<tn_plugin*>& all) {
    std::vector<tn_replacement> plugins;
    Waiting::Options options{.is_cancelled = [&] {
        return std::ranges::any_of(
            group, [](const auto* each) { return each->watched->has_ended.load(); });
    }};
    for (const Candidate* each : group) {
        plugins.push_back({&each->watched->plugin, each->watched->path.c_str()});
        options.timeout = std::max(options.timeout, each->watched->timeout);
        if (!options.queue) options.queue = try_from<Queue>(each->watched->queue.handle());
    }
    const WatchedPlugin& first = *group.front()->watched;
    const bool uses_main_queue = !options.queue && try_on_main_queue(first, is_free_to_reload);
    const ExternalRef<Queue> main = first.runtime->get<Dispatcher>().existing_main_queue();
    if (uses_main_queue) options.queue = main.get();
    for (const Candidate* each : group) each->watched->uses_main_queue = uses_main_queue;

    Outcome outcome;
    std::unique_ptr<tn_report> report;
    if (tn_error* error = nullptr; guard(&error, [&] {
                                       check_shared_enums(plugins, all);
                                       report = reload(plugins, options, outcome.was_costly);
                                   }) != TN_OK) {
        outcome.failure.emplace(error);
        return outcome;
    }
    for (const Candidate* each : group) each->watched->settled = each->stamp;
    tell(group, TN_OK, report->text, report->has_objects_that_stayed());
    return outcome;
}

// Returns true if a reload of the same file might succeed later, because the error depends on what
// the program is doing or on other plugins.
bool may_pass(const tn_error& error) noexcept {
    return error.is_shortage || error.code == TN_TIMED_OUT || error.code == TN_WRONG_STATE ||
           error.code == TN_MISMATCH || error.code == TN_MISSING_DEPENDENCY;
}

// Records a failed reload, and reports it unless the same files have just failed with the same
// code. If the cause may go away, the reload is retried at intervals that double, up to two
// seconds. The limit is a day instead if the reload ran short of a resource, or if `was_costly`
// says that it ran hooks or left the rejected code mapped.
void note_failure(const Candidates& group, const tn_error& error, bool was_costly) {
    bool is_news = false;
    for (const Candidate* each : group) {
        WatchedPlugin& watched = *each->watched;
        const bool is_new = each->is_new();
        is_news |= std::exchange(watched.last_error, error.code) != error.code || is_new;
        watched.failed = each->stamp;
        watched.retry_interval = is_new ? quiet_time : 2 * watched.retry_interval;
        watched.retry_interval = std::min<Clock::duration>(
            watched.retry_interval, was_costly || error.is_shortage ? 24h : 2s);
        watched.retry_at = may_pass(error) ? Clock::now() + watched.retry_interval : never;
        // After a system error the same file is tried again if it is touched, as by a chmod.
        watched.retries_if_touched = error.code == TN_SYSTEM && !error.is_shortage;
    }
    if (is_news) tell(group, error.code, error.message, true);
}

// Returns the sets of plugins to try reloading, in order. Every set includes `wanted`. The files in
// `refused` failed to reload earlier; each may work together with `wanted`, or be broken for good.
// So all are tried together, then `wanted` with each refused file in turn, and then `wanted` alone.
std::vector<Candidates> groups_to_try(const Candidates& wanted, const Candidates& refused) {
    std::vector<Candidates> groups;
    if (refused.size() > 1) {
        Candidates& all = groups.emplace_back(wanted);
        all.insert(all.end(), refused.begin(), refused.end());
    }
    for (const Candidate* each : refused) groups.emplace_back(wanted).push_back(each);
    groups.push_back(wanted);
    return groups;
}

// Tries the groups from groups_to_try() until one reloads, and returns when to look again. Returns
// nothing if all have failed.
std::optional<Clock::time_point> reload_some(const Candidates& wanted, const Candidates& refused,
                                             const std::vector<tn_plugin*>& all) {
    std::optional<Failure> obstacle; // It has kept a larger group from reloading, and may pass.
    bool was_costly = false;
    for (const Candidates& group : groups_to_try(wanted, refused)) {
        const Outcome outcome = reload_group(group, all);
        if (!outcome.failure) return never;
        was_costly |= outcome.was_costly;
        const auto has_changed = [](const Candidate* each) {
            return stamp_of(each->watched->path) != each->stamp;
        };
        if (std::ranges::any_of(group, has_changed)) return Clock::now() + quiet_time;
        const tn_error& error = outcome.failure->error();
        if (group.size() > wanted.size()) {
            if (error.code == TN_WRONG_STATE || error.code == TN_TIMED_OUT)
                obstacle.emplace(*outcome.failure);
        } else if (obstacle && error.code == TN_MISMATCH) {
            // If the plugins do not fit alone, that obstacle may be the real cause.
            const std::string both = fmt::format("{} (and without the other plugins: {})",
                                                 obstacle->what(), error.message);
            note_failure(group, Failure(tn_error_new(obstacle->error().code, both.c_str())).error(),
                         was_costly);
        } else {
            note_failure(group, error, was_costly);
        }
    }
    return std::nullopt;
}

} // namespace

WatchedPlugin::WatchedPlugin(tn_plugin& watched, const tn_watch_desc& desc)
    : runtime(&watched.runtime), plugin(watched), path(watched.origin().path),
      handler(share_function(desc.handler, Shape::parse("void(u32,str)"))),
      queue(OwnedValue::share(TN_KIND_OBJECT, desc.queue)),
      timeout(reload_timeout(desc.timeout_ns)), settled(watched.origin().stamp) {
    if (desc.queue) require_queue(desc.queue);
}

void Watchers::add(const std::shared_ptr<WatchedPlugin>& watched) {
    const Lock lock(mutex_);
    all_.remove_if([](const std::weak_ptr<WatchedPlugin>& each) { return each.expired(); });
    all_.push_back(watched);
}

Clock::time_point Watchers::look(const std::shared_ptr<WatchedPlugin>& watched) {
    const Clock::time_point soon = Clock::now() + quiet_time;
    std::list<Candidate> candidates;
    std::vector<tn_plugin*> all;

    // Only one thread claims at a time, so that two watchers do not each take half of the plugins
    // that one build has changed.
    {
        const Turn turn(claiming_);
        if (!claim(watched, candidates)) return soon;
        if (candidates.empty()) return never;
        if (!candidates.front().is_new() && !watched->retries_if_touched &&
            Clock::now() < watched->retry_at)
            return watched->retry_at;
        for (const std::weak_ptr<WatchedPlugin>& each : snapshot())
            if (const auto other = each.lock(); other && &other->plugin != &watched->plugin) {
                claim(other, candidates);
                if (!other->has_ended) all.push_back(&other->plugin);
            }
    }

    Candidates wanted;
    Candidates refused;
    for (const Candidate& each : candidates) {
        if (!each.is_quiet()) return soon;
        (each.is_new() || each.watched == watched ? wanted : refused).push_back(&each);
    }
    const std::optional<Clock::time_point> next = reload_some(wanted, refused, all);
    return next.value_or(watched->retry_at);
}

std::list<std::weak_ptr<WatchedPlugin>> Watchers::snapshot() {
    const Lock lock(mutex_);
    return all_;
}

} // namespace tenon::core
