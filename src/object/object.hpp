// An object's header: its identity, which outlasts any one version of its state.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include <tenon/object.h>

#include "base/failure.hpp"

namespace tenon::core {

class Class;
class Closures;

// Outside its class's gate an object always has a reference, because the last is given up inside.
// So a reload, which closes the gate, never meets one that is half built or half destroyed.
struct Object : tn_object {
    enum class Phase : std::uint8_t {
        Dead, // Free; or without a state, and kept by functions that outlived it.
        Building,
        Live
    };

    static Object& from(tn_object* handle) {
        return static_cast<Object&>(require(handle, "the object"));
    }

    bool is_live() const noexcept { return phase.load(std::memory_order_relaxed) == Phase::Live; }
    void set_phase(Phase next) noexcept { phase.store(next, std::memory_order_relaxed); }
    void* inline_state() noexcept { return this + 1; }

    // Gives up a reference, unless it is the only one.
    bool release_if_shared() noexcept {
        std::uint32_t count = references.load(std::memory_order_acquire);
        while (count > 1)
            if (references.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel))
                return true;
        return false;
    }

    bool implements(std::string_view interface);

    std::atomic<std::uint32_t> references = 0;
    std::uint16_t slab_offset = 0; // In words.
    std::atomic<Phase> phase = Phase::Dead;
    union {
        Closures* closures = nullptr; // Set once, atomically, by the first of them.
        Object* next_free;
    };
};

static_assert(sizeof(Object) == 32);

} // namespace tenon::core
