#include "reload/replacements.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "function/error_handler.hpp"
#include "function/managed_thread.hpp"
#include "object/kept.hpp"
#include "plugin/loader.hpp"
#include "reload/refusals.hpp"

namespace tenon::core {
namespace {

// Runs the plugin's stop hook. The plugin's threads that belong to no object are asked to stop
// first, since a hook may wait for them. They then get a moment to end, because the shutdown hook
// cannot run while they do.
void run_stop_hook(Generation& generation) noexcept {
    if (generation.has_hook(TN_HOOK_STOP) || generation.has_hook(TN_HOOK_SHUTDOWN))
        ask_threads_to_stop(generation, Owner::StopRequest::ThreadsWithoutHome);
    generation.stop();
    if (generation.has_hook(TN_HOOK_SHUTDOWN))
        wait_for_asked_threads(generation, Clock::now() + std::chrono::milliseconds(100));
}

// Returns true if a function, a task, a thread or a box may yet run the generation's code.
bool has_loose_ends(const Generation& generation) noexcept {
    return generation.functions().pool.size() + generation.tasks().pool.size() +
               generation.boxes().pool.size() >
           0;
}

bool has_objects(const Generation& generation) noexcept {
    const Lock lock(owners_mutex);
    return std::ranges::any_of(generation.arenas(), [](const auto& each) {
        return each.second->kind == Arena::Kind::Instances && each.second->pool.size() > 0;
    });
}

// Returns the code of the plugin `name` that the generation's child process has got, or null.
SharedSealedPlugin code_in_child(const Generation* generation, const std::string& name) {
    const NeededPlugins* const needed =
        generation ? NeededPlugins::of(generation->image()) : nullptr;
    return needed ? needed->handed_out(name) : nullptr;
}

// Returns the isolated plugins that are not in `wanted`, but whose processes run a plugin that is.
// Each is mapped to that plugin.
std::map<tn_plugin*, const tn_plugin*> followers_of(std::span<const tn_replacement> wanted) {
    std::map<tn_plugin*, const tn_plugin*> followers;
    for (const tn_replacement& each : wanted)
        for (tn_plugin* user : each.plugin->isolated_users())
            if (std::ranges::count(wanted, user, &tn_replacement::plugin) == 0 &&
                code_in_child(user->current().get(), each.plugin->name))
                followers.emplace(user, each.plugin);
    return followers;
}

} // namespace

// Every reload locks its plugins in the order of their names, so that two reloads do not deadlock.
Replacements::Replacements(std::span<const tn_replacement> wanted, Clock::time_point deadline) {
    std::vector<tn_replacement> sorted(wanted.begin(), wanted.end());
    const std::map<tn_plugin*, const tn_plugin*> followers = followers_of(wanted);
    for (const auto& each : followers) sorted.push_back({each.first, nullptr});
    std::ranges::sort(sorted, {}, [](const tn_replacement& each) -> const std::string& {
        return each.plugin->name;
    });
    for (const auto& [plugin, path] : sorted) {
        if (!plugins_.empty() && plugins_.back() == plugin)
            fail(TN_INVALID_ARGUMENT, "{} is listed twice", plugin->name);
        plugins_.push_back(plugin);
    }
    for (const auto& [plugin, path] : sorted) {
        const SharedPtr<Generation>& old = members_.emplace_back(*plugin, path, deadline).old;
        if (const auto follower = followers.find(plugin); follower != followers.end()) {
            members_.back().follows = follower->second;
            // Another thread may have unloaded the plugin while this one waited for it.
            if (!old || !old->child()) {
                std::erase(plugins_, plugin);
                members_.pop_back();
                continue;
            }
        }
        const std::string_view it = sorted.size() > 1 ? std::string_view(plugin->name) : "it";
        if (!old) fail(TN_WRONG_STATE, "{} is not loaded", it);
        if (old->image().origin.linked) fail(TN_WRONG_STATE, "{} is linked into the program", it);
        if (old->is_running_on_this_thread())
            fail(TN_WRONG_STATE,
                 "this thread is inside the plugin{}, and would return to the old code",
                 sorted.size() > 1 ? ' ' + plugin->name : "");
    }
}

bool Replacements::has(std::string_view plugin) const noexcept {
    return std::ranges::count(plugins_, plugin, &tn_plugin::name) > 0;
}

template <class Step> void Replacements::for_file_of(Member& member, Step step) {
    explain([&] { return member.path ? member.path : member.old->image().origin.path; }, step);
}

void Replacements::keep_old_code() noexcept {
    for (Member& each : members_) each.next = each.old;
}

void Replacements::read_image(Member& member, Clock::duration patience) {
    const Image& old = member.old->image();
    Image& image = member.image.emplace(
        member.follows
            ? Image::of_bytes(member.old->child()->bytes(), old.origin.stamp, old.origin.path)
            : Image::read(member.path ? member.path : old.origin.path, old.mapping));
    image.must_stay_mapped = old.must_stay_mapped;
    image.isolation = old.isolation;
    if (image.isolation) image.reload_timeout = patience;
    if (image.manifest.name != member.plugin.name)
        fail(TN_MISMATCH, "it is another plugin, {}", image.manifest.name);
    member.plugin.expect_version(image.manifest.version, plugins_);
    check_manifest(member.plugin, image.manifest, plugins_);
    member.origin = image.origin;
}

// The new processes start before the reload is final, while the host still has the old code loaded.
void Replacements::share_new_code_with_children() {
    const auto is_isolated = [](const Member& each) { return each.old->child() != nullptr; };
    for (Member& each : members_) {
        if (std::ranges::none_of(members_, [&](const Member& other) {
                return &other != &each && is_isolated(other);
            }))
            continue;
        for_file_of(each, [&] {
            const Image& image = *each.image;
            incoming_.push_back(std::make_shared<const SealedPlugin>(
                image, image.sole_right ? image.read_in_place() : image.bytes));
        });
    }
    for (Member& each : members_)
        if (each.image && is_isolated(each))
            each.image->supplier =
                std::make_shared<NeededPlugins>(*NeededPlugins::of(each.old->image()), incoming_);
}

void Replacements::open(Clock::duration patience) {
    for (Member& each : members_) for_file_of(each, [&] { read_image(each, patience); });
    share_new_code_with_children();
    sort_by_needs();
    for (Member& each : members_)
        for_file_of(each, [&] {
            Dependencies needed;
            if (!each.image->isolation)
                needed = load_dependencies(each.plugin, each.image->manifest, plugins_);
            each.image->replaces_code = true;
            each.next = each.plugin.generations.open(each.plugin.runtime, *std::move(each.image),
                                                     std::move(needed));
        });
}

void Replacements::sort_by_needs() {
    for (auto unsorted = members_.begin(); unsorted != members_.end();) {
        const auto waits = [&](const Member& member) {
            return std::ranges::any_of(member.image->manifest.needs, [&](const Need& need) {
                return std::any_of(unsorted, members_.end(), [&](const Member& other) {
                    return &other != &member && other.plugin.name == need.plugin;
                });
            });
        };
        const auto free = std::find_if_not(unsorted, members_.end(), waits);
        if (free == members_.end())
            fail(TN_CYCLIC_DEPENDENCY, "the new versions need each other in a cycle");
        if (free == unsorted)
            ++unsorted;
        else
            members_.splice(unsorted, members_, free);
    }
}

bool Replacements::must_alternate_hooks() const noexcept {
    return std::ranges::any_of(members_, [](const Member& each) {
        return each.old->has_hook(TN_HOOK_INIT) || each.next->has_hook(TN_HOOK_INIT);
    });
}

void Replacements::stop_old(const tn_plugin* only) noexcept {
    for (Member& each : members_ | std::views::reverse) {
        // The old process of an isolated plugin runs the plugin's hooks as its objects leave.
        if ((only && only != &each.plugin) || each.old->child()) continue;
        each.is_old_torn_down = true;
        run_stop_hook(*each.old);
    }
}

bool Replacements::shut_down_old(const GenerationFilter& keeps_objects) noexcept {
    bool has_run_a_hook = false;
    for (Member& each : members_ | std::views::reverse) {
        if (!each.is_old_torn_down || keeps_objects(*each.old) || has_loose_ends(*each.old))
            continue;
        each.plugin.generations.shut_down_early(*each.old);
        has_run_a_hook |= each.old->has_hook(TN_HOOK_SHUTDOWN);
    }
    return has_run_a_hook;
}

void Replacements::set_up_new() {
    for (Member& each : members_) {
        // If an earlier attempt at this reload was undone, it asked the new code's threads to stop.
        each.next->stop_request = Owner::StopRequest::None;
        for_file_of(each, [&] { each.plugin.generations.set_up(*each.next); });
        each.is_next_set_up = true;
    }
}

// Undoes set_up_new() by running the new code's stop and shutdown hooks. If the new code still has
// objects, functions, tasks or boxes, its shutdown hook waits until they have gone.
void Replacements::tear_down_new() noexcept {
    for (Member& each : members_ | std::views::reverse) {
        if (!each.is_old_torn_down || !std::exchange(each.is_next_set_up, false)) continue;
        run_stop_hook(*each.next);
        each.plugin.runtime.get<KeptObjects>().release_for(each.plugin.name, each.next.get());
        if (!has_objects(*each.next) && !has_loose_ends(*each.next))
            each.plugin.generations.shut_down_early(*each.next);
    }
}

void Replacements::restore_old(const GenerationFilter& keeps_objects) noexcept {
    // Run any shutdown hook of the old code that the failed reload did not get to, so that it comes
    // before the init hook runs again.
    shut_down_old(keeps_objects);
    for (Member& each : members_) {
        if (!std::exchange(each.is_old_torn_down, false)) continue;
        each.old->stop_request = Owner::StopRequest::None;
        run_unattended(
            &each.plugin.runtime, [&] { return "after a reload of " + each.plugin.name; },
            [&] { each.plugin.generations.set_up(*each.old); });
    }
}

void Replacements::retire_old() noexcept {
    for (Member& each : members_ | std::views::reverse)
        each.plugin.make_current(each.next, std::move(each.origin));
}

void Replacements::reject_new() noexcept {
    for (const Member& each : members_ | std::views::reverse) {
        if (!each.next) continue;
        if (ChildProcess* const child = each.next->child())
            child->end(each.next->image().reload_timeout.value_or(Clock::duration()));
        Generations::retire(*each.next, Generations::Reason::Rejected);
    }
}

std::string Replacements::describe_versions() const {
    std::string text;
    for (const Member& each : members_)
        if (!each.follows)
            text += fmt::format("{}{} from {} to {}", text.empty() ? "" : " and ", each.plugin.name,
                                each.old->image().manifest.version,
                                each.next->image().manifest.version);
    return text;
}

std::string Replacements::describe_files() const {
    std::string old;
    std::string next;
    for (const Member& each : members_) {
        if (each.follows) continue;
        const char* const separator = old.empty() ? "" : " and ";
        old += separator + each.old->image().origin.path;
        next += separator + (each.path ? each.path : each.old->image().origin.path);
    }
    if (old == next) return "the old code and the new are two builds of " + old;
    return fmt::format("the old code is from {}, and the new code from {}", old, next);
}

std::string Replacements::describe_followers() const {
    std::string text;
    for (const Member& each : members_)
        if (each.follows)
            text += fmt::format("; the process of plugin {0} runs {1} too, so a reload of {1} "
                                "moves {0} to a new process",
                                each.plugin.name, each.follows->name);
    return text;
}

// Such a process has loaded the plugin during the reload, or lives on only for its objects.
std::string Replacements::describe_stale_processes() const {
    std::string text;
    for (const Member& each : members_)
        for (tn_plugin* user : each.plugin.isolated_users())
            for (const SharedPtr<Generation>& generation : user->generations.mapped()) {
                const SharedSealedPlugin code = code_in_child(generation.get(), each.plugin.name);
                if (!code || code->origin.stamp == each.next->image().origin.stamp ||
                    has(user->name))
                    continue;
                text +=
                    fmt::format("; a process of plugin {} still runs version {} of {}, until {}",
                                user->name, code->origin.version, code->name,
                                generation->is_withdrawn() ? "its objects have gone"
                                                           : "you reload " + user->name);
            }
    return text;
}

} // namespace tenon::core
