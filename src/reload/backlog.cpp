#include "reload/backlog.hpp"

#include <algorithm>

#include "reload/connections.hpp"

namespace tenon::core {

// This also lists the methods for which nothing is queued now, since they may have emissions by the
// reload's next attempt.
void Backlog::add(const Object& object, const Layout& next) {
    ConnectedMethods* const methods = find_attachment<ConnectedMethods>(object);
    if (!methods) return;
    for (const NameAndShape& each : methods->list_ever(ConnectedMethods::Use::Delivery))
        if (!can_deliver(each, next))
            kinds_.push_back({SharedPtr(methods), each, Class::of(object).type.quark});
}

ConnectedMethods::Count Backlog::count() const noexcept {
    ConnectedMethods::Count total;
    for (const Kind& each : kinds_) {
        const auto [open, ended] = each.count();
        total = {total.open + open, total.ended + ended};
    }
    return total;
}

void Backlog::refuse() const {
    const Kind& longest =
        *std::ranges::max_element(kinds_, {}, [](const Kind& each) { return each.count().open; });
    fail(TN_WRONG_STATE,
         "a queue still holds emissions for {}.{}, which the new code could not take; try again "
         "when they have been delivered",
         text_of(longest.type), text_of(longest.emission.first));
}

void Backlog::check_progress(bool is_time_up) {
    const auto [open, ended] = count();
    const Clock::time_point now = Clock::now();
    const bool has_moved = std::exchange(delivered_, ended) != ended || open == 0;
    moved_at_ = has_moved ? now : std::min(moved_at_, now);
    if (open > 0 && (is_time_up || now - moved_at_ > std::chrono::seconds(1))) refuse();
}

} // namespace tenon::core
