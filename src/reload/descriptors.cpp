#include "reload/descriptors.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "value/value.hpp"

namespace tenon::core {
namespace {

// The integers that lie in the same part of a container's elements, or else one integer alone.
struct Column {
    bool has_more_closed_than(std::size_t margin) const noexcept {
        return closed.size() > open.size() + margin;
    }

    std::set<std::int64_t> open;
    std::set<std::int64_t> closed;
};

// A program may keep the numbers of descriptors that it has closed. Leaving a descriptor open does
// less harm than closing one that is in use, so it takes many such numbers to show other data. With
// far more of them, the rest of the column is not read.
constexpr std::size_t margin_for_other_data = 64;
constexpr std::size_t margin_to_stop = 4096;

template <class Test> struct Columns {
    void add(tn_value value) {
        const tn_kind kind = tn_value_kind(value);
        if (kind == TN_KIND_INT && tn_value_shape(value) == 0 && value.as.i >= 0) {
            if (Column& column = all[path]; !column.has_more_closed_than(margin_to_stop))
                (is_open(value.as.i) ? column.open : column.closed).insert(value.as.i);
        } else if (kind == TN_KIND_ARRAY && tn_value_number(value) == TN_I32) {
            for (std::size_t i = 0; i < tn_value_size(value); ++i) add(element_of(value, i));
        } else if (has_items(value)) {
            const std::span<const tn_value> items = items_of(value);
            for (std::size_t i = 0; i < items.size(); ++i) {
                path.push_back(kind == TN_KIND_LIST ? 0 : kind == TN_KIND_MAP ? i % 2 : i);
                add(items[i]);
                path.pop_back();
            }
        }
    }

    // A path lists the fields that lead to a column. A map's keys count as field 0, and its values
    // as 1.
    using Path = std::vector<std::size_t>;

    Test is_open;
    Path path{};
    std::map<Path, Column> all{};
};

template <class Test> Columns(Test) -> Columns<Test>;

// `is_element` is true below a container, an optional or a variant.
void find_contents(const Shape& shape, bool is_element,
                   std::set<std::pair<const Shape*, bool>>& seen,
                   DescriptorSearch::Contents& found) {
    using enum Shape::Form;
    if (!seen.emplace(&shape, is_element).second) return;
    found.has_numbers |= shape.form == Any ||
                         (shape.form == Number && shape.number != TN_F32 && shape.number != TN_F64);
    found.has_struct_elements |= is_element && shape.has_fields();
    const bool is_fixed = shape.has_fields() || shape.form == Array || shape.form == Tuple;
    for (const Shape* each : shape.parts)
        find_contents(*each, is_element || !is_fixed, seen, found);
}

} // namespace

DescriptorSearch::DescriptorSearch() noexcept : limit_(getdtablesize()) {}

DescriptorSearch::Contents DescriptorSearch::contents_of(const Shape& shape) {
    if (const auto known = contents_.find(&shape); known != contents_.end()) return known->second;
    Contents found;
    std::set<std::pair<const Shape*, bool>> seen;
    find_contents(shape, false, seen, found);
    return contents_[&shape] = found;
}

bool DescriptorSearch::is_open(std::int64_t number) {
    if (number >= limit_) return false;
    const auto [entry, is_new] = is_open_.try_emplace(static_cast<int>(number));
    if (is_new) entry->second = fcntl(entry->first, F_GETFD) >= 0;
    return entry->second;
}

void DescriptorSearch::add(tn_value value, std::vector<int>& found) {
    Columns columns{[this](std::int64_t number) { return is_open(number); }};
    columns.add(value);
    for (const auto& [path, column] : columns.all)
        if (!column.has_more_closed_than(margin_for_other_data))
            for (const std::int64_t each : column.open) found.push_back(static_cast<int>(each));
}

void ForeignDescriptors::check(tn_value old, tn_value constructed, std::string_view title) const {
    const auto columns_of = [](tn_value value, const std::set<int>& open) {
        Columns columns{[&](std::int64_t number) {
            return std::in_range<int>(number) && open.contains(static_cast<int>(number));
        }};
        columns.add(value);
        return std::move(columns.all);
    };
    // If the new code has opened fewer descriptors, a number may now stand for another file.
    const bool has_reopened_all = here.size() >= there.size();
    auto made = columns_of(constructed, here);
    for (const auto& [path, column] : columns_of(old, there)) {
        const Column& initial = made[path];
        if (!column.closed.empty() || !initial.closed.empty()) continue;
        for (const std::int64_t each : column.open)
            if (initial.open.empty() ? !has_reopened_all || !here.contains(static_cast<int>(each))
                                     : !initial.open.contains(each))
                fail(TN_WRONG_STATE,
                     "{} holds {}, which is a descriptor that works only in the old process; put "
                     "it in TENON_FRESH and open it in a hook, or if it is only a number, reload "
                     "when it has another value",
                     title, each);
    }
}

} // namespace tenon::core
