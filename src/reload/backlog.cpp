#include "reload/backlog.hpp"

#include "reload/connections.hpp"

namespace tenon::core {

// An object whose queue is empty just now may have emissions again when the reload next tries.
void Backlog::add(const Object& object, const Layout& next) {
    ConnectedMethods* const methods = find_attachment<ConnectedMethods>(object);
    if (!methods || refusal_) return;
    for (const NameAndShape& each : methods->list_ever(ConnectedMethods::Use::Delivery))
        if (!can_deliver(each, next)) kinds_.emplace_back(SharedPtr(methods), each);
}

bool Backlog::begin_waiting(const Failure& refusal) {
    if (refusal_ || kinds_.empty()) return false;
    refusal_.emplace(refusal);
    moved_at_ = Clock::now();
    return true;
}

ConnectedMethods::Count Backlog::count() const noexcept {
    ConnectedMethods::Count total;
    for (const auto& [methods, kind] : kinds_) {
        const auto [open, ended] = methods->count(ConnectedMethods::Use::Delivery, kind);
        total = {total.open + open, total.ended + ended};
    }
    return total;
}

void Backlog::check_progress(bool is_time_up) {
    if (!refusal_) return;
    const auto [open, ended] = count();
    if (std::exchange(delivered_, ended) != ended || open == 0) moved_at_ = Clock::now();
    if (open > 0 && (is_time_up || Clock::now() - moved_at_ > std::chrono::seconds(1)))
        throw Failure(*refusal_);
}

} // namespace tenon::core
