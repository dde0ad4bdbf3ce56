// Words what a reload has done, for its report.
#pragma once

#include <list>

#include "reload/move.hpp"
#include "reload/process_move.hpp"
#include "reload/statics.hpp"

namespace tenon::core {

// Returns a sentence for each plugin whose old code has changed statics that it does not list. This
// reads the plugins' files, so call it before the gates close.
std::vector<std::string> describe_unlisted_statics(const Replacements& replacements);

// Counts the objects that move, and adds a sentence for each change of state. Call this before the
// objects take their new states.
void note_moves(const std::list<StaticsMove>& statics, const std::list<ClassMove>& classes,
                const std::list<ProcessMove>& processes, tn_report& report);

// Adds a sentence for what the destructor of `type` has been kept from doing to the old states.
void note_spared_files(const FileProtection& files, std::string_view type,
                       std::vector<std::string>& changes);

} // namespace tenon::core
