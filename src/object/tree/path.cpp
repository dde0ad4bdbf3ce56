#include "object/tree/path.hpp"

#include <algorithm>
#include <unordered_set>

#include <tenon/tree.h>

#include "base/suggest.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"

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

// Null if it leads nowhere. Call this and the next with the tree locked.
Extras* take_step(const Extras& from, std::string_view step) noexcept {
    if (step == "..") return from.node.parent;
    const auto slot = from.node.slots.find(step);
    return slot != from.node.slots.end() ? slot->second.target.get() : nullptr;
}

[[noreturn]] void dead_end(const Extras& at, std::string_view step) {
    if (step == "..") fail(TN_NOT_FOUND, "\"..\" leads past an object without a parent");
    std::vector<std::string_view> names;
    for (const auto& [name, slot] : at.node.slots)
        if (slot.target) names.emplace_back(name);
    fail(TN_NOT_FOUND, "there is no child or set link {}{}", step, suggest(step, names));
}

OwnedValue follow(Object& start, std::string_view path) {
    const Steps steps = split_path(path);
    Extras* at = &Extras::of(start);
    const std::lock_guard lock(tree_mutex);
    for (const std::string_view step : steps) {
        Extras* const next = take_step(*at, step);
        if (!next || next->is_expired()) dead_end(*at, step);
        at = next;
    }
    OwnedValue found = at->lock();
    if (!found.handle()) fail(TN_NOT_FOUND, "the object there is being destroyed");
    return found;
}

std::vector<OwnedValue> match_anywhere(Object& root, std::string_view path) {
    const Steps steps = split_path(path);
    std::vector<OwnedValue> matches;
    std::unordered_set<const Extras*> seen;
    Descent descent(Extras::of(root));
    const std::lock_guard lock(tree_mutex);
    while (const Extras* at = descent.next()) {
        for (auto step = steps.begin(); at && step != steps.end(); ++step)
            at = take_step(*at, *step);
        if (at && seen.insert(at).second) matches.emplace_back() = const_cast<Extras*>(at)->lock();
    }
    return matches;
}

std::string locate(const OwnedValue& object) {
    const std::lock_guard lock(tree_mutex);
    const std::string path = canonical_path(*static_cast<Object*>(object.handle())->find_extras());
    return path.empty() ? "an object outside the tree" : path;
}

template <class Body> OwnedValue resolving(std::string_view path, Body body) {
    return explain([&] { return fmt::format("cannot resolve \"{:.200}\"", path); }, body);
}

} // namespace

const Extras* Descent::next() {
    const Extras* found = std::exchange(top_, nullptr);
    while (!found && !rests_.empty()) {
        auto& [at, end] = rests_.back();
        if (at == end)
            rests_.pop_back();
        else if (const Node::Slot& slot = (at++)->second; slot.kind == TN_MEMBER_CHILD)
            found = slot.target.get();
    }
    if (found) rests_.emplace_back(found->node.slots.begin(), found->node.slots.end());
    return found;
}

std::string canonical_path(const Extras& object) {
    Steps steps;
    const Node* at = &object.node;
    for (; at->parent; at = &at->parent->node) steps.push_back(at->name);
    if (!at->is_root) return {};
    std::string path;
    for (; !steps.empty(); steps.pop_back()) (path += '/') += steps.back();
    return path.empty() ? "/" : path;
}

OwnedValue resolve(tn_runtime& runtime, std::string_view path, std::string_view type) {
    const OwnedValue root = runtime.root();
    const auto fits = [&](const OwnedValue& each) {
        return each.handle() && (type.empty() || Object::from(each.handle()).is(find_quark(type)));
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
        if (matches.size() > 1)
            fail(TN_AMBIGUOUS, "{} objects match, such as {} and {}", matches.size(),
                 locate(matches[0]), locate(matches[1]));
        return std::move(matches.front());
    });
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_path(tn_object* object, tn_value* path, tn_error** error) noexcept {
    return guard(error, [&] {
        require(path, "the path");
        const Extras* const extras = Object::from(object).find_extras();
        const std::lock_guard lock(tree_mutex);
        *path = OwnedValue::string(extras ? canonical_path(*extras) : "").detach();
    });
}

tn_status tn_object_resolve(tn_object* start, const char* path, tn_object** object,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(object, "the object");
        Object& from = Object::whole(start);
        OwnedValue found = require(path, "the path") == '/'
                               ? resolve(*Class::of(from).runtime, path, {})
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
