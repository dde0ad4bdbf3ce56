// Replacing a loaded plugin's code under its live objects. It happens whole or not at all.
#pragma once

#include "plugin/plugin.hpp"

namespace tenon::core {

// Interprets the timeout that tn_plugin_reload or tn_plugin_watch has been given. Zero stands for
// the default of five seconds, and a negative timeout means not to wait at all.
Clock::duration reload_timeout(std::int64_t nanoseconds) noexcept;

// If `path` is null, the new code comes from the path that the plugin was last loaded from. The
// timeout limits the wait for running calls and queued work.
std::unique_ptr<tn_report> reload(tn_plugin& plugin, const char* path, Clock::duration timeout);

} // namespace tenon::core
