// The registry holds a runtime's types, finds them by name, and says which class serves each.
#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <string>

#include "base/hash_index.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Fails, saying which plugins have a type of that name, and then what to do about it.
[[noreturn]] void fail_ambiguous(std::string_view name, const std::vector<const tn_type*>& types,
                                 const char* remedy);

// Wherever a plugin is given by name, the empty name means the host.
class Registry final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::Registry;
    using Service::Service;

    // Several plugins may each have a type of the same name. This holds all of those types.
    struct Name : Named {
        explicit Name(std::string_view text) : Named(text) {}

        // The loaded type of this name, or null unless exactly one is loaded.
        std::atomic<const tn_type*> sole = nullptr;
        std::list<tn_type> types TENON_GUARDED_BY(types_mutex);

        // Counts the built classes that implement an interface of this name which no type declares.
        std::atomic<std::size_t> undeclared_implementers = 0;
    };

    // Returns null unless exactly one type of that name is loaded. It takes no lock.
    TN_INLINE const tn_type* sole(std::string_view name) const noexcept {
        const Name* const found = find_named(index_, name);
        return found ? found->sole.load(std::memory_order_acquire) : nullptr;
    }
    const tn_type* with_id(std::uint32_t id) const noexcept { return by_id_.get(id); }

    // Finds the type called `name` in `plugin`, or in any plugin or the host if `plugin` is
    // nullopt. Fails if there is no such type, or more than one.
    const tn_type& search(std::string_view name, std::optional<std::string_view> plugin);

    // Returns the types of that name that are loaded or in the catalogue.
    std::vector<const tn_type*> namesakes(std::string_view name) const;

    // Returns the type for each of a plugin's definitions, and adds the types that are new.
    std::vector<tn_type*> declare(std::string_view plugin, const Definitions& definitions);

    // Makes the classes of `incoming` the current classes of the plugin's types, and withdraws
    // those of `outgoing`. Either may be null. A type that both versions have stays usable
    // throughout.
    void publish(std::string_view plugin, const Owner* outgoing, const Owner* incoming) noexcept;

    // Makes each of these classes the current class of its type.
    void publish(const std::vector<Class*>& classes) noexcept;

    // Records the types in a plugin's manifest, so that they are known while it is not loaded. They
    // replace those that were offered for the plugin before.
    void offer(std::string_view plugin, const Definitions& definitions);

    // note_built() records which parent the type's class was built on, and note_added() records an
    // interface that was added to the type afterwards. They do nothing if a reload has meanwhile
    // given the type another definition.
    static void note_built(tn_type& type, const Layout& layout) noexcept;
    static void note_added(tn_type& type, const Definition& definition,
                           std::list<tn_quark>& interfaces) noexcept;

    std::atomic<std::size_t>& undeclared_implementers(tn_quark interface);

    void set_data(const tn_type& type, tn_quark data_key, OwnedValue value) const;

    // Empties the catalogue, releases the types' data, and makes look-ups fail from now on.
    void close() noexcept;

    // The functions below are for callers that ask several questions under one hold of the mutex.

    const std::deque<Name>& names() const noexcept TENON_REQUIRES(types_mutex) { return names_; }
    const Name* find_name(std::string_view name) const noexcept { return find_named(index_, name); }
    std::vector<const tn_type*> types_of(std::string_view plugin) const TENON_REQUIRES(types_mutex);

    // Finds the type that `heir` means by the name of a parent, a prerequisite or an interface,
    // among other binaries than its own. Returns null if there is none. If there are several, it
    // fails unless `any_will_do`.
    const tn_type* foreign_base(std::string_view name, const tn_type& heir, bool any_will_do) const
        TENON_REQUIRES(types_mutex);

    // Fails with the most helpful reason why no type of that name can be used.
    [[noreturn]] void not_found(std::string_view name, std::optional<std::string_view> plugin) const
        TENON_REQUIRES(types_mutex);

private:
    struct PluginTypes {
        bool is_loaded = false;
        std::vector<tn_type*> types;
    };

    Name& name_for(std::string_view name) TENON_REQUIRES(types_mutex);
    tn_type& type_for(const Definition& definition, std::string_view plugin, PluginTypes& among)
        TENON_REQUIRES(types_mutex);
    tn_type& unlisted_type_for(const Definition& definition, const Definition::Unlisted& unlisted)
        TENON_REQUIRES(types_mutex);
    void set_current(tn_type& type, Class* current) noexcept TENON_REQUIRES(types_mutex);
    std::vector<const tn_type*> visible(std::string_view name,
                                        std::optional<std::string_view> plugin) const
        TENON_REQUIRES(types_mutex);

    // `index_` and `by_id_` are written under `types_mutex`, and read without it.
    HashIndex<Name> index_;
    GrowArray<const tn_type> by_id_;

    std::deque<Name> names_ TENON_GUARDED_BY(types_mutex);
    std::map<std::string, PluginTypes, std::less<>> by_plugin_ TENON_GUARDED_BY(types_mutex);
    // Each key is an unlisted type's scope and its name.
    std::map<std::pair<std::string, std::string>, tn_type> unlisted_ TENON_GUARDED_BY(types_mutex);
    std::uint32_t last_fundamental_id_ TENON_GUARDED_BY(types_mutex) = 0;
    std::uint32_t last_derived_id_ TENON_GUARDED_BY(types_mutex) = TN_LAST_FUNDAMENTAL_ID;
    bool is_closed_ TENON_GUARDED_BY(types_mutex) = false;
};

} // namespace tenon::core
