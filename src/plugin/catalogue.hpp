// Finding plugins without running them. What is found is offered to the runtime's plugins and
// types.
#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "base/failure.hpp"
#include "base/platform/environment.hpp"
#include "base/turn.hpp"
#include "plugin/image.hpp"

struct tn_plugin;

namespace tenon::core {

class Runtime;

class Catalogue {
public:
    explicit Catalogue(Runtime& runtime) : runtime_(runtime) {}

    // Takes in the plugins that are linked into the program and, once, the search path. False if
    // there was nothing to do. It is put off until then, so that the host can set an error handler.
    bool update();

    std::vector<const tn_plugin*> scan(const std::string& directory);

private:
    using Problems = std::vector<Failure>;

    // These two need the turn.
    std::vector<const tn_plugin*> read_directory(const std::string& given, Problems& problems);
    void offer(tn_plugin& plugin, Origin origin, const Manifest& manifest) const;

    void report(const Problems& problems) const noexcept;

    Runtime& runtime_;
    Turnstile turnstile_;
    std::atomic<bool> has_searched_ = false;
    std::atomic<std::size_t> linked_ = 0; // How many of those it has.
    const std::string search_path_ = environment("TENON_PLUGIN_PATH");
    std::map<std::string, std::vector<tn_plugin*>> by_directory_;
};

} // namespace tenon::core
