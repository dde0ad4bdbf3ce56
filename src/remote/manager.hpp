// The manager is an ordinary object whose methods load, reload and examine a runtime's plugins, so
// that another process can do those things by calling it. docs/processes.md lists the methods.
#pragma once

#include <tenon/tenon.hpp>

namespace tenon::remote {

// Plugins are loaded and objects are made on `queue`, unless that is null.
Ref<> make_manager(tn_runtime& runtime, const Queue& queue);

} // namespace tenon::remote
