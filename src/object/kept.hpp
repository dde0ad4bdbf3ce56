// The objects that the runtime keeps alive on behalf of their types: singletons, and objects that
// have been handed to their type to be deleted automatically.
#pragma once

#include <list>
#include <map>

#include "type/class.hpp"

namespace tenon::core {

class KeptObjects final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::KeptObjects;
    using Service::Service;

    // Returns the type's one object, which it creates if there is none.
    OwnedValue singleton(const tn_type& type);

    // Returns the type's one object, or none if it has not been created.
    OwnedValue existing_singleton(const tn_type& type) {
        OwnedValue object;
        singleton_of(type, object);
        return object;
    }

    // Keeps `object` alive with a new reference, and records it as the singleton of `type` if
    // `as_singleton` is true. Returns false, and keeps nothing, if `type` is not loaded.
    bool keep(const tn_type& type, tn_object& object, bool as_singleton);

    // Returns whether `object` has been handed to its type with tn_type_auto_delete(), and is still
    // kept.
    bool is_auto_deleted(const tn_type& type, const tn_object& object);

    void release(const tn_object& object) noexcept;

    // Releases, newest first, the kept objects of `plugin` whose types are no longer loaded, and
    // those that run the code of `rejected`, a version of the plugin that failed to load or reload.
    // Only the thread that is changing the plugin may call this. An empty `plugin` means the host,
    // all of whose objects are released.
    void release_for(std::string_view plugin, const Owner* rejected = nullptr) noexcept;

private:
    using Objects = std::list<OwnedValue>;

    struct Singleton {
        Turnstile making;
        tn_object* object = nullptr; // Points to a kept object, or is null. `mutex_` guards it.
    };

    Singleton& singleton_of(const tn_type& type, OwnedValue& object);
    void give_up(const tn_object& object, Objects& into) noexcept TENON_REQUIRES(mutex_);

    Mutex mutex_;
    std::map<std::string, Objects, std::less<>> by_plugin_ TENON_GUARDED_BY(mutex_);
    std::map<const tn_object*, Objects::iterator> positions_ TENON_GUARDED_BY(mutex_);
    std::map<const tn_type*, Singleton> singletons_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
