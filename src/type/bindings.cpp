#include "type/bindings.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

// This can stand in for a method of any signature, because a caller ignores the result of a method
// that has raised an error.
tn_value revoked_method() noexcept {
    tn_raise(
        tn_error_new(TN_WRONG_STATE, "only a reload that failed gave the object this interface"));
    return tn_value_none();
}

} // namespace

const tn_slot* Bindings::find(const tn_view& view, std::size_t level) const noexcept {
    const Binding* const found = index_.find(view.hash + level, [&](const Binding& other) {
        return other.view == &view && other.level == level && !other.is_revoked;
    });
    return found ? found->slots.data() : nullptr;
}

const tn_slot* Bindings::bind(const tn_view& view, const Layout& layout, std::size_t level) {
    if (const tn_slot* known = find(view, level)) return known;
    std::vector<tn_slot> matched = view.match(layout, level);
    matched.reserve(1); // The result must not be null, even for an interface without methods.
    const Lock lock(mutex_);
    if (const tn_slot* known = find(view, level)) return known;
    const Binding& added = bindings_.emplace_back(view, level, std::move(matched), is_provisional_);
    index_.insert(added);
    if (!is_provisional_) cache(added, layout);
    return added.slots.data();
}

// Each place in the gate's cache is written only once, since callers read it without a lock.
void Bindings::cache(const Binding& binding, const Layout& layout) noexcept {
    const tn_view& view = *binding.view;
    if (binding.level != layout.level() || gate_.views[view.index]) return;
    gate_.slots[view.index] = binding.slots.data();
    __atomic_store_n(&gate_.views[view.index], &view, __ATOMIC_RELEASE);
}

std::vector<Bindings::Replacement> Bindings::match(const Layout& next) {
    const Lock lock(mutex_);
    std::vector<Replacement> replacements;
    replacements.reserve(bindings_.size());
    for (Binding& each : bindings_)
        if (!each.is_revoked)
            replacements.push_back({each.slots.data(), each.view->match(next, each.level)});
    return replacements;
}

void Bindings::swap(std::vector<Replacement>& replacements) noexcept {
    const Lock lock(mutex_);
    for (Replacement& each : replacements)
        std::swap_ranges(each.slots.begin(), each.slots.end(), each.target);
    is_provisional_ = true;
}

void Bindings::confirm(const Layout& layout) noexcept {
    const Lock lock(mutex_);
    is_provisional_ = false;
    for (Binding& each : bindings_) {
        if (!std::exchange(each.is_provisional, false)) continue;
        const auto match_again = [&] { each.view->match(layout, each.level, each.slots.data()); };
        each.is_revoked = guard(nullptr, match_again) != TN_OK;
        if (each.is_revoked)
            std::ranges::fill(each.slots, tn_slot{reinterpret_cast<tn_fn>(revoked_method), 0});
        else
            cache(each, layout);
    }
}

} // namespace tenon::core
