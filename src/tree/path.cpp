#include "tree/path.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <tenon/tree.h>

#include "base/suggest.hpp"
#include "tree/root.hpp"
#include "type/cast.hpp"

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

OwnedValue follow(Object& start, std::string_view path) {
    const Steps steps = split_path(path);
    Node* at = &attachment<Node>(start);
    const Lock lock(tree_mutex);
    for (const std::string_view step : steps) {
        Node* const next = take_step(*at, step);
        if (!next || next->table.is_expired()) dead_end(*at, step);
        at = next;
    }
    OwnedValue found = strong_reference(at->table);
    if (!found.handle()) fail(TN_NOT_FOUND, "the object there is being destroyed");
    return found;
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

// Follows `path` from every node under `root`, and returns each distinct object that it leads to.
// An object that is being destroyed is returned as an empty value.
std::vector<OwnedValue> match_anywhere(Object& root, std::string_view path) {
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
    const Lock lock(tree_mutex);
    const std::string path = canonical_path(*find_attachment<Node>(*object.handle()));
    return path.empty() ? "an object outside the tree" : path;
}

template <class Body> OwnedValue resolving(std::string_view path, Body body) {
    return explain([&] { return fmt::format("cannot resolve \"{:.200}\"", path); }, body);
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

std::string canonical_path(const Node& node) {
    Steps steps;
    const Node* at = &node;
    for (; at->parent; at = at->parent) steps.push_back(at->name);
    if (!at->is_root) return {};
    std::string path;
    for (; !steps.empty(); steps.pop_back()) (path += '/') += steps.back();
    return path.empty() ? "/" : path;
}

OwnedValue resolve(const tn_runtime& runtime, std::string_view path, std::string_view type) {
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

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_path(tn_object* object, tn_value* path, tn_error** error) noexcept {
    return guard(error, [&] {
        require(path, "the path");
        const Node* const node = find_attachment<Node>(Object::from(object));
        const Lock lock(tree_mutex);
        *path = OwnedValue::string(node ? canonical_path(*node) : "").detach();
    });
}

tn_status tn_object_resolve(tn_object* start, const char* path, tn_object** object,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(object, "the object");
        Object& from = live_instance(start);
        OwnedValue found = require(path, "the path") == '/'
                               ? resolve(*Arena::of(from).runtime, path, {})
                               : resolving(path, [&] { return follow(from, path); });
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
