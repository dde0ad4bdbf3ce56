#include "base/suggest.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tenon::core {
namespace {

constexpr std::size_t longest_compared = 256; // Comparing two names takes quadratic time.
constexpr std::size_t most_suggested = 3;

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string suggest(std::string_view wanted, const std::vector<std::string_view>& names) {
    if (wanted.empty() || wanted.size() > longest_compared) return {};
    std::size_t best = std::max<std::size_t>(2, wanted.size() / 3);
    std::vector<std::string_view> nearest;
    for (const std::string_view name : names) {
        if (name.size() > longest_compared) continue;
        const bool is_part =
            name.size() > wanted.size() &&
            (name.ends_with(wanted) || (name.starts_with(wanted) && name[wanted.size()] == '_'));
        const std::size_t distance = is_part ? 1 : edit_distance(wanted, name);
        if (distance < best) nearest.clear();
        best = std::min(best, distance);
        if (distance == best && nearest.size() < most_suggested) nearest.push_back(name);
    }
    return nearest.empty() ? "" : fmt::format("; did you mean {}?", fmt::join(nearest, " or "));
}

} // namespace tenon::core
