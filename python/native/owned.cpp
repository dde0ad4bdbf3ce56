#include "owned.hpp"

#include <algorithm>
#include <unordered_set>
#include <vector>

namespace tenon::python {
namespace {

bool holds_handles(const tn_value& value) noexcept {
    const tn_kind kind = tn_value_kind(value);
    return kind == TN_KIND_OBJECT || kind == TN_KIND_FUNCTION || kind == TN_KIND_BOXED ||
           std::ranges::any_of(items_of(value), holds_handles);
}

std::unordered_set<Kept*>& all_kept() {
    static auto* const all = new std::unordered_set<Kept*>;
    return *all;
}

} // namespace

std::span<const tn_value> items_of(tn_value value) noexcept {
    std::size_t count = 0;
    switch (tn_value_kind(value)) {
    case TN_KIND_LIST: count = tn_value_size(value); break;
    case TN_KIND_MAP: count = 2 * tn_value_size(value); break;
    case TN_KIND_VARIANT: count = 2; break;
    case TN_KIND_RECORD:
        while (tn_shape_label(tn_value_shape(value), count)) ++count;
        break;
    default: break;
    }
    return {static_cast<const tn_value*>(value.as.data), count};
}

void clear_values(std::span<tn_value> values) noexcept {
    stop_if_abandoned();
    const auto clear = [values] {
        for (tn_value& each : values) tn_value_clear(&each);
    };
    if (std::ranges::none_of(values, holds_handles)) return clear();
    const WithoutGil unlocked;
    clear();
}

Kept::Kept(PyObject* object) : object_(Ref::share(object)) { all_kept().insert(this); }
Kept::~Kept() { all_kept().erase(this); }

std::size_t Kept::count() { return all_kept().size(); }

void Kept::release_all() {
    std::vector<Ref> released; // Freeing an object may run any code.
    for (Kept* each : all_kept()) released.push_back(std::move(each->object_));
}

} // namespace tenon::python
