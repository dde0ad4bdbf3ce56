// Pushing a frame on the calling thread's stack of calls. This is the first half of entering a
// gate; it does not look at whether the gate is closed.
#pragma once

#include <functional>

#include "gate/fibres.hpp"

namespace tenon::core {

// The slow path of push_frame(). Gives the thread a record if it has none, and fails if calls
// already nest as deeply as they may.
TN_SLOW tn_frame* push_frame_slow(const tn_gate* gate, tn_object* object);

// Pushes a frame for work that must not fail. It may use the few frames that are reserved beyond
// the limit on nested calls.
TN_SLOW tn_frame* push_frame_regardless(const tn_gate* gate, tn_object* object) noexcept;

// Returns whether the thread may push `frame` with push_frame_at(). It may not before its first
// call, at the limit on nested calls, or where a push needs a real fence.
TN_INLINE bool can_push_quickly(const tn_frame* frame) noexcept {
    return TN_LIKELY(std::less<const tn_frame*>()(frame, tn_this_thread.limit));
}

// Fills in `frame` and pushes it. `frame` must be the thread's first free frame,
// `tn_this_thread.top`.
TN_INLINE void push_frame_at(tn_frame* frame, const tn_gate* gate, tn_object* object) noexcept {
    __atomic_store_n(&frame->object, object, __ATOMIC_RELAXED);
    __atomic_store_n(&frame->gate, gate, __ATOMIC_RELEASE);
    __atomic_store_n(&tn_this_thread.top, frame + 1, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

// Pushes a frame for a call through `gate`, and returns it. `object` may be null. A gate is not
// freed while a frame names it.
TN_INLINE tn_frame* push_frame(const tn_gate* gate, tn_object* object) {
    tn_frame* const frame = tn_this_thread.top;
    if (TN_UNLIKELY(!can_push_quickly(frame))) return push_frame_slow(gate, object);
    push_frame_at(frame, gate, object);
    return frame;
}

} // namespace tenon::core
