// The whole runtime: one with plugins.
#pragma once

#include <map>

#include <tenon/plugin.h>

#include "call/helper_table.hpp"
#include "dispatch/dispatcher.hpp"
#include "plugin/catalogue.hpp"
#include "plugin/plugin.hpp"

namespace tenon::core {

class Runtime final : public tn_runtime {
public:
    static Runtime& of(tn_runtime* runtime) {
        return static_cast<Runtime&>(require(runtime, "the runtime"));
    }

    void open();
    void close() noexcept override;
    void check_queue(tn_object* queue) const override;
    void post(tn_object* queue, std::unique_ptr<Job> job) const override;
    void publish(std::string_view plugin, const Owner* outgoing,
                 const Owner* incoming) noexcept override;
    void load_on_demand(const std::string& plugin, std::string_view wanted) override;
    HelperTable& helpers() noexcept override { return helpers_; }

    Image read(const char* path, Image::Mapping mapping);
    tn_plugin& load(Image image);

    // Loads what the manifest needs. `chain` is without its own plugin.
    Dependencies satisfy(const Manifest& manifest, Chain chain);

    // Whether or not there is such a plugin.
    tn_plugin& plugin_named(const std::string& name);

    // Null if there is none. It needs no lock, since no plugin is added any more.
    tn_plugin* plugin_once_closed(const std::string& name) noexcept;
    // Those that are loaded or in the catalogue.
    std::vector<const tn_plugin*> plugins();
    tn_plugin& find_plugin(const std::string& name);

    Dispatcher dispatcher{*this};
    Catalogue catalogue{*this};

private:
    bool discover() override { return catalogue.update(); }

    void refuse_cycle(const std::string& needed, const Chain& chain);

    HelperTable helpers_{*this};
    std::mutex mutex_;
    std::map<std::string, tn_plugin> plugins_; // Only grows, and not once closed.
    bool closed_ = false;
};

template <class Load> tn_plugin* explain_load(const char* path, Load load) {
    require(path, "the path");
    return explain([&] { return fmt::format("cannot load {}", *path ? path : "\"\""); }, load);
}

// For a caller who may not want it.
inline void hand_out(tn_plugin* plugin, tn_plugin** place) noexcept {
    if (place) *place = tn_plugin_retain(plugin);
}

} // namespace tenon::core
