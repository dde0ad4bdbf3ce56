// What a host does for its isolated plugins, apart from reloading them.
#pragma once

#include "plugin/plugin.hpp"

namespace tenon::core {

// Loads the plugin at `path` in a child process, which `launcher` starts.
void load_isolated(tn_runtime& runtime, const char* path, bridge::Launcher launcher,
                   tn_plugin** plugin);

// Serves a request that the child process of `code` has made through its HostProcess.
OwnedValue serve_child(Generation& code, const bridge::Request& request);

// Gives a proxy whose process has died a new object, which is created from `state`.
void revive_proxy(Object& dead, tn_value state, bool starts);

} // namespace tenon::core
