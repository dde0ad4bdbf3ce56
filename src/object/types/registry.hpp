// A runtime's type names.
#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include <tenon/runtime.h>

#include "base/hash_index.hpp"
#include "base/turn.hpp"
#include "object/code/owner.hpp"

namespace tenon::core {

class Layout;

// The types that share a name.
struct TypeName : Named {
    explicit TypeName(std::string_view text) : Named(text), quark(intern(text)) {}

    std::atomic<const tn_type*> sole = nullptr; // Null unless exactly one of them is loaded.
    const tn_quark quark;
    std::list<tn_type> types;

    // Built classes that took it for an interface that nobody declares.
    std::atomic<std::size_t> undeclared_implementers = 0;
};

// The types of one plugin, or of the host. Guarded by the registry's mutex.
struct Family {
    bool is_loaded = false;
    std::vector<tn_type*> types;
    std::list<OwnedValue> kept; // The objects that they keep, newest first.
    std::map<const tn_object*, std::list<OwnedValue>::iterator> kept_index;
};

} // namespace tenon::core

struct tn_type : tn_cast_key {
    tn_type(tn_runtime& of, tenon::core::TypeName& named, std::string_view from,
            tenon::core::Family& among)
        : tn_cast_key{}, runtime(of), name(named), plugin(from), family(among) {}

    // Under the registry's mutex: it is in the catalogue, and its first use would load its plugin.
    bool is_offered() const noexcept { return offered && !family.is_loaded; }

    // It is loaded, or this thread has a preview of it.
    bool is_usable() const noexcept;

    // Where new objects come from; null while the type is not loaded. The class may be freed at
    // any moment, unless a frame that names it was pushed while it was still current.
    std::atomic<tenon::core::Class*> current = nullptr;
    tn_runtime& runtime;
    tenon::core::TypeName& name;
    const std::string plugin; // Empty for the host.
    tenon::core::Family& family;
    std::uint32_t id = 0;
    std::atomic<bool> is_interface = false;
    mutable tenon::core::Turnstile making_singleton;

    // Guarded by the registry's mutex. They let queries do without the class.
    std::shared_ptr<const tenon::core::Definition>
        definition; // The last that was loaded or offered.
    std::shared_ptr<const tenon::core::Definition> offered;
    const tn_type* parent = nullptr; // Fixed once the class is built.
    std::list<tn_quark> added_interfaces;
    mutable std::map<tn_quark, tenon::core::OwnedValue> data;
    mutable tn_object* singleton = nullptr; // One of those that its family keeps.
};

namespace tenon::core {

[[noreturn]] void fail_ambiguous(std::string_view name, const std::vector<const tn_type*>& types,
                                 const char* remedy);

class Registry {
public:
    // Null unless exactly one type of that name is loaded.
    TN_INLINE const tn_type* sole(std::string_view name) const noexcept {
        const TypeName* const found = find_named(index_, name);
        return found ? found->sole.load(std::memory_order_acquire) : nullptr;
    }
    const tn_type* with_id(std::uint32_t id) const noexcept { return by_id_.get(id); }

    // Among the types of one plugin, or of all. Fails with a reason.
    const tn_type& search(std::string_view name, std::optional<std::string_view> plugin);

    // Gives `owner` a class for each definition. No name leads to them yet.
    std::vector<Class*> stage(Owner& owner, std::string_view plugin,
                              const Definitions& definitions);

    // Makes names lead to the classes of `incoming` and none to those of `outgoing`. Either may be
    // null. A name that both have never goes missing.
    virtual void publish(std::string_view plugin, const Owner* outgoing,
                         const Owner* incoming) noexcept;
    void publish(const std::vector<Class*>& classes) noexcept;

    // The types that a manifest promises are known whenever that plugin is not loaded. They replace
    // those that were offered for it before.
    void offer(std::string_view plugin, const Definitions& definitions);

    enum class Availability : std::uint8_t { Loaded, Offered, Gone };
    Availability availability(const tn_type& type);

    // Those of that name that are loaded or offered.
    std::vector<const tn_type*> namesakes(std::string_view name);

    // For the building of classes. A base is a parent, a prerequisite or an interface's
    // declaration. Fails if several other binaries have the name, unless `any_will_do`.
    const tn_type* find_foreign_base(std::string_view name, const tn_type& heir, bool any_will_do);
    [[noreturn]] void no_parent(std::string_view name);
    std::atomic<std::size_t>& undeclared_implementers(tn_quark interface);
    void note_built(tn_type& type, const Layout& layout) noexcept;
    void note_added(tn_type& type, const Definition& definition,
                    std::list<tn_quark>& interfaces) noexcept;

    // In hierarchy.cpp.
    std::shared_ptr<const Definition> definition_of(const tn_type& type);
    std::vector<const tn_type*> ancestors(const tn_type& type);
    std::vector<const tn_type*> children(const tn_type& type);
    std::vector<tn_quark> interfaces(const tn_type& type);
    bool is(const tn_type& type, tn_quark base);
    std::vector<const tn_type*> types(std::optional<tn_quark> base, bool with_abstract);
    std::vector<const tn_type*> types_of(std::string_view plugin);
    void set_data(const tn_type& type, tn_quark key, OwnedValue value);
    OwnedValue data(const tn_type& type, tn_quark key);

    // In instances/kept.cpp. keep() is false if the type is not loaded.
    OwnedValue singleton(const tn_type& type);
    bool keep(const tn_type& type, tn_object& object, bool as_singleton);
    bool keeps(const tn_type& type, const tn_object& object);
    void release_object(const tn_object& object) noexcept;

    // Those whose types are not loaded or that run the code of `rejected`; of the host's, all. Only
    // whoever is changing the plugin may call it.
    void release_kept(std::string_view plugin, const Owner* rejected = nullptr) noexcept;

protected:
    explicit Registry(tn_runtime& runtime) : runtime_(runtime) {}
    ~Registry() = default;

    // Look-ups fail from now on, and types keep no data.
    void close_names() noexcept;

private:
    // Call these with the mutex locked.
    static void give_up(const tn_object& object, std::list<OwnedValue>& into) noexcept;
    TypeName& name_for(std::string_view name);
    tn_type& type_for(const Definition& definition, std::string_view plugin, Family& family);
    std::vector<const tn_type*> visible(std::string_view name,
                                        std::optional<std::string_view> plugin) const;
    const tn_type* foreign_base(std::string_view name, const tn_type& heir, bool any_will_do) const;
    const tn_type* parent_of(const tn_type& type) const;
    std::vector<const tn_type*> lineage(const tn_type& type) const;
    bool is_locked(const tn_type& type, tn_quark base) const;
    template <class Match> std::vector<const tn_type*> known_types(Match match) const;
    [[noreturn]] void not_found(std::string_view name,
                                std::optional<std::string_view> plugin) const;

    HashIndex<TypeName> index_;
    tn_runtime& runtime_;
    GrowArray<const tn_type> by_id_;

    std::mutex mutex_;
    std::deque<TypeName> names_;
    std::map<std::string, Family, std::less<>> families_;
    std::uint32_t last_fundamental_id_ = 0;
    std::uint32_t last_derived_id_ = TN_LAST_FUNDAMENTAL_ID;
    bool closed_ = false;
};

} // namespace tenon::core
