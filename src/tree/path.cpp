#include "tree/path.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <tenon/tree.h>

#include "base/suggest.hpp"
#include "tree/elsewhere.hpp"
#include "tree/root.hpp"
#include "type/cast.hpp"
#include "type/class.hpp"

namespace tenon::core {
namespace {

using Steps = std::vector<std::string_view>;

Steps split_path(std::string_view path) {
    Steps steps;
    while (!path.empty()) {
        const std::string_view step = path.substr(0, path.find('/'));
        if (!step.empty() && step != ".") steps.push_back(step);
        path.remove_prefix(std::min(step.size() + 1, path.size()));
    }
    return steps;
}

// Returns the node that one component of a path leads to from `from`: its parent for "..", and
// otherwise a child or a link's target. Returns null if there is no such node.
Node* take_step(const Node& from, std::string_view step) noexcept TENON_REQUIRES(tree_mutex) {
    if (step == "..") return from.parent;
    const auto member = from.members.find(step);
    return member != from.members.end() ? member->second.target.get() : nullptr;
}

[[noreturn]] void dead_end(const Node& at, std::string_view step) TENON_REQUIRES(tree_mutex) {
    if (step == "..") fail(TN_NOT_FOUND, "\"..\" leads past an object without a parent");
    std::vector<std::string_view> names;
    for (const auto& [name, member] : at.members)
        if (member.target) names.emplace_back(name);
    fail(TN_NOT_FOUND, "there is no child or set link {}{}", step, suggest(step, names));
}

// Follows the steps from `start` as far as this process knows the way, and returns the object that
// it reaches. The steps that are left in `steps` are for another process to take.
OwnedValue follow_here(Object& start, std::span<const std::string_view>& steps) {
    Node* at = &attachment<Node>(start);
    // Declared before the lock, because releasing the object may run users' code.
    OwnedValue found;
    const Lock lock(tree_mutex);
    for (; !steps.empty(); steps = steps.subspan(1)) {
        Node* const next = take_step(*at, steps.front());
        if (!next || next->table.is_expired()) break;
        at = next;
    }
    found = strong_reference(at->table);
    if (!steps.empty() && (at->is_root || !found.handle() || !may_ask_elsewhere(*found.handle())))
        dead_end(*at, steps.front());
    if (!found.handle()) fail(TN_NOT_FOUND, "the object there is being destroyed");
    return found;
}

// The other process's error begins by naming the step, which the caller's own error does already.
OwnedValue step_elsewhere(tn_object& from, std::string_view step) {
    try {
        return resolve_elsewhere(from, step);
    } catch (const Failure& failure) {
        const std::string_view message = failure.what();
        for (const std::string& prefix : {fmt::format("cannot resolve \"{:.200}\": ", step),
                                          fmt::format("cannot resolve {}: ", step)})
            if (message.starts_with(prefix))
                fail(failure.error().code, "{}", message.substr(prefix.size()));
        throw;
    }
}

OwnedValue follow(Object& start, std::string_view path) {
    const Steps all = split_path(path);
    std::span<const std::string_view> steps = all;
    OwnedValue at = follow_here(start, steps);
    while (!steps.empty()) {
        const OwnedValue next = step_elsewhere(*at.handle(), steps.front());
        steps = steps.subspan(1);
        at = follow_here(live_instance(next.handle()), steps);
    }
    return at;
}

// Returns the nodes under `root` from which the first of the steps may lead somewhere.
std::vector<const Node*> possible_starts(const Node& root, const Steps& steps)
    TENON_REQUIRES(tree_mutex) {
    std::vector<const Node*> nodes;
    if (steps.empty() || steps.front() == "..") {
        for (TreeWalk walk(root); const Node* const each = walk.next();) nodes.push_back(each);
        return nodes;
    }
    // Each ancestor is looked at once, however many of the nodes lie under it.
    std::unordered_map<const Node*, bool> is_under_root = {{&root, true}, {nullptr, false}};
    for (const Node* each : Node::all_with_member(steps.front())) {
        const Node* known = each;
        while (!is_under_root.contains(known)) known = known->parent;
        const bool is_under = is_under_root.at(known);
        for (const Node* at = each; at != known; at = at->parent)
            is_under_root.emplace(at, is_under);
        if (is_under) nodes.push_back(each);
    }
    return nodes;
}

// Returns a proxy for each child process that has an object with a parent in this process.
std::vector<OwnedValue> one_object_of_each_process(const tn_runtime& runtime) {
    std::vector<OwnedValue> found;
    if (!has_isolated_children) return found;
    std::unordered_set<const Owner*> seen;
    for (OwnedValue& each : objects_with_step(runtime, "..")) {
        if (!is_proxy(*each.handle()) || !has_other_node(*each.handle())) continue;
        const Entry entry(*each.handle());
        // The class of any other type does not say which process its object is in.
        if (const Class& of = Class::of(entry);
            !of.type.is_listed || seen.insert(&of.owner()).second)
            found.push_back(OwnedValue::copy(each.get()));
    }
    return found;
}

// Returns none if `start` is not under the root, or if the path leads nowhere from there.
OwnedValue try_to_follow(Object& start, std::string_view path) {
    try {
        OwnedValue found = follow(start, path);
        return path_of(attachment<Node>(start)).empty() ? OwnedValue() : std::move(found);
    } catch (const Failure& failure) {
        const tn_status code = failure.error().code;
        if (code != TN_NOT_FOUND && code != TN_CRASHED && code != TN_DISCONNECTED) throw;
        return {};
    }
}

// Does what match_anywhere() does, for a tree that reaches into the child processes of `proxies`.
std::vector<OwnedValue> match_in_all_processes(Object& root, std::string_view path,
                                               const std::vector<OwnedValue>& proxies) {
    const Steps steps = split_path(path);
    const std::string_view first = steps.empty() ? "" : steps.front();
    std::vector<OwnedValue> starts = objects_with_step(*Class::of(root).runtime, first);
    if (steps.empty()) starts.push_back(OwnedValue::share(TN_KIND_OBJECT, &root));
    for (const OwnedValue& proxy : proxies) {
        const OwnedValue answer = ask_other(*proxy.handle(), "tree.starts", first);
        for (const tn_value each : list_in(answer.get(), "objects"))
            starts.push_back(checked_object(OwnedValue::copy(each)));
    }
    std::vector<OwnedValue> matches;
    std::unordered_set<const tn_object*> seen;
    for (const OwnedValue& each : starts)
        if (OwnedValue found = try_to_follow(live_instance(each.handle()), path);
            found.handle() && seen.insert(found.handle()).second)
            matches.push_back(std::move(found));
    return matches;
}

// Follows `path` from every node under `root`, and returns each distinct object that it leads to.
// An object that is being destroyed is returned as an empty value.
std::vector<OwnedValue> match_anywhere(Object& root, std::string_view path) {
    if (const auto proxies = one_object_of_each_process(*Class::of(root).runtime); !proxies.empty())
        return match_in_all_processes(root, path, proxies);
    const Steps steps = split_path(path);
    std::vector<OwnedValue> matches;
    std::unordered_set<const Node*> seen;
    const Node& top = attachment<Node>(root);
    const Lock lock(tree_mutex);
    for (const Node* at : possible_starts(top, steps)) {
        for (auto step = steps.begin(); at && step != steps.end(); ++step)
            at = take_step(*at, *step);
        if (at && seen.insert(at).second) matches.emplace_back() = strong_reference(at->table);
    }
    return matches;
}

std::string locate(const OwnedValue& object) {
    const std::string path = path_of(*find_attachment<Node>(*object.handle()));
    return path.empty() ? "an object outside the tree" : path;
}

template <class Body> OwnedValue resolving(std::string_view path, Body body) {
    return explain([&] { return fmt::format("cannot resolve \"{:.200}\"", path); }, body);
}

OwnedValue resolve_here(const tn_runtime& runtime, std::string_view path, std::string_view type) {
    const OwnedValue root = runtime.get<Root>().object();
    const auto fits = [&](const OwnedValue& each) {
        return each.handle() &&
               (type.empty() || is_a(Object::from(each.handle()), find_quark(type)));
    };
    return resolving(path, [&] {
        if (path.starts_with('/')) {
            OwnedValue found = follow(Object::from(root.handle()), path);
            if (!fits(found))
                fail(TN_WRONG_TYPE, "it is a {}, not a {}", tn_object_type_name(found.handle()),
                     type);
            return found;
        }
        std::vector<OwnedValue> matches = match_anywhere(Object::from(root.handle()), path);
        std::erase_if(matches, [&](const OwnedValue& each) { return !fits(each); });
        if (matches.empty()) fail(TN_NOT_FOUND, "no {} matches", type.empty() ? "object" : type);
        if (matches.size() > 1) {
            const std::string one = locate(matches[0]);
            const std::string other = locate(matches[1]);
            fail(TN_AMBIGUOUS, "{} objects match, such as {} and {}", matches.size(),
                 std::min(one, other), std::max(one, other));
        }
        return std::move(matches.front());
    });
}

} // namespace

const Node* TreeWalk::next() {
    const Node* found = std::exchange(top_, nullptr);
    while (!found && !unvisited_.empty()) {
        auto& [at, end] = unvisited_.back();
        if (at == end)
            unvisited_.pop_back();
        else if (const Node::Member& member = (at++)->second; member.kind == TN_MEMBER_CHILD)
            found = member.target.get();
    }
    if (found) unvisited_.emplace_back(found->members.begin(), found->members.end());
    return found;
}

std::string path_of(const Node& node) {
    std::string path;
    OwnedValue top;
    {
        Steps steps;
        const Lock lock(tree_mutex);
        const Node* at = &node;
        for (; at->parent; at = at->parent) steps.push_back(at->name);
        for (; !steps.empty(); steps.pop_back()) (path += '/') += steps.back();
        if (at->is_root) return path.empty() ? "/" : path;
        top = strong_reference(at->table);
    }
    if (!top.handle() || !may_ask_elsewhere(*top.handle())) return {};
    const std::string above = path_elsewhere(*top.handle());
    if (above.empty()) return {};
    return above == "/" && !path.empty() ? path : above + path;
}

std::vector<OwnedValue> objects_with_step(const tn_runtime& runtime, std::string_view step) {
    std::vector<OwnedValue> objects;
    {
        const Lock lock(tree_mutex);
        if (step.empty() || step == "..")
            for (const Node* each : Node::all_children())
                objects.emplace_back() = strong_reference(each->table);
        else
            for (const Node* each : Node::all_with_member(step))
                objects.emplace_back() = strong_reference(each->table);
    }
    std::erase_if(objects, [&](const OwnedValue& each) {
        return !each.handle() || Arena::of(*each.handle()).runtime != &runtime;
    });
    return objects;
}

OwnedValue resolve(const tn_runtime& runtime, std::string_view path, std::string_view type) {
    if (const HostProcess* const host = host_of(runtime))
        return checked_object(host->ask("find", {text_value(type), text_value(path)}));
    return resolve_here(runtime, path, type);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_path(tn_object* object, tn_value* path, tn_error** error) noexcept {
    return guard(error, [&] {
        require(path, "the path");
        Object& header = Object::from(object);
        const Node* const node =
            may_ask_elsewhere(header) ? &attachment<Node>(header) : find_attachment<Node>(header);
        *path = OwnedValue::string(node ? path_of(*node) : "").detach();
    });
}

tn_status tn_object_resolve(tn_object* start, const char* path, tn_object** object,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(object, "the object");
        Object& from = live_instance(start);
        const Class& of = Class::of(from);
        OwnedValue found;
        if (require(path, "the path") != '/')
            found = resolving(path, [&] { return follow(from, path); });
        else if (of.is_proxy && !of.type.is_listed) // It is in the other process's tree.
            found = resolve_elsewhere(from, path);
        else
            found = resolve(*of.runtime, path, {});
        *object = found.detach().as.object;
    });
}

tn_status tn_runtime_resolve(tn_runtime* runtime, const char* path, const char* type,
                             tn_object** object, tn_error** error) noexcept {
    return guard(error, [&] {
        require(object, "the object");
        *object =
            resolve(require(runtime, "the runtime"), &require(path, "the path"), type ? type : "")
                .detach()
                .as.object;
    });
}
