// Each object keeps a list of the function objects that its code has created, since they may point
// into its state. That object is called the functions' home. When a state is destroyed, the
// functions that were created for it are revoked, which makes any later call of them fail.
#pragma once

#include <list>

#include "function/home.hpp"
#include "lifetime/side_table.hpp"

namespace tenon::core {

// A function's entry in the Closures list of its home, the object whose code created it.
struct Closure : HomeBound {
    // The function's place in the Closures list, guarded by that list's mutex.
    std::list<Closure*>::iterator position{};
    // True once the object state that the function may point into is destroyed. Calls then fail.
    std::atomic<bool> revoked = false;
    // True if a plugin made the function on a thread that Tenon did not start, so that the object
    // whose state it may capture is unknown. See makes_strays().
    bool is_stray = false;

protected:
    ~Closure() = default;
};

class Closures final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::Closures;
    using Attachment::Attachment;

    void add(Closure& function);
    void remove(Closure& function) noexcept;

    // Marks as revoked, so that calls of them fail, all functions that `object` created while it
    // had the state `state`.
    static void revoke(const Object& object, const void* state) noexcept;

    // Calls `visit` with the first listed function that was created for the object state `state`,
    // if there is any. The list stays locked, so the function cannot be destroyed meanwhile.
    template <class Visit> void visit_one(const void* state, Visit visit) const {
        const Lock lock(mutex_);
        for (const Closure* each : functions_)
            if (each->home.state == state) return visit(*each);
    }

private:
    mutable Mutex mutex_;
    std::list<Closure*> functions_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
