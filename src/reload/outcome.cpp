#include "reload/outcome.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

namespace tenon::core {

// A file that was loaded in place may have been replaced, and its symbols are then not known.
std::vector<std::string> describe_unlisted_statics(const Replacements& replacements) {
    constexpr std::size_t most_names = 8;
    std::vector<std::string> sentences;
    for (const Replacements::Member& each : replacements) {
        std::vector<std::string> names;
        guard(nullptr, [&] { names = each.old->changed_unlisted_statics(); });
        if (names.empty()) continue;
        const std::size_t further = names.size() - std::min(names.size(), most_names);
        names.resize(names.size() - further);
        sentences.push_back(
            fmt::format("{}: these statics start afresh, since no TENON_STATIC lists them: {}{}",
                        each.plugin.name, fmt::join(names, ", "),
                        further > 0 ? fmt::format(" and {} more", further) : ""));
    }
    return sentences;
}

void note_moves(const std::list<StaticsMove>& statics, const std::list<ClassMove>& classes,
                const std::list<ProcessMove>& processes, tn_report& report) {
    std::vector<std::string>& changes = report.changes;
    for (const StaticsMove& move : statics)
        for (const Remark& each : summarise(move.plan()))
            changes.push_back(fmt::format("{}: {}", move.plan().name, each.text));
    std::map<std::string, std::size_t> counts;
    for (const ClassMove& move : classes) {
        for (const Remark& each : move.summarise())
            changes.push_back(fmt::format("{}: {}", move.type_name(), each.text));
        const std::size_t dead = move.count_dead();
        if (dead < move.size()) counts[move.type_name()] += move.size() - dead;
        if (dead > 0)
            changes.push_back(fmt::format(
                "{}: {} had died with the old process, and must be revived", move.type_name(),
                dead == 1 ? "1 object" : fmt::format("{} objects", dead)));
    }
    report.moved.assign(counts.begin(), counts.end());
    for (const ProcessMove& each : processes)
        std::ranges::move(each.changes(), std::back_inserter(changes));
}

void note_spared_files(const FileProtection& files, std::string_view type,
                       std::vector<std::string>& changes) {
    if (!files.spared().empty())
        changes.push_back(
            fmt::format("{}: an old state's destructor was not allowed to {}", type, files.harm()));
    if (files.spared_descriptor() >= 0)
        changes.push_back(fmt::format(
            "{}: an old state's destructor was kept from closing descriptor {}, since that number "
            "has been carried over; put such a member in TENON_KEEP",
            type, files.spared_descriptor()));
}

} // namespace tenon::core
