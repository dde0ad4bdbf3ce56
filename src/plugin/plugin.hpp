// A plugin: a name, the generation that now serves it, and those that linger.
#pragma once

#include <atomic>
#include <optional>

#include "base/turn.hpp"
#include "plugin/generations.hpp"

namespace tenon::core {

class Runtime;

// The plugins that are being loaded, each for the sake of the one before it.
using Chain = std::vector<std::string>;

} // namespace tenon::core

// It belongs to its runtime, and a handle to it is a reference to that. It stays loaded while it
// has a claim: a load that has not been undone, or another plugin that needs it.
struct tn_plugin {
    using Origin = tenon::core::Origin;
    using VersionRange = tenon::core::VersionRange;

    tn_plugin(tenon::core::Runtime& of, std::string_view named) : runtime(of), name(named) {}

    // Each of these four makes a claim. All but the first load from the catalogue.
    void load(tenon::core::Image image);
    void require(const VersionRange& versions);
    void load_on_demand();
    std::shared_ptr<void> hold_for(const tenon::core::Chain& chain, const VersionRange& versions);

    std::unique_ptr<tn_report> reload(const char* path, tenon::core::Clock::time_point deadline);
    std::unique_ptr<tn_report> unload();
    void undo_load() noexcept; // The same without a report, for a load that has just been made.
    std::unique_ptr<tn_report> holders();

    // Ignores every claim from now on. If another call is changing the plugin, that one unloads it
    // as it ends. Those that need it are closed first, since their stop hooks may use it.
    void close() noexcept;

    // Its entry in the catalogue.
    std::optional<Origin> offer() const;
    std::optional<Origin> set_offer(std::optional<Origin> origin); // Gives the last.

    bool is_loaded() const noexcept;
    Origin origin() const;
    std::vector<std::string> needs() const; // Of the code that is loaded.

    tenon::core::Runtime& runtime;
    const std::string name;
    tenon::core::Generations generations;

private:
    class Turn;
    using Generation = tenon::core::SharedPtr<tenon::core::Generation>;

    // `claim` runs under the mutex, once the plugin is loaded. If it already is, that needs no
    // turn, so a call that a reload is waiting for can make it.
    void load(const std::function<tenon::core::Image()>& read, const std::function<void()>& claim,
              const tenon::core::Chain& chain = {});
    tenon::core::Image read_offer(const VersionRange& versions) const;
    Generation open_successor(const std::string& path);
    // `origin` is a copy of that of `next`, made while failing was still possible.
    void make_current(Generation next, Origin origin = {}) noexcept;
    tn_plugin* open_dependent() const noexcept;

    // Under the mutex.
    bool is_unwanted() const noexcept;
    std::vector<tenon::core::Holder> claims(std::size_t loads) const;
    void check_version(const VersionRange& versions) const;

    void withdraw_if_unwanted() noexcept; // In a turn.
    void settle() noexcept;               // Outside one.

    tenon::core::Turnstile turnstile_;
    mutable std::mutex mutex_;
    Generation current_; // Changes only during a turn.
    bool is_loaded_ = false;
    std::size_t loads_ = 0;
    std::list<tenon::core::Need> dependents_; // Each names the plugin that needs this one.
    std::optional<std::string> next_version_; // During a reload.
    std::optional<Origin> offer_;
    Origin last_loaded_;
    std::atomic<bool> is_closing_ = false;
    bool closed_ = false;
};
