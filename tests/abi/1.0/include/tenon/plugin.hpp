// The handle to a plugin.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include <tenon/detail/time.hpp>
#include <tenon/helper.hpp>
#include <tenon/plugin.h>
#include <tenon/ref.hpp>
#include <tenon/report.hpp>
#include <tenon/source.hpp>

namespace tenon {

struct LoadOptions {
    // Maps the file itself, now and in reloads: for profilers and very large files. Writing to it
    // while it is mapped then crashes the process; replacing it by a rename does not.
    bool in_place = false;
};

struct ReloadOptions {
    // How long to wait for running calls and queued work.
    std::chrono::duration<double> timeout = std::chrono::seconds(5);
};

struct WatchOptions {
    // Gets the report or the error of each reload, on `queue`. Without it, errors go to the
    // runtime's error handler.
    Function<void(tn_status code, std::string_view text)> handler{};
    Queue queue{}; // On which it reloads. Null for one of its own.
    std::chrono::duration<double> timeout = ReloadOptions().timeout;
};

// Any thread may use it. It does not keep the plugin loaded, and dropping it unloads nothing.
class Plugin {
public:
    Plugin() = default;

    std::string name() const { return tn_plugin_name(handle()); }

    bool is_loaded() const noexcept { return tn_plugin_is_loaded(handle()); }

    // Of the code that is loaded, or else in the catalogue, or else was loaded last. A plugin that
    // is linked into the program has an empty path.
    std::string version() const { return detail::string_from(tn_plugin_version, handle()); }
    std::string path() const { return detail::string_from(tn_plugin_path, handle()); }

    // Like those of Runtime, among this plugin's types and helpers only.
    Type type(detail::Name type_name) const { return Type(find(type_name)); }
    std::vector<Type> types() const { return Type::list(tn_plugin_types, handle()); }
    template <class I = void>
    Ref<I> create(detail::Name type_name, const Settings& settings = {}) const {
        return Type::create_from<I>(find(type_name), settings);
    }

    template <class Signature = void> Helper<Signature> helper(detail::Name helper_name) const {
        return Helper<Signature>::found_by(tn_plugin_helper, handle(), helper_name.c_str(),
                                           detail::expected_signature<Signature>());
    }

    // Replaces the plugin's code, and moves the objects of reloadable types to it. Without a path,
    // uses the last that loaded. If it throws, everything goes on with the old code. It throws if
    // the time runs out, or if the plugin is not loaded, is linked into the program, or is running
    // on this thread. The hooks run on this thread.
    ReloadReport reload(const ReloadOptions& options = {}) const {
        return reload(nullptr, options);
    }
    ReloadReport reload(detail::Name path, const ReloadOptions& options = {}) const {
        OwnedReport made;
        checked(tn_plugin_reload, handle(), path.c_str(), detail::Time(options.timeout).nanoseconds,
                &made.report);
        return ReloadReport(made.report);
    }

    // Reloads whenever the present path leads to a new, finished file, until the source is
    // cancelled or goes. Throws if the plugin is not loaded, or is linked into the program. The
    // source is active.
    [[nodiscard]] Source watch(const WatchOptions& options = {}) const {
        const std::int64_t timeout = detail::Time(options.timeout).nanoseconds;
        const tn_watch_desc desc{sizeof desc, options.queue.handle(), options.handler.handle(),
                                 timeout != 0 ? timeout : -1};
        return detail::make<Source>(tn_plugin_watch, handle(), &desc);
    }

    // Undoes one load. The last, unless another plugin needs this one, withdraws its names at once;
    // its objects go on working, and its code is unmapped when the last of them has gone. Throws if
    // it is not loaded, or is loaded only because another plugin needs it.
    UnloadReport unload() const {
        OwnedReport made;
        checked(tn_plugin_unload, handle(), &made.report);
        return UnloadReport(made.report);
    }

    // What keeps each of its generations mapped, whether it is loaded or not.
    Report holders() const {
        OwnedReport made;
        checked(tn_plugin_holders, handle(), &made.report);
        return Report(made.report);
    }

    // False if some of the plugin's code is still mapped when the time is up.
    bool wait_unmapped(std::chrono::duration<double> timeout) const noexcept {
        return tn_plugin_wait_unmapped(handle(), detail::Time(timeout).nanoseconds);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Borrowed, for the C API.
    tn_plugin* handle() const noexcept { return plugin_.get(); }

private:
    template <class> friend class ClassLoader;
    friend class Runtime;

    struct OwnedReport {
        ~OwnedReport() { tn_report_free(report); }

        tn_report* report = nullptr;
    };

    explicit Plugin(tn_plugin* adopted) noexcept : plugin_(adopted) {}

    template <class Function, class... Args>
    static std::vector<Plugin> list(Function function, Args... args) {
        return detail::collect<Plugin, tn_plugin>(
            [](const tn_plugin* each) { return Plugin(tn_plugin_retain(each)); }, function,
            args...);
    }

    const tn_type* find(detail::Name type_name) const {
        const tn_type* found = nullptr;
        checked(tn_plugin_type, handle(), type_name.c_str(), &found);
        return found;
    }

    detail::Counted<tn_plugin, tn_plugin_retain, tn_plugin_release> plugin_;
};

} // namespace tenon
