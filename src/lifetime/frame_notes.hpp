// Remembering what to do when a call ends: hand an error to the caller, or release references that
// had to outlast the call. A frame is the record of one running call, and its note holds these
// duties. While a thread has any, tn_leave takes its slow path.
#pragma once

#include "gate/fibres.hpp"

namespace tenon::core {

// Counts the destructors of objects that are running on this thread, one inside another.
extern TN_HIDDEN constinit thread_local std::size_t destructor_depth;

// Removes and returns the error that was passed to tn_raise during the call `frame`, or null if
// there is none. The caller owns the error.
tn_error* take_raised(const tn_frame* frame) noexcept;

// If this thread is in a call on `object`, takes over the caller's reference, to release it when
// that call ends, and returns true. The object then outlives the call, even if every other
// reference is dropped. Returns false if there is no such call, or it already holds a reference.
bool hand_to_running_call(const tn_object* object) noexcept;

// Takes over the caller's reference to `object`, and releases it when the call `frame` ends. Call
// this at most once for each frame.
void hold_until_end_of(const tn_frame& frame, tn_object& object) noexcept;

// Returns and clears what is left to do at the end of the call `frame`. The caller must pass on the
// note's error and release its references.
FrameNote take_note(const tn_frame* frame) noexcept;

// Takes over the caller's reference to `object`, and releases it when this thread next ends a call
// outside any object's destructor. Returns false, and takes nothing, if there is no memory.
bool postpone_release(tn_object* object) noexcept;

// Returns a reference whose release was postponed, or null if none is left.
tn_object* take_postponed() noexcept;

} // namespace tenon::core
