// A runtime's helpers.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include <tenon/helper.h>

#include "call/plain_function.hpp"
#include "object/code/owner.hpp"

namespace tenon::core {

// Each helper's signature and flags, by name, as Prototype::text() gives them.
using HelperSignatures = std::map<std::string, std::string, std::less<>>;

// One owner's code for a helper.
struct HelperVersion {
    HelperVersion(const tn_helper_desc& desc, Owner& of);

    const std::string name;
    const PlainFunction function;
    const std::string signature; // Without flags.
    const tn_fn known_by;
    Owner& owner; // Only while it is in the table, or pinned.
};

class HelperTable {
public:
    // A name within one plugin, or the host. It lasts as long as the table.
    struct Slot;

    struct Found {
        const Slot* slot;
        std::shared_ptr<const HelperVersion> version; // Null for whichever the slot has.
    };

    struct Pinned : tn_helper_code {
        Pinned(std::shared_ptr<const HelperVersion> pinned, const std::string& plugin_name,
               const std::atomic<std::size_t>& count);

        bool is_stale() const noexcept { return generations.load() != generations_seen; }

        const std::shared_ptr<const HelperVersion> version;
        const Pin pin;
        const std::atomic<std::size_t>& generations;
        const std::size_t generations_seen;
    };

    explicit HelperTable(tn_runtime& runtime) noexcept : runtime_(runtime) {}

    // A host's can be found by name at once, and a plugin's once it has been published.
    void add(Owner& owner, const tn_helper_desc& desc);
    HelperSignatures signatures_of(const Owner& owner);

    // As Registry::publish and Registry::offer.
    void publish(std::string_view plugin, const Owner* incoming) noexcept;
    void offer(const std::string& plugin, const HelperSignatures& helpers);

    // Call it before the owner goes.
    void forget(const Owner& owner) noexcept;
    void close() noexcept;

    Found find(std::string_view name, std::optional<std::string_view> plugin);
    Found find(tn_fn function);

    // May load a plugin from the catalogue.
    std::unique_ptr<Pinned> pin(const Found& helper);

private:
    struct Family {
        std::string plugin; // Empty for the host.
        bool is_loaded = false;
        std::atomic<std::size_t> generations = 0; // Those published so far.
        std::map<std::string, Slot, std::less<>> slots;
    };

    // Call these with the mutex locked.
    Slot& slot_for(std::string_view plugin, const std::string& name);
    template <class Match> void forget_if(std::string_view plugin, Match match) noexcept;
    std::vector<const Slot*> visible(std::string_view name, std::optional<std::string_view> plugin);
    [[noreturn]] void not_found(std::string_view name,
                                std::optional<std::string_view> plugin) const;

    tn_runtime& runtime_;
    std::mutex mutex_;
    std::map<std::string, Family, std::less<>> families_;
    std::unordered_multimap<std::string_view, const Slot*> by_name_;
    std::multimap<tn_fn, Found> by_function_;
    bool is_closed_ = false;
};

struct HelperTable::Slot {
    struct Entry {
        std::shared_ptr<const HelperVersion> version;
        bool was_published = false;
    };

    // What the name leads to on this thread, or null. Code that is being loaded sees its own.
    std::shared_ptr<const HelperVersion> present() const;
    bool is_offered() const noexcept { return is_in_catalogue && !family->is_loaded; }

    std::string name;
    const Family* family = nullptr;
    std::list<Entry> entries; // One for each owner that has not been closed.
    std::shared_ptr<const HelperVersion> current;
    bool is_in_catalogue = false;
};

} // namespace tenon::core
