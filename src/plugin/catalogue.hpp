// The catalogue finds plugins and reads their manifests without running any of their code. It then
// "offers" each one: the runtime learns its types and helpers, and loads it when one is first used.
#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "base/platform/environment.hpp"
#include "plugin/plugin.hpp"

namespace tenon::core {

class Catalogue final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::Catalogue;
    using Service::Service;

    // Adds the plugins that are linked into the program and, the first time, those on the search
    // path. Returns false if there was nothing to do. It is first called by a look-up, not when the
    // runtime is created, so that the host can set an error handler to hear of skipped files.
    bool update();

    // Adds the plugins in a directory, drops those that have gone from it, and returns those found.
    std::vector<const tn_plugin*> scan(const std::string& directory);

    // A child process uses these three functions for the plugins that its host knows. `fetch` is
    // the host's function that gives a plugin's code. add_from_host() does nothing if the catalogue
    // has a plugin of that name already, and reads the manifest from `path` if `records` is empty.
    void set_host(OwnedValue fetch) noexcept { fetch_ = std::move(fetch); }
    void add_from_host(const std::string& path, std::string_view records);
    Image read_from_host(const std::string& plugin) const;

private:
    using Problems = std::vector<Failure>;

    // Hold a Turn on `changing_` while calling either of these two functions.
    std::vector<const tn_plugin*> read_directory(const std::string& given, Problems& problems);
    void offer(tn_plugin& plugin, Origin origin, const Manifest& manifest) const;

    void report(const Problems& problems) const noexcept;

    const std::string search_path_ = environment("TENON_PLUGIN_PATH");

    OwnedValue fetch_; // It is set once, before any plugin of the host is added.

    // Only a thread that holds a Turn on this turnstile may change the fields below.
    Turnstile changing_;
    std::atomic<bool> has_searched_ = false;
    std::atomic<std::size_t> linked_ = 0; // How many of linked_modules() are in the catalogue.
    std::map<std::string, std::vector<tn_plugin*>> by_directory_;
};

} // namespace tenon::core
