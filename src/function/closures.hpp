// Each object lists the functions that its code has made, since those may point into its state.
// When a state goes, the functions that were made for it are revoked.
#pragma once

#include <list>

#include "function/home.hpp"
#include "lifetime/side_table.hpp"

namespace tenon::core {

// The part of a function's state that its home's list needs.
struct Closure : HomeBound {
    std::list<Closure*>::iterator position{}; // It is guarded by the mutex of the home's list.
    std::atomic<bool> revoked = false;        // The home's state has gone, so calls must fail.

protected:
    ~Closure() = default;
};

class Closures final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::Closures;
    using Attachment::Attachment;

    void add(Closure& function);
    void remove(Closure& function) noexcept;

    // Revokes the functions that were made for that state of the object, if it has any.
    static void revoke(const Object& object, const void* state) noexcept;

    // Calls `visit` with one function that was made for the state and has not been revoked, if
    // there is any. The function cannot be destroyed meanwhile.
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
