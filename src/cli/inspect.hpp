// Implements `tenon inspect` and `tenon diff`, which read plugins' manifests and run no plugin
// code.
#pragma once

#include "cli/common/words.hpp"

namespace tenon::cli {

// Prints the contents of the plugins. Returns 1 if any could not be read, and otherwise 0.
int inspect(const Words& paths, bool as_json);

// Prints the changes. Returns 0 if the new plugin can replace the old one live, and otherwise 1.
// `paths` has an old and a new file for each plugin of a reload.
int diff(const Words& paths);

} // namespace tenon::cli
