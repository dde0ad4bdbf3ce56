// The types and helpers that a runtime gets from the host program rather than from a plugin.
#pragma once

#include <list>

#include "export/exports.hpp"

namespace tenon::core {

class Host final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::Host;
    using Service::Service;

    // Makes the owner of the host's classes. The owner and the runtime keep each other alive until
    // close() is called.
    void open();
    void close() noexcept;

    // Returns the owner of the host's classes. Fails once the runtime is closed.
    SharedPtr<Owner> owner();

    // Registers types of the host and publishes them, so that they can be used immediately. Returns
    // their classes.
    std::vector<Class*> add_types(const Definitions& definitions);

    // Runs the exports that the host has queued since the last call. Returns false if there were
    // none.
    bool run_new_exports();

    // Lets only one reload at a time replace those classes of the host that inherit from a plugin's
    // types.
    Turnstile changing;

private:
    struct PendingExport {
        const tn_export* entry;
        std::size_t helpers_added = 0;
    };

    // Only the thread that has a turn at `exporting_` uses the next two fields.
    Turnstile exporting_;
    const tn_export* last_export_ = nullptr;
    std::list<PendingExport> pending_;

    Mutex mutex_;
    SharedPtr<Owner> owner_ TENON_GUARDED_BY(mutex_); // Null once the runtime is closed.
};

} // namespace tenon::core
