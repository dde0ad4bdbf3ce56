// The whole runtime, and the C API of its plugins.
#include <map>

#include "dispatch/runtime.hpp"
#include "object/values/value.hpp"
#include "plugin/plugin.hpp"

using namespace tenon::core;

namespace {

class Runtime final : public DispatchingRuntime {
public:
    tn_plugin& load(const char* path) {
        add_host_types();
        return explain([&] { return fmt::format("cannot load {}", *path ? path : "\"\""); },
                       [&]() -> tn_plugin& {
                           Image image = Image::read(path);
                           tn_plugin& plugin = plugin_named(image.manifest.name);
                           plugin.load(std::move(image));
                           return plugin;
                       });
    }

    void close() noexcept override {
        release_root();
        {
            const std::lock_guard lock(mutex_);
            closed_ = true;
        }
        for (auto& [name, plugin] : plugins_) plugin.close();
        DispatchingRuntime::close();
    }

private:
    tn_plugin& plugin_named(const std::string& name) {
        const std::lock_guard lock(mutex_);
        if (closed_) fail(TN_WRONG_STATE, "the runtime is closed");
        return plugins_.try_emplace(name, *this, name).first->second;
    }

    std::mutex mutex_;
    std::map<std::string, tn_plugin> plugins_; // Only grows, and not once closed.
    bool closed_ = false;
};

// Runs `change`, and hands its report over if the caller wants it.
template <class Change>
tn_status report_on(const char* verb, tn_plugin* plugin, tn_report** report, tn_error** error,
                    Change change) noexcept {
    return guard(error, [&] {
        // The change may destroy whatever holds the caller's handle.
        const SharedPtr<tn_runtime> keep(&require(plugin, "the plugin").runtime);
        std::unique_ptr<tn_report> made =
            explain([&] { return fmt::format("cannot {} {}", verb, plugin->name); }, change);
        if (report) *report = made.release();
    });
}

} // namespace

tn_status tn_runtime_new(tn_runtime** runtime, tn_error** error) noexcept {
    return guard(error, [&] {
        require(runtime, "the runtime");
        auto made = SharedPtr<Runtime>::make();
        try {
            made->open();
        } catch (...) {
            made->close();
            throw;
        }
        *runtime = made.detach();
    });
}

tn_status tn_runtime_load(tn_runtime* runtime, const char* path, tn_plugin** plugin,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        auto& whole = static_cast<Runtime&>(require(runtime, "the runtime"));
        tn_plugin& loaded = whole.load(&require(path, "the path"));
        if (plugin) *plugin = tn_plugin_retain(&loaded);
    });
}

tn_plugin* tn_plugin_retain(tn_plugin* plugin) noexcept {
    if (plugin) plugin->runtime.retain();
    return plugin;
}

void tn_plugin_release(tn_plugin* plugin) noexcept {
    if (plugin) plugin->runtime.release();
}

const char* tn_plugin_name(const tn_plugin* plugin) noexcept {
    return plugin ? plugin->name.c_str() : "";
}

tn_status tn_plugin_version(tn_plugin* plugin, tn_value* version, tn_error** error) noexcept {
    return guard(error, [&] {
        require(version, "the version");
        *version = OwnedValue::string(require(plugin, "the plugin").version()).detach();
    });
}

tn_status tn_plugin_find_type(tn_plugin* plugin, const char* name, const tn_type** type,
                              tn_error** error) noexcept {
    return guard(error, [&] {
        require(plugin, "the plugin");
        require(type, "the type") =
            &plugin->runtime.search(&require(name, "the name"), plugin->name);
    });
}

tn_status tn_plugin_reload(tn_plugin* plugin, const char* path, int64_t timeout_ns,
                           tn_report** report, tn_error** error) noexcept {
    return report_on("reload", plugin, report, error,
                     [&] { return plugin->reload(path, deadline_after(timeout_ns)); });
}

tn_status tn_plugin_unload(tn_plugin* plugin, tn_report** report, tn_error** error) noexcept {
    return report_on("unload", plugin, report, error, [&] { return plugin->unload(); });
}

bool tn_plugin_wait_unmapped(tn_plugin* plugin, int64_t timeout_ns) noexcept {
    bool unmapped = false;
    guard(nullptr, [&] {
        unmapped =
            require(plugin, "the plugin").generations.wait_until_none(deadline_after(timeout_ns));
    });
    return unmapped;
}
