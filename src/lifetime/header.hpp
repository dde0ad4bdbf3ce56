// An object's header. References point to it, so it is the object's identity, and it outlasts the
// state that a reload replaces. Functions, boxes and tasks have the same header.
#pragma once

#include <atomic>
#include <cstdint>

#include <tenon/object.h>

#include "base/failure.hpp"

namespace tenon::core {

// An object is built and destroyed only inside its gate. So a reload, which closes the gate, never
// meets an object that is half built or half destroyed.
struct Object : tn_object {
    enum class Phase : std::uint8_t {
        Dead, // The header is free, or functions that the object made still refer to it.
        Building,
        Live
    };

    static Object& from(tn_object* handle) {
        return static_cast<Object&>(require(handle, "the object"));
    }

    bool is_live() const noexcept { return phase.load(std::memory_order_relaxed) == Phase::Live; }
    void set_phase(Phase next) noexcept { phase.store(next, std::memory_order_relaxed); }

    // A small state lies directly after its header. These two lead from each to the other.
    void* inline_state() noexcept { return this + 1; }
    static Object& around(const void* inline_state) noexcept {
        return static_cast<Object*>(const_cast<void*>(inline_state))[-1];
    }

    // Gives up one reference and returns true, unless that is the only reference.
    bool release_if_shared() noexcept {
        return release_if_shared(references.load(std::memory_order_acquire));
    }

    // Does the same, starting from a guess at the count. A guess above one may be wrong.
    bool release_if_shared(std::uint32_t count) noexcept {
        while (count > 1)
            if (references.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel))
                return true;
        return false;
    }

    std::atomic<std::uint32_t> references = 0;
    std::uint16_t slab_offset = 0; // The distance from the start of its slab, in 8-byte words.
    std::atomic<Phase> phase = Phase::Dead;
    std::atomic<bool> is_immortal = false; // Its retains and releases need not balance.
    union {
        tn_weak* side_table = nullptr; // It is made on demand, and set once, atomically.
        Object* next_free;             // Links the header into a free list while it is unused.
    };
};

static_assert(sizeof(Object) == 32);

} // namespace tenon::core
