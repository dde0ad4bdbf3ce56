#include "value/enumerators.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include <fmt/ranges.h>

#include "value/format.hpp"
#include "value/matching.hpp"
#include "value/numbers.hpp"

namespace tenon::core {
namespace {

// Translates a value that is no enumerator. If it is a combination of flags, each flag is found by
// its name. Any other number stays as it is, provided that no flag in it has moved.
std::optional<tn_value> translate_unnamed(tn_value value, const Matching& matching) {
    std::uint64_t named = 0;
    std::uint64_t translated = 0;
    for (std::size_t i = 0; i < matching.targets.size(); ++i) {
        const std::uint64_t flag = matching.from.labels[i].value;
        if (!std::has_single_bit(flag) || !(value.as.u & flag)) continue;
        if (matching.targets[i] == Matching::none) return std::nullopt;
        named |= flag;
        translated |= matching.to.labels[matching.targets[i]].value;
    }
    if (translated != named) {
        if (named != value.as.u || std::popcount(translated) != std::popcount(named))
            return std::nullopt;
        value = tn_value_uint(translated);
    }
    if (const Shape::Label* const taken = matching.to.enumerator(value.as.u))
        fail(TN_OUT_OF_RANGE,
             "{} has no name in the old {}, and would become the new enumerator {}", value.as.u,
             matching.from.subject, taken->name);
    return fit_number(value, matching.to.number, false);
}

// Returns true for a name such as `last`, `kMinLevel` or `COLOUR_MAX`. As another name for a value,
// it marks an end of the list, and moves when the list grows.
bool marks_an_end(std::string_view name) {
    std::string words = " ";
    for (std::size_t i = 0; i < name.size(); ++i) {
        const bool is_capital = name[i] >= 'A' && name[i] <= 'Z';
        if (is_capital && i > 0 && name[i - 1] >= 'a') words += ' ';
        words +=
            name[i] == '_' ? ' ' : static_cast<char>(is_capital ? name[i] - 'A' + 'a' : name[i]);
    }
    words += ' ';
    return std::ranges::any_of(
        std::array{" first ", " last ", " min ", " max ", " begin ", " end ", " lowest ",
                   " highest ", " latest "},
        [&](const char* each) { return words.find(each) != std::string::npos; });
}

// The enumerator at `first` is the first name of its value that both versions have. This fails if a
// later name of that value now stands for something else, since either could be meant.
void check_aliases(const Matching& matching, std::size_t first) {
    const std::vector<Shape::Label>& old = matching.from.labels;
    const auto new_value = [&](std::size_t i) {
        return matching.to.labels[matching.targets[i]].value;
    };
    for (std::size_t i = first + 1; i < old.size(); ++i)
        if (old[i].value == old[first].value && matching.targets[i] != Matching::none &&
            new_value(i) != new_value(first) && !marks_an_end(old[i].name))
            fail(TN_OUT_OF_RANGE,
                 "{} and {} are one value of the old {}, and two of the new, so either could be "
                 "meant",
                 old[first].name, old[i].name, matching.from.subject);
}

} // namespace

tn_value enumerator_named(std::string_view name, const Shape& to) {
    if (to.index_of(name) == to.labels.size()) no_enumerator(name, to);
    return tn_shape_enumerator(to.id, to.index_of(name));
}

tn_value translate_enumerator(tn_value value, const Shape& to) {
    const Matching& matching = Matching::of(shape_of(value), to);
    bool is_named = false;
    for (std::size_t i = 0; i < matching.targets.size(); ++i) {
        if (matching.from.labels[i].value != value.as.u) continue;
        is_named = true;
        if (matching.targets[i] == Matching::none) continue;
        check_aliases(matching, i);
        return tn_shape_enumerator(to.id, matching.targets[i]);
    }
    const std::optional<tn_value> number =
        is_named ? std::nullopt : translate_unnamed(value, matching);
    if (!number) no_enumerator(format(value), to);
    return tn_value_enumerator(to.id, *number);
}

void no_enumerator(std::string_view text, const Shape& to) {
    std::vector<std::string_view> names;
    names.reserve(to.labels.size());
    for (const Shape::Label& label : to.labels) names.push_back(label.name);
    fail(TN_OUT_OF_RANGE, "{:.60} is not a {}; use one of {}", text, to.subject,
         fmt::to_string(fmt::join(names, ", ")));
}

} // namespace tenon::core
