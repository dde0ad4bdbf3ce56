// Plugin, the handle through which a host reloads, watches and unloads a plugin.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <tenon/detail/time.hpp>
#include <tenon/helper.hpp>
#include <tenon/plugin.h>
#include <tenon/ref.hpp>
#include <tenon/report.hpp>
#include <tenon/source.hpp>

namespace tenon {

struct LoadOptions {
    // Maps the file itself instead of a private copy, now and in reloads. This suits
    // very large files. Writing to the file while it is mapped then crashes the process; replacing
    // it by a rename is safe.
    bool in_place = false;
    // Never unmaps the plugin's code, neither this version nor those of later reloads. Use it if
    // the host keeps raw pointers into the plugin.
    bool stay_mapped = false;
};

struct ReloadOptions {
    // How long the reload waits for running calls, queued work and holds. Zero means not to wait.
    std::chrono::duration<double> timeout = std::chrono::seconds(5);
};

struct WatchOptions {
    // Receives each reload's report or error, on `queue`. Without a handler, the runtime's error
    // handler gets the errors, and the reports of reloads that left objects on the old code.
    Function<void(tn_status code, std::string_view text)> handler{};
    // The queue on which each reload's hooks and `handler` run. If null, that is the main queue as
    // long as the program runs it, and otherwise any thread.
    Queue queue{};
    // How long each reload waits for running calls, queued work and holds. Zero means not to wait.
    std::chrono::duration<double> timeout = ReloadOptions().timeout;
};

// A guard from Plugin::hold(). While it exists, a reload of the plugin waits instead of replacing
// the code. Any thread may destroy the guard.
class [[nodiscard]] Hold {
public:
    Hold() = default;
    Hold(Hold&& other) noexcept : hold_(std::exchange(other.hold_, {})) {}
    Hold& operator=(Hold other) noexcept {
        std::swap(hold_, other.hold_);
        return *this;
    }
    ~Hold() { tn_hold_release(&hold_); }

    explicit operator bool() const noexcept { return hold_.plugin != nullptr; }

private:
    friend class Plugin;

    tn_hold hold_{};
};

// A handle to a plugin, which any thread may use. It does not keep the plugin loaded, and
// destroying it unloads nothing.
class Plugin {
public:
    Plugin() = default;

    std::string name() const { return tn_plugin_name(handle()); }

    bool is_loaded() const noexcept { return tn_plugin_is_loaded(handle()); }

    // version() and path() describe the loaded code, or else the file found by a scan, or else the
    // code that was loaded last. A plugin that is linked into the program has an empty path.
    std::string version() const { return detail::string_from(tn_plugin_version, handle()); }
    std::string path() const { return detail::string_from(tn_plugin_path, handle()); }

    // These do what Runtime's methods of the same names do, but only among this plugin's types and
    // helpers.
    Type type(detail::Name type_name) const { return Type(find(type_name)); }
    TENON_DETAIL_ON_DEMAND
    std::vector<Type> types() const { return Type::list(tn_plugin_types, handle()); }
    template <class I = void>
    Ref<I> create(detail::Name type_name, const Settings& settings = {}) const {
        return Type::make<I>(find(type_name), settings);
    }

    template <class Signature = void> Helper<Signature> helper(detail::Name helper_name) const {
        return Helper<Signature>::look_up(tn_plugin_helper, handle(), helper_name.c_str(),
                                          detail::expected_signature<Signature>());
    }

    // Replaces the plugin's code, and moves the objects of reloadable types to the new code.
    // Without a path, it uses the path that last loaded. The hooks run on this thread, or on the
    // main queue's thread if an object has that queue. On failure it throws, and everything
    // continues with the old code. It fails if the time runs out, or if the plugin is not loaded,
    // is linked into the program, or is running on this thread.
    ReloadReport reload(const ReloadOptions& options = {}) const {
        return reload(nullptr, options);
    }
    ReloadReport reload(detail::Name path, const ReloadOptions& options = {}) const {
        OwnedReport made;
        checked(tn_plugin_reload, handle(), path.c_str(), reload_timeout(options.timeout),
                &made.report);
        return ReloadReport(made.report);
    }

    // These return a guard that makes reloads of the plugin wait, so that a series of calls sees
    // one version of the code. If a reload is replacing the code at this moment, hold() waits for
    // that reload. try_hold() returns an empty guard instead, and never blocks, locks or allocates.
    Hold hold() const {
        Hold made;
        checked(tn_plugin_hold, handle(), &made.hold_);
        return made;
    }
    Hold try_hold() const noexcept {
        Hold made;
        tn_plugin_try_hold(handle(), &made.hold_);
        return made;
    }

    // Reloads the plugin whenever a new, completely written file appears at its current path.
    // Watching ends when the returned source, which is already active, is cancelled or destroyed.
    // Throws if the plugin is not loaded, or is linked into the program.
    [[nodiscard]] Source watch(const WatchOptions& options = {}) const {
        const tn_watch_desc desc{sizeof desc, options.queue.handle(), options.handler.handle(),
                                 reload_timeout(options.timeout)};
        return detail::make<Source>(tn_plugin_watch, handle(), &desc);
    }

    // Undoes one load. Undoing the last load withdraws the plugin's types at once, unless another
    // plugin needs this plugin. Existing objects keep working, and the code is unmapped when the
    // last of them has been destroyed. Throws if the plugin is not loaded, or is loaded only
    // because another plugin needs it.
    UnloadReport unload() const {
        OwnedReport made;
        checked(tn_plugin_unload, handle(), &made.report);
        return UnloadReport(made.report);
    }

    // Reports what keeps each version of the plugin's code mapped, whether or not the plugin is
    // loaded.
    Report holders() const {
        OwnedReport made;
        checked(tn_plugin_holders, handle(), &made.report);
        return Report(made.report);
    }

    // Waits until none of the plugin's code is mapped. Returns false if the time runs out first.
    bool wait_unmapped(std::chrono::duration<double> timeout) const noexcept {
        return tn_plugin_wait_unmapped(handle(), detail::Time(timeout).nanoseconds);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Returns the pointer for the C API, without passing on ownership.
    tn_plugin* handle() const noexcept { return plugin_.get(); }

    // Takes ownership of a plugin from the C API.
    static Plugin adopt(tn_plugin* plugin) noexcept { return Plugin(plugin); }

private:
    // Converts a reload's timeout for the C API. In C++ zero means not to wait, but in C zero means
    // the default and a negative timeout means not to wait.
    static std::int64_t reload_timeout(std::chrono::duration<double> timeout) noexcept {
        const std::int64_t nanoseconds = detail::Time(timeout).nanoseconds;
        return nanoseconds != 0 ? nanoseconds : -1;
    }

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

// Names one of the plugins that Runtime::reload() replaces together, and its new file. Without a
// path, the plugin is reloaded from the path that it was last loaded from.
struct Replacement {
    Replacement(Plugin replaced) noexcept : plugin(std::move(replaced)) {}
    Replacement(Plugin replaced, detail::Name file) : plugin(std::move(replaced)) {
        if (file.c_str()) path = file.c_str();
    }

    Plugin plugin;
    std::optional<std::string> path;
};

template <> struct detail::HandleTraits<Plugin> : CopiedHandle<"tenon.Plugin"> {};

} // namespace tenon
