#include "type/unpublished.hpp"

namespace tenon::core {
namespace {

constinit thread_local const UnpublishedScope* innermost_scope = nullptr;

} // namespace

ClassesByType classes_by_type(const Owner& owner) {
    ClassesByType classes;
    for (Class* each : classes_of(owner)) classes.emplace(&each->type, each);
    return classes;
}

// Only the slow path of creating an object consults these scopes.
UnpublishedScope::UnpublishedScope(const ClassesByType& classes) : classes_(classes) {
    attach_thread();
    outer_ = std::exchange(innermost_scope, this);
    force_slow_entry(true);
}

UnpublishedScope::~UnpublishedScope() {
    leave_scope(innermost_scope, this, &UnpublishedScope::outer_);
    force_slow_entry(false);
}

Class* UnpublishedScope::find(const tn_type& type) noexcept {
    for (const UnpublishedScope* each = innermost_scope; each; each = each->outer_)
        if (const auto found = each->classes_.find(&type); found != each->classes_.end())
            return found->second;
    return nullptr;
}

} // namespace tenon::core
