#include "type/bindings.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

// revoked_method() and changed_method() fill the slots of methods that can no longer be called.
// They can stand in for a method of any signature, because a caller ignores the result of a method
// that has raised an error.
tn_value revoked_method() noexcept {
    tn_raise(
        tn_error_new(TN_WRONG_STATE, "only a reload that failed gave the object this interface"));
    return tn_value_none();
}

tn_value changed_method() noexcept {
    tn_raise(tn_error_new(TN_WRONG_STATE, "a reload has changed this method, and the caller's code "
                                          "is not of the same version as the object's"));
    return tn_value_none();
}

// Returns a slot for each of the view's methods. If the layout lacks a method or has changed its
// signature, that method's slot raises an error when called.
std::vector<tn_slot> match_in_part(const tn_view& view, const Layout& layout, std::size_t level) {
    std::vector<tn_slot> slots;
    for (const tn_view::Method& method : view.methods) {
        const tn_slot found = view.try_match(layout, level, method);
        slots.push_back(found.call ? found : tn_slot{reinterpret_cast<tn_fn>(changed_method), 0});
    }
    return slots;
}

// A dummy view, which overwrites a revoked binding's key in the gate's cache. No caller asks for
// this view, so look-ups of that entry miss from then on.
constinit const tn_cast_key revoked_view{};

} // namespace

const tn_slot* Bindings::find(const tn_view& view, std::size_t level) const noexcept {
    const Binding* const found = index_.find(view.hash + level, [&](const Binding& other) {
        return other.view == &view && other.level == level && !other.is_revoked;
    });
    return found ? found->slots.data() : nullptr;
}

const tn_slot* Bindings::bind(const tn_view& view, const Layout& layout, std::size_t level) {
    if (const tn_slot* known = find(view, level)) return known;
    const Layout* const next = expected_;
    std::vector<tn_slot> matched;
    try {
        matched = view.match(layout, level);
    } catch (const Failure&) {
        if (!next) throw;
        view.match(*next, level);
        matched = match_in_part(view, layout, level);
    }
    // Allocate even for an interface without methods, so that the returned data() is not null.
    matched.reserve(1);
    const Lock lock(mutex_);
    if (const tn_slot* known = find(view, level)) return known;
    const bool is_provisional = is_provisional_ || next;
    const Binding& added = bindings_.emplace_back(view, level, std::move(matched), is_provisional);
    index_.insert(added);
    if (!is_provisional) cache(added, layout);
    return added.slots.data();
}

std::string_view Bindings::method_at(const void* address) {
    const Lock lock(mutex_);
    for (const Binding& each : bindings_)
        for (std::size_t i = 0; i < each.slots.size(); ++i)
            if (&each.slots[i] == address) return each.view->methods[i].name;
    return {};
}

// Each place in the gate's cache is written only once, since callers read it without a lock.
void Bindings::cache(const Binding& binding, const Layout& layout) noexcept {
    const tn_view& view = *binding.view;
    if (binding.level != layout.level() || gate_.views[view.index]) return;
    gate_.bound[view.index] = binding.slots.data();
    __atomic_store_n(&gate_.views[view.index], &view, __ATOMIC_RELEASE);
}

// The views are matched to `next` without holding `mutex_`, because composing the error for a
// mismatch calls the dynamic linker, which must not be called under a lock.
std::vector<Bindings::Replacement> Bindings::match(const Layout& next,
                                                   const std::vector<linker::Extent>& departing) {
    std::vector<Binding*> live;
    {
        const Lock lock(mutex_);
        for (Binding& each : bindings_)
            if (!each.is_revoked) live.push_back(&each);
    }
    std::vector<Replacement> replacements;
    replacements.reserve(live.size());
    for (Binding* each : live) {
        try {
            replacements.push_back(
                {each->slots.data(), each->view->match(next, each->level), nullptr});
        } catch (const Failure&) {
            if (!each->view->is_used_only_in(departing)) throw;
            replacements.push_back({each->slots.data(),
                                    match_in_part(*each->view, next, each->level),
                                    &each->is_revoked});
        }
    }
    return replacements;
}

void Bindings::revoke_unfit(const std::vector<Replacement>& replacements) noexcept {
    const Lock lock(mutex_);
    for (const Replacement& each : replacements) {
        if (!each.to_revoke) continue;
        *each.to_revoke = true;
        for (std::size_t i = 0; i < TN_CAST_CACHE_SIZE; ++i)
            if (gate_.bound[i] == each.target)
                __atomic_store_n(&gate_.views[i], reinterpret_cast<const tn_view*>(&revoked_view),
                                 __ATOMIC_RELEASE);
    }
}

void Bindings::swap(std::vector<Replacement>& replacements) noexcept {
    const Lock lock(mutex_);
    for (Replacement& each : replacements)
        std::swap_ranges(each.slots.begin(), each.slots.end(), each.target);
    is_provisional_ = true;
    expected_ = nullptr;
}

void Bindings::confirm(const Layout& layout) noexcept {
    const Lock lock(mutex_);
    is_provisional_ = false;
    expected_ = nullptr;
    for (Binding& each : bindings_) {
        if (!std::exchange(each.is_provisional, false) || each.is_revoked) continue;
        const tn_view& view = *each.view;
        bool fits = layout.ancestor(each.level).members.table(view.interface) != nullptr;
        for (std::size_t i = 0; i < view.methods.size(); ++i) {
            each.slots[i] = view.try_match(layout, each.level, view.methods[i]);
            fits &= each.slots[i].call || view.methods[i].optional;
        }
        each.is_revoked = !fits;
        if (fits)
            cache(each, layout);
        else
            std::ranges::fill(each.slots, tn_slot{reinterpret_cast<tn_fn>(revoked_method), 0});
    }
}

} // namespace tenon::core
