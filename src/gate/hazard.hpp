// Hazard pointers: reading shared memory that another thread may retire, without a lock or an
// atomic read-modify-write.
//
// A reader publishes the address that it is about to use, and then checks that the shared pointer
// still holds that address. A writer changes the shared pointer, and then looks for readers that
// have published the old address. Each has a barrier between its two steps, so at least one sees
// the other.
//
// The reader's second load acquires, and pairs with the store that published the object. Changing
// or clearing a hazard releases, and flag_threads_holding() acquires, so the reader's last use of
// the object precedes dispose().
#pragma once

#include "base/platform/barrier.hpp"
#include "gate/thread.hpp"

namespace tenon::core {

// Selects the barrier that Hazard::set uses after publishing an address. Light is always safe: it
// tests at run time whether the process has membarrier(2), and issues a full fence if not.
// CompilerOnly skips that test. Use it only in a call whose frame was pushed on the fast path,
// since that path is taken only with membarrier.
enum class Barrier : std::uint8_t { Light, CompilerOnly };

// A guard for one hazard pointer: the address given to set() is not freed until it is cleared. Each
// running call (frame) has two hazard pointers, and `which` is 0 or 1. Destroy the guard before the
// frame ends.
class Hazard {
public:
    Hazard(const tn_frame& frame, std::size_t which) noexcept : slot_(hazards_of(&frame)[which]) {}
    Hazard(const Hazard&) = delete;
    Hazard& operator=(const Hazard&) = delete;
    ~Hazard() { clear(); }

    template <Barrier barrier = Barrier::Light> void set(const void* address) const noexcept {
        slot_.store(address, std::memory_order_release);
        if constexpr (barrier == Barrier::Light)
            light_barrier();
        else
            std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    void clear() const noexcept { slot_.store(nullptr, std::memory_order_release); }

private:
    std::atomic<const void*>& slot_;
};

// Guards the list of Retirable objects that have been retired but that some thread still has as a
// hazard. retire() holds it both while it flags those threads and while it adds the object to the
// list. So a thread that sees its flag and calls sweep() is sure to find the object there.
extern TN_HIDDEN constinit Mutex retired_mutex;

// The base class of objects that hazard pointers protect. Pass Hazard::set a pointer to this base,
// not to the derived object, since the two addresses may differ.
class Retirable {
public:
    // Calls dispose() now or, if a thread's hazard pointer points at this object, once no such
    // pointer is left. Pass false for `seen_by_others` to skip a costly barrier when no other
    // thread can have read the object's address. The caller must hold no lock. Returns true if it
    // has called dispose().
    bool retire(bool seen_by_others) noexcept;

    // Disposes of everything that has been retired and that no thread has as a hazard any more.
    static void sweep() noexcept;

protected:
    ~Retirable() = default;

private:
    virtual void dispose() noexcept = 0;

    Retirable* next_ TENON_GUARDED_BY(retired_mutex) = nullptr;
};

} // namespace tenon::core
