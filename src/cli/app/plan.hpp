// Checks an app file against the types in its plugins, and works out the values to give each
// object.
#pragma once

#include "cli/app/file.hpp"
#include "cli/common/session.hpp"

namespace tenon::cli {

struct PlannedObject {
    Type type;
    Ref<> proxy; // It is set for an object of another app.
    std::vector<std::pair<SourceText, Value>> arguments;
    std::vector<std::pair<SourceText, Value>> properties;
    // Pairs each link's name with its target's path. An empty path clears the link.
    std::vector<std::pair<SourceText, std::string>> links;
};

struct Plan {
    // Loads the plugins, connects to other apps and creates the queues, but creates no object.
    // `settings` holds the --set options of the command line. Throws all the mistakes that it
    // finds.
    Plan(const AppFile& app, const Words& settings, Session& session);

    std::map<std::string, Remote> remotes;
    std::map<std::string, Queue> queues;
    std::vector<PlannedObject> objects; // `objects[i]` belongs to `AppFile::objects[i]`.
};

} // namespace tenon::cli
