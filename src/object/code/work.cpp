#include "object/code/work.hpp"

#include "object/types/class.hpp"

namespace tenon::core {

Layout& task_layout() {
    static Layout& layout = Layout::built_in("task", {task_bytes, alignof(void*)}, nullptr);
    return layout;
}

PendingWork PendingWork::of(const tn_object* function) noexcept {
    const OwnedValue home = function ? hold_home(*function) : OwnedValue();
    return PendingWork(home.handle() ? home_of(function) : Home());
}

void PendingWork::begin() const noexcept {
    tn_object_retain(home_.object);
    Class::of(*home_.object).pending_work.fetch_add(1, std::memory_order_relaxed);
}

void PendingWork::end() const noexcept {
    Class::of(*home_.object).pending_work.fetch_sub(1, std::memory_order_release);
    tn_object_release(home_.object);
}

} // namespace tenon::core
