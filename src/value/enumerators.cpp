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
                   " highest "},
        [&](const char* each) { return words.find(each) != std::string::npos; });
}

// `names` has the indices of all the names of one old value that the new enum has too. This returns
// the index of the name that the value follows.
std::size_t choose_name(const Matching& matching, std::vector<std::size_t> names) {
    const auto name_of = [&](std::size_t i) -> auto& { return matching.from.labels[i].name; };
    const auto is_mark = [&](std::size_t i) { return marks_an_end(name_of(i)); };
    const auto new_value = [&](std::size_t i) {
        return matching.to.labels[matching.targets[i]].value;
    };
    if (!std::ranges::all_of(names, is_mark)) std::erase_if(names, is_mark);
    for (const std::size_t each : names)
        if (new_value(each) != new_value(names.front()))
            fail(TN_OUT_OF_RANGE,
                 "{} and {} are one value of the old {}, and two of the new, so either could be "
                 "meant",
                 name_of(names.front()), name_of(each), matching.from.subject);
    return names.front();
}

} // namespace

tn_value enumerator_named(std::string_view name, const Shape& to) {
    if (to.index_of(name) == to.labels.size()) no_enumerator(name, to);
    return tn_shape_enumerator(to.id, to.index_of(name));
}

tn_value translate_enumerator(tn_value value, const Shape& to) {
    const Matching& matching = Matching::of(shape_of(value), to);
    bool is_named = false;
    std::optional<std::size_t> first;
    std::vector<std::size_t>
        names; // This stays empty, and allocates nothing, for a value with one name.
    for (std::size_t i = 0; i < matching.targets.size(); ++i) {
        if (matching.from.labels[i].value != value.as.u) continue;
        is_named = true;
        if (matching.targets[i] == Matching::none) continue;
        if (first && names.empty()) names.push_back(*first);
        if (first)
            names.push_back(i);
        else
            first = i;
    }
    if (first)
        return tn_shape_enumerator(
            to.id,
            matching.targets[names.empty() ? *first : choose_name(matching, std::move(names))]);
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
