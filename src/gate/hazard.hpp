// Hazard pointers: reading shared memory that another thread may retire, without a lock or an
// atomic read-modify-write.
//
// A reader publishes an address and then checks that it is still current. A writer makes it stale
// and then looks for readers. Each has a barrier in between, so at least one sees the other.
#pragma once

#include "base/platform/barrier.hpp"
#include "gate/thread.hpp"

namespace tenon::core {

// Says which barrier a reader needs after publishing an address. A thread that has pushed its frame
// on the fast path knows that the process has membarrier, so it need only restrain the compiler.
enum class Barrier : std::uint8_t { Light, CompilerOnly };

// Uses one of a frame's two hazard pointers. Destroy it before the frame ends.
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

// Guards the list of retired things that are still in use. It is held while their readers are
// flagged, so a thread that sees its flag and sweeps finds the thing in the list.
extern TN_HIDDEN constinit Mutex retired_mutex;

// The base of things that hazard pointers protect. A reader must publish the address of this base.
class Retirable {
public:
    // Calls dispose() now or, if a thread has this as a hazard, when that thread lets go. Pass
    // false to skip the costly barrier when no other thread can have read it. Hold no lock.
    void retire(bool seen_by_others) noexcept;

    // Disposes of everything that has been retired and that no thread has as a hazard any more.
    static void sweep() noexcept;

protected:
    ~Retirable() = default;

private:
    virtual void dispose() noexcept = 0;

    Retirable* next_ TENON_GUARDED_BY(retired_mutex) = nullptr;
};

} // namespace tenon::core
