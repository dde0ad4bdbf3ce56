// Using a name may load the plugin that has it, and loading a plugin registers names. So the layers
// that look names up have to call the loader, which lies above them. They do so only through this
// interface, which plugin/loader.cpp implements.
#pragma once

#include <string>
#include <string_view>

#include "lifetime/runtime.hpp"

namespace tenon::core {

class Discovery : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::Discovery;
    using Service::Service;

    // Looks for more types and helpers. It runs the exports that the host has queued since the last
    // call. It also adds to the catalogue the plugins that are linked into the program and, the
    // first time, those on the search path. Returns false if there was nothing to do.
    virtual bool find_more() = 0;

    // Loads the plugin called `plugin`, which a scan has found. `wanted` is the type or helper that
    // the plugin is needed for, and appears in error messages.
    virtual void load(const std::string& plugin, std::string_view wanted) = 0;
};

} // namespace tenon::core
