// Implements `tenon graph`, which draws plugins' types or an app's objects in Graphviz's DOT
// language.
#pragma once

#include "cli/common/words.hpp"

namespace tenon::cli {

// Prints the graph. Returns 1 if any plugin could not be read, and otherwise 0.
int graph(const Words& paths);

} // namespace tenon::cli
