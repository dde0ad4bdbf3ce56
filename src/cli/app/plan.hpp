// An app file that has been checked against its plugins.
#pragma once

#include "cli/app/file.hpp"
#include "cli/session.hpp"

namespace tenon::cli {

struct PlannedObject {
    Type type;
    std::vector<std::pair<Word, Value>> properties;
    std::vector<std::pair<Word, std::string>> links; // With an empty path for none.
};

struct Plan {
    // Loads the plugins and makes the queues, but creates none of the objects. `settings` are those
    // of the command line.
    Plan(const AppFile& app, const Words& settings, Session& session);

    std::map<std::string, Queue> queues;
    std::vector<PlannedObject> objects; // One for each of the file's.
};

} // namespace tenon::cli
