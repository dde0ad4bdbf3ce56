// An object's header: its identity, which outlasts any one version of its state.
#pragma once

#include <atomic>
#include <cstdint>

#include <tenon/object.h>

#include "base/failure.hpp"

namespace tenon::core {

class Class;
struct Extras;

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

    // Refuses a function, a box, and an object that is being built or destroyed.
    static Object& whole(tn_object* handle);

    Extras* find_extras() const noexcept { return __atomic_load_n(&extras, __ATOMIC_ACQUIRE); }
    bool is_live() const noexcept { return phase.load(std::memory_order_relaxed) == Phase::Live; }
    void set_phase(Phase next) noexcept { phase.store(next, std::memory_order_relaxed); }
    void* inline_state() noexcept { return this + 1; }
    static Object& around(const void* inline_state) noexcept {
        return static_cast<Object*>(const_cast<void*>(inline_state))[-1];
    }

    // Gives up a reference, unless it is the only one.
    bool release_if_shared() noexcept {
        return release_if_shared(references.load(std::memory_order_acquire));
    }

    // The same, from a guess at the count. One that is above one may be wrong.
    bool release_if_shared(std::uint32_t count) noexcept {
        while (count > 1)
            if (references.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel))
                return true;
        return false;
    }

    // Between these two, references to it need not balance. If they have not, it is never freed.
    // The first takes over the only reference, and the second gives it up.
    void make_immortal() noexcept;
    void make_mortal() noexcept;

    // Whether its type or an ancestor has that name, or it implements that interface.
    bool is(tn_quark name);

    std::atomic<std::uint32_t> references = 0;
    std::uint16_t slab_offset = 0; // In words.
    std::atomic<Phase> phase = Phase::Dead;
    std::atomic<bool> is_immortal = false;
    union {
        Extras* extras = nullptr; // Set once, atomically.
        Object* next_free;
    };
};

static_assert(sizeof(Object) == 32);

} // namespace tenon::core
