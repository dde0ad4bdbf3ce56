#include "function/pending_work.hpp"

namespace tenon::core {

PendingWork PendingWork::of(const tn_object* function) noexcept {
    const OwnedValue home = function ? hold_home(*function) : OwnedValue();
    return PendingWork(home.handle() ? Function::of(*function).home : Home());
}

void PendingWork::begin() const noexcept {
    tn_object_retain(home_.object);
    Arena::of(*home_.object).pending_work.fetch_add(1, std::memory_order_relaxed);
}

void PendingWork::end() const noexcept {
    Arena::of(*home_.object).pending_work.fetch_sub(1, std::memory_order_release);
    tn_object_release(home_.object);
}

} // namespace tenon::core
