// An export is what one peer holds of one object, function or future of this process.
#pragma once

#include <tenon/dispatch.h>

#include "remote/common.hpp"

namespace tenon::remote {

// When the peer lets go or dies, the export is retired, which undoes what the peer has done to the
// object.
class Export {
public:
    Export(tn_value handle, WeakHandle weak) noexcept
        : kind(tn_value_kind(handle)),
          is_future(tn_dispatch_type_code(handle.as.object) == TN_DISPATCH_FUTURE),
          identity(std::move(weak)) {}
    Export(const Export&) = delete;
    Export& operator=(const Export&) = delete;
    ~Export() {
        retire();
    } // The task that was to retire it may have been discarded with its queue.

    // Keeps the object alive, because the reference is being sent once more.
    void count_sending(tn_object& object) noexcept;

    // Returns the object, or null if the peer has let it go and it has been destroyed.
    Handle object() const noexcept { return lock_weak(identity); }

    // These serve the operations of the same names.
    bool let_go(const bridge::Site& site, std::uint64_t arrivals, tn_value on_destroyed);
    void freeze(tn_object& object);
    void thaw(tn_object& object);

    // Both end the export. The first does so only if that runs no users' code, and may be called in
    // the loop.
    bool try_retire() noexcept;
    void retire() noexcept;

    const tn_kind kind;
    const bool is_future;
    const WeakHandle identity; // An object has one tn_weak, and no other object ever gets it.

private:
    Mutex mutex_;
    tn_object* strong_ TENON_GUARDED_BY(mutex_) = nullptr; // Retiring releases it.
    std::uint64_t sendings_ TENON_GUARDED_BY(mutex_) = 0;
    std::size_t freezes_ TENON_GUARDED_BY(mutex_) = 0;
    Value on_destroyed_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::remote
