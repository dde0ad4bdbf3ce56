// Hazard pointers: reading shared memory that another thread may retire, without a lock or an
// atomic read-modify-write.
//
// A reader publishes an address and then checks that it is still current. A writer makes it stale
// and then looks for readers. As at a gate, one of them sees the other.
#pragma once

#include "base/counted.hpp"
#include "base/platform/barrier.hpp"
#include "object/code/thread.hpp"

namespace tenon::core {

// A thread that has pushed its frame without a slow path knows that the light barrier is free.
enum class Barrier : std::uint8_t { Light, Free };

// One of a frame's two hazards. It must go before the frame ends.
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

// Something that readers protect by its address as a Retired.
class Retired {
public:
    // Disposes of it now or, if a thread holds it, when that thread lets go. The costly barrier is
    // needed only if another thread can have read it. Hold no lock.
    void retire(bool seen_by_others) noexcept;

    // Disposes of whatever has been let go since it was retired.
    static void sweep() noexcept;

protected:
    ~Retired() = default;

private:
    virtual void dispose() noexcept = 0;

    Retired* next_ = nullptr;
};

} // namespace tenon::core
