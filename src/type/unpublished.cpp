#include "type/unpublished.hpp"

namespace tenon::core {
namespace {

constinit thread_local const ClassesByType* unpublished_classes = nullptr;

} // namespace

ClassesByType classes_by_type(const Owner& owner) {
    ClassesByType classes;
    for (Class* each : classes_of(owner)) classes.emplace(&each->type, each);
    return classes;
}

// The fast path of creating an object does not look for unpublished classes. Clearing the thread's
// limit sends the thread down the slow path, which does.
UnpublishedScope::UnpublishedScope(const ClassesByType& classes) {
    attach_thread();
    outer_ = std::exchange(unpublished_classes, &classes);
    limit_ = std::exchange(tn_this_thread.limit, nullptr);
}

UnpublishedScope::~UnpublishedScope() {
    unpublished_classes = outer_;
    tn_this_thread.limit = limit_;
}

Class* UnpublishedScope::find(const tn_type& type) noexcept {
    if (!unpublished_classes) return nullptr;
    const auto found = unpublished_classes->find(&type);
    return found != unpublished_classes->end() ? found->second : nullptr;
}

} // namespace tenon::core
