// The part of releasing a last reference that is the same for every kind of object.
#pragma once

#include "lifetime/entry.hpp"
#include "lifetime/frame_notes.hpp"
#include "lifetime/references.hpp"
#include "lifetime/side_table.hpp"

namespace tenon::core {

// Destructors nest this deeply at most. Deeper destructions are postponed until the outermost has
// returned, so that a long chain of objects that own each other cannot overflow the stack.
inline constexpr std::size_t deepest_destructor = 32;

// Enters the object's gate, and calls `destroy(entry)` if the caller's reference really is the
// last. Otherwise it only gives the reference up. Each arena's deleter is built on this.
template <class Destroy> // NOLINTNEXTLINE(*-exception-escape): cleaning up never fails at a gate.
TN_INLINE void release_last_reference(Object& object, Destroy destroy) noexcept {
    if (TN_UNLIKELY(destructor_depth >= deepest_destructor) && postpone_release(&object)) return;
    tn_frame* frame = tn_this_thread.top;
    if (TN_LIKELY(can_push_quickly(frame))) {
        push_frame_at(frame, object.gate, &object);
    } else if (guard(nullptr, [&] { frame = push_frame_slow(object.gate, &object); }) != TN_OK) {
        if (this_thread) postpone_release(&object);
        return;
    }
    if (is_closed(*object.gate)) frame = wait_at_gate(frame, Arrival::Kind::CleanUp);
    const Entry entry(frame);
    // The reference may no longer be the last: since the caller read the count, a reload may have
    // retained the object, or a weak reference may have been turned into a strong reference.
    if (object.release_if_shared()) return;
    if (TN_UNLIKELY(object.is_immortal.load(std::memory_order_relaxed)) &&
        reset_if_immortal(object))
        return;
    if (SideTable* const table = SideTable::find(object); TN_UNLIKELY(table))
        if (!table->expire(object)) return;
    ++destructor_depth;
    destroy(entry);
    --destructor_depth;
}

} // namespace tenon::core
