// The root of a runtime's tree of objects. It is made when it is first asked for.
#pragma once

#include "lifetime/runtime.hpp"
#include "value/value.hpp"

namespace tenon::core {

class Root final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::Root;
    using Service::Service;

    // Returns a reference to the root. Fails once close() has been called.
    OwnedValue object();

    void close() noexcept;

    // True in a child process while it loads its plugin or builds the objects of a reload. The host
    // cannot yet take the plugin's objects into its tree.
    std::atomic<bool> is_loading = false;

private:
    OwnedValue keep(OwnedValue& made);

    Mutex mutex_;
    OwnedValue object_ TENON_GUARDED_BY(mutex_);
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::core
