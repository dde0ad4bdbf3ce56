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

    // Registers the exports that the host has queued since the last call, and adds to the catalogue
    // any plugins that it has not looked for yet. Returns false if there was nothing to do.
    virtual bool find_more() = 0;

    // Loads a plugin from the catalogue. Errors name `wanted`, the type or helper that needs it.
    virtual void load(const std::string& plugin, std::string_view wanted) = 0;
};

} // namespace tenon::core
