#include "reload/descriptors.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fcntl.h>

#include "value/value.hpp"

namespace tenon::core {
namespace {

// The integers that lie in the same part of a container's elements, or else one integer alone.
struct Column {
    std::vector<int> numbers;
    bool has_other_data = false;
};

// A column's key lists the fields that lead to it. A map's keys count as field 0, and its values
// as 1.
using Columns = std::map<std::vector<std::size_t>, Column>;

void add_to_columns(tn_value value, std::vector<std::size_t>& way, Columns& columns) {
    const tn_kind kind = tn_value_kind(value);
    if (kind == TN_KIND_INT && tn_value_shape(value) == 0 && value.as.i >= 0) {
        Column& column = columns[way];
        column.has_other_data = column.has_other_data || !std::in_range<int>(value.as.i) ||
                                fcntl(static_cast<int>(value.as.i), F_GETFD) < 0;
        if (!column.has_other_data) column.numbers.push_back(static_cast<int>(value.as.i));
    } else if (kind == TN_KIND_ARRAY && tn_value_number(value) == TN_I32) {
        for (std::size_t i = 0; i < tn_value_size(value); ++i)
            add_to_columns(element_of(value, i), way, columns);
    } else if (has_items(value)) {
        const std::span<const tn_value> items = items_of(value);
        for (std::size_t i = 0; i < items.size(); ++i) {
            way.push_back(kind == TN_KIND_LIST ? 0 : kind == TN_KIND_MAP ? i % 2 : i);
            add_to_columns(items[i], way, columns);
            way.pop_back();
        }
    }
}

} // namespace

void add_possible_descriptors(tn_value value, std::vector<int>& found) {
    Columns columns;
    std::vector<std::size_t> way;
    add_to_columns(value, way, columns);
    for (const auto& [key, column] : columns)
        if (!column.has_other_data) std::ranges::copy(column.numbers, std::back_inserter(found));
}

} // namespace tenon::core
