// Implements `tenon inspect` and `tenon diff`, which read plugins' manifests and run no plugin
// code.
#pragma once

#include "cli/common/words.hpp"

namespace tenon::cli {

// Prints the contents of the plugins. Returns 1 if any could not be read, and otherwise 0.
int inspect(const Words& paths, bool as_json);

// Prints what differs between old and new versions of plugins. `paths` holds pairs of files, each
// an old version followed by its new version. Returns 0 if one reload can replace all the old
// versions by the new, and otherwise 1.
int diff(const Words& paths);

} // namespace tenon::cli
