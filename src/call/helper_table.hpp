// A runtime's helpers: the plain functions that plugins and the host export by name.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include <tenon/helper.h>

#include "call/plain_function.hpp"
#include "lifetime/owner.hpp"

namespace tenon::core {

// Maps each helper's name to its signature and flags, as Prototype::text() spells them.
using HelperSignatures = std::map<std::string, std::string, std::less<>>;

// The code that one loaded version of a plugin, or the host, has for a helper.
struct HelperVersion {
    HelperVersion(const tn_helper_desc& desc, Owner& of);

    const std::string name;
    const PlainFunction function;
    const std::string signature; // The result and argument types, without the flags.
    const tn_fn known_by;        // The address by which callers may look the helper up.
    // The plugin version or host that has this code. The reference is valid only while this
    // HelperVersion is in the HelperTable, or is pinned.
    Owner& owner;
};

class HelperTable final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::HelperTable;
    using Service::Service;

    // Stands for one helper's name within one plugin or the host, and lasts as long as the table.
    struct Slot;

    struct Found {
        const Slot* slot;
        // The version of the helper that was found. If this is null, pin() uses whichever version
        // is current when it is called.
        std::shared_ptr<const HelperVersion> version;
    };

    // One version of a helper, whose code stays mapped as long as this exists.
    struct Pinned : tn_helper_code {
        Pinned(std::shared_ptr<const HelperVersion> pinned, const std::string& plugin_name,
               const std::atomic<std::size_t>& count);

        // Returns whether the helper's plugin has been loaded or reloaded since this version was
        // pinned.
        bool is_stale() const noexcept { return generations.load() != generations_seen; }

        const std::shared_ptr<const HelperVersion> version;
        const Pin pin;
        const std::atomic<std::size_t>& generations;
        const std::size_t generations_seen;
    };

    // Registers a helper whose code belongs to `owner`. A helper of the host can be found by name
    // at once, but a plugin's helper only after publish().
    void add(Owner& owner, const tn_helper_desc& desc);
    HelperSignatures signatures_of(const Owner& owner);

    // Returns true if the owner has a version of the helper with this HelperVersion::signature.
    bool provides(const Owner& owner, const Slot& slot, std::string_view signature);

    // Makes the names of the plugin's helpers resolve to the code in `incoming`, the version of the
    // plugin that takes over. A null `incoming` means that the plugin is being unloaded.
    void publish(std::string_view plugin, const Owner* incoming) noexcept;

    // Records the helpers in a plugin's manifest, so that they are known while it is not loaded.
    void offer(const std::string& plugin, const HelperSignatures& helpers);

    // Removes all the helper code that `owner` has added. Call this before `owner` is destroyed.
    void forget(const Owner& owner) noexcept;
    void close() noexcept;

    Found find(std::string_view name, std::optional<std::string_view> plugin);
    Found find(tn_fn function);

    // Returns the helper's code, and keeps that code mapped while the result exists. First loads
    // the helper's plugin if it is in the catalogue but not loaded.
    std::unique_ptr<Pinned> pin(const Found& helper);

    // Does the same for the helper's current code, without loading anything. Returns null if there
    // is none, and then sets `is_dropped` if the helper's plugin is loaded all the same.
    std::unique_ptr<Pinned> pin_if_loaded(const Slot& slot, bool& is_dropped);

private:
    struct PluginHelpers {
        std::string plugin; // It is empty for the host.
        bool is_loaded = false;
        std::atomic<std::size_t> generations = 0; // Counts the plugin's loads and reloads.
        std::map<std::string, Slot, std::less<>> slots;
    };

    bool knows(tn_fn function);
    bool must_load(const Slot& slot);
    Slot& slot_for(std::string_view plugin, const std::string& name) TENON_REQUIRES(mutex_);
    template <class Match>
    void forget_if(std::string_view plugin, Match match) noexcept TENON_REQUIRES(mutex_);
    std::vector<const Slot*> visible(std::string_view name, std::optional<std::string_view> plugin)
        TENON_REQUIRES(mutex_);
    [[noreturn]] void not_found(std::string_view name, std::optional<std::string_view> plugin) const
        TENON_REQUIRES(mutex_);

    // Guards the fields below and the contents of every Slot, apart from the names of helpers and
    // plugins, which never change.
    Mutex mutex_;
    std::map<std::string, PluginHelpers, std::less<>> by_plugin_ TENON_GUARDED_BY(mutex_);
    std::unordered_multimap<std::string_view, const Slot*> by_name_ TENON_GUARDED_BY(mutex_);
    std::multimap<tn_fn, Found> by_function_ TENON_GUARDED_BY(mutex_);
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
};

struct HelperTable::Slot {
    struct Entry {
        std::shared_ptr<const HelperVersion> version;
        bool was_published = false;
    };

    // Returns the version of this helper that the calling thread should use, or null. That is
    // `current`, except that a plugin's code that is still being loaded sees its own unpublished
    // version.
    std::shared_ptr<const HelperVersion> present() const;
    bool is_offered() const noexcept { return is_in_catalogue && !among->is_loaded; }

    std::string name;
    const PluginHelpers* among = nullptr;
    // Has an entry for each version of the plugin, or the host, that still provides this helper.
    std::list<Entry> entries;
    std::shared_ptr<const HelperVersion> current;
    bool is_in_catalogue = false;
};

} // namespace tenon::core
