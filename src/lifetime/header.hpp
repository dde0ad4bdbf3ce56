// An object's header. References point to it, so it is the object's identity, and it outlasts the
// state that a reload replaces. Functions, boxes and tasks have the same header.
#pragma once

#include <atomic>
#include <cstdint>

#include <tenon/object.h>

#include "base/failure.hpp"

namespace tenon::core {

// An object is constructed and destroyed only within a call that has entered its class's gate. A
// reload closes that gate and waits for such calls, so it never meets an object that is half built
// or half destroyed.
struct Object : tn_object {
    enum class Phase : std::uint8_t {
        // The header is unused, or its object is gone but functions that it created still point
        // here.
        Dead,
        Building,
        Live
    };

    static Object& from(tn_object* handle) {
        return static_cast<Object&>(require(handle, "the object"));
    }

    // The release in set_phase() pairs with the acquire in is_live(). So a thread that finds a live
    // object in a slab, without having been given a reference, sees all that was done to build it.
    bool is_live() const noexcept { return phase.load(std::memory_order_acquire) == Phase::Live; }
    void set_phase(Phase next) noexcept { phase.store(next, std::memory_order_release); }

    // The state of a built-in object, such as a task or a queue, lies directly after its header.
    // inline_state() returns that address, and around() returns the header for such an address.
    void* inline_state() noexcept { return this + 1; }
    static Object& around(const void* inline_state) noexcept {
        return static_cast<Object*>(const_cast<void*>(inline_state))[-1];
    }

    // Drops one reference and returns true if other references remain. If the caller's reference is
    // the only one, leaves the count alone and returns false. Each decrement releases, and every
    // read that can find the count at one acquires, so the destructor follows all other threads'
    // uses. A retain needs no ordering, since its thread has a reference already.
    bool release_if_shared() noexcept {
        return release_if_shared(references.load(std::memory_order_acquire));
    }

    // Like release_if_shared(), but starts from `count` instead of loading the reference count. A
    // `count` above one may be a wrong guess, which the compare-and-swap corrects.
    bool release_if_shared(std::uint32_t count) noexcept {
        while (count > 1)
            if (references.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel))
                return true;
        return false;
    }

    std::atomic<std::uint32_t> references = 0;
    std::uint16_t cell = 0; // The object's index in the slab (block of memory) that contains it.
    std::atomic<Phase> phase = Phase::Dead;
    // If true, no release destroys the object, so retains and releases need not balance.
    std::atomic<bool> is_immortal = false;
    union {
        // Holds the object's weak references and attachments. It is created on demand, and this
        // pointer is set once, atomically.
        tn_weak* side_table = nullptr;
        Object* next_free; // Links the header into a free list while it is unused.
    };
};

static_assert(sizeof(Object) == 32);

} // namespace tenon::core
