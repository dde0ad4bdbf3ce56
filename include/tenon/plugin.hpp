// The handle to a loaded plugin.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include <tenon/detail/time.hpp>
#include <tenon/plugin.h>
#include <tenon/ref.hpp>
#include <tenon/report.hpp>

namespace tenon {

struct ReloadOptions {
    // How long to wait for running calls.
    std::chrono::duration<double> timeout = std::chrono::seconds(5);
};

// Any thread may use it. Dropping it unloads nothing.
class Plugin {
public:
    Plugin() = default;

    std::string name() const { return tn_plugin_name(handle()); }

    // Of the code that was loaded last.
    std::string version() const { return detail::string_from(tn_plugin_version, handle()); }

    // Like those of Runtime, among this plugin's types only.
    Type type(detail::Name type_name) const { return Type(find(type_name)); }
    template <class I = void>
    Ref<I> create(detail::Name type_name, const Settings& settings = {}) const {
        return Type::create_from<I>(find(type_name), settings);
    }

    // Replaces the plugin's code, and moves the objects of reloadable types to it. Without a path,
    // uses the last that loaded. If it throws, everything goes on with the old code.
    ReloadReport reload(const ReloadOptions& options = {}) const {
        return reload(nullptr, options);
    }
    ReloadReport reload(detail::Name path, const ReloadOptions& options = {}) const {
        OwnedReport made;
        detail::checked(tn_plugin_reload, handle(), path.c_str(),
                        detail::Time(options.timeout).nanoseconds, &made.report);
        return ReloadReport(made.report);
    }

    // Undoes one load. The last withdraws the plugin's names at once; its objects go on working,
    // and its code is unmapped when the last of them has gone.
    UnloadReport unload() const {
        OwnedReport made;
        detail::checked(tn_plugin_unload, handle(), &made.report);
        return UnloadReport(made.report);
    }

    // False if some of the plugin's code is still mapped when the time is up.
    bool wait_unmapped(std::chrono::duration<double> timeout) const noexcept {
        return tn_plugin_wait_unmapped(handle(), detail::Time(timeout).nanoseconds);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Borrowed, for the C API.
    tn_plugin* handle() const noexcept { return plugin_.get(); }

private:
    friend class Runtime;

    struct OwnedReport {
        ~OwnedReport() { tn_report_free(report); }

        tn_report* report = nullptr;
    };

    explicit Plugin(tn_plugin* adopted) noexcept : plugin_(adopted) {}

    const tn_type* find(detail::Name type_name) const {
        const tn_type* found = nullptr;
        detail::checked(tn_plugin_find_type, handle(), type_name.c_str(), &found);
        return found;
    }

    detail::Counted<tn_plugin, tn_plugin_retain, tn_plugin_release> plugin_;
};

} // namespace tenon
