// Tells which file descriptors the plugins of a child process have opened.
#pragma once

#include <set>

namespace tenon::core {

// Call this before the process loads its plugin.
void note_descriptors_of_child();

// Returns the open descriptors, except Tenon's own and those that the process had beforehand.
std::set<int> descriptors_of_plugins();

} // namespace tenon::core
