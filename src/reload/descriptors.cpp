#include "reload/descriptors.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fcntl.h>

#include "value/value.hpp"

namespace tenon::core {
namespace {

// The integers that lie in the same part of a container's elements, or else one integer alone.
struct Column {
    // A program may keep the numbers of descriptors that it has closed. Leaving a descriptor open
    // does less harm than closing one that is in use, so it takes many such numbers to decide.
    bool is_other_data() const noexcept { return not_open > open.size() + 64; }

    void add(std::int64_t number) {
        if (!std::in_range<int>(number))
            ++not_open;
        else if (const int descriptor = static_cast<int>(number); !open.contains(descriptor))
            fcntl(descriptor, F_GETFD) >= 0 ? void(open.insert(descriptor)) : void(++not_open);
    }

    std::set<int> open;
    std::size_t not_open = 0;
};

// A column's key lists the fields that lead to it. A map's keys count as field 0, and its values
// as 1.
using Columns = std::map<std::vector<std::size_t>, Column>;

void add_to_columns(tn_value value, std::vector<std::size_t>& path, Columns& columns) {
    const tn_kind kind = tn_value_kind(value);
    if (kind == TN_KIND_INT && tn_value_shape(value) == 0 && value.as.i >= 0) {
        if (Column& column = columns[path]; !column.is_other_data()) column.add(value.as.i);
    } else if (kind == TN_KIND_ARRAY && tn_value_number(value) == TN_I32) {
        for (std::size_t i = 0; i < tn_value_size(value); ++i)
            add_to_columns(element_of(value, i), path, columns);
    } else if (has_items(value)) {
        const std::span<const tn_value> items = items_of(value);
        for (std::size_t i = 0; i < items.size(); ++i) {
            path.push_back(kind == TN_KIND_LIST ? 0 : kind == TN_KIND_MAP ? i % 2 : i);
            add_to_columns(items[i], path, columns);
            path.pop_back();
        }
    }
}

} // namespace

void add_possible_descriptors(tn_value value, std::vector<int>& found) {
    Columns columns;
    std::vector<std::size_t> path;
    add_to_columns(value, path, columns);
    for (const auto& [key, column] : columns)
        if (!column.is_other_data()) std::ranges::copy(column.open, std::back_inserter(found));
}

} // namespace tenon::core
