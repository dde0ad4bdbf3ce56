#include "target.hpp"

#include <unordered_map>
#include <vector>

#include "errors.hpp"

namespace tenon::python {
namespace {

std::unordered_map<const tn_object*, Target*>& all_targets() {
    static auto* const all = new std::unordered_map<const tn_object*, Target*>;
    return *all;
}

} // namespace

Target::Target(tn_value handle) noexcept
    : reference_(OwnedValue::adopt(tn_value_kind(handle), tn_object_retain(handle.as.object))) {}

// The entry goes before the reference does, since other threads run while that is released.
Target::~Target() { all_targets().erase(object()); }

std::shared_ptr<Target> Target::of(tn_value handle) {
    if (const auto found = all_targets().find(handle.as.object); found != all_targets().end())
        return found->second->shared_from_this();
    auto made = std::make_shared<Target>(handle);
    all_targets().emplace(handle.as.object, made.get());
    return made;
}

std::size_t Target::count() { return all_targets().size(); }

void Target::release_all() {
    std::vector<std::weak_ptr<Target>> all;
    for (const auto& [object, target] : all_targets()) all.push_back(target->weak_from_this());
    for (const std::weak_ptr<Target>& each : all)
        if (const std::shared_ptr<Target> target = each.lock(); target && target->uses_ == 0) {
            all_targets().erase(target->object());
            target->reference_ = {};
        }
}

void Target::fail_released() {
    throw Failure{TN_WRONG_STATE, "the object has been released, because Python is exiting"};
}

} // namespace tenon::python
