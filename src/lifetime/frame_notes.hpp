// Remembering what to do when a call ends: hand an error to the caller, or release references that
// had to outlast the call. While anything is noted, the thread ends its calls on the slow path.
#pragma once

#include "gate/thread.hpp"

namespace tenon::core {

// Counts the destructors of objects that are running on this thread, one inside another.
extern TN_HIDDEN constinit thread_local std::size_t destructor_depth;

// Returns the error that the frame's code has raised, or null. The caller owns the error.
tn_error* take_raised(const tn_frame* frame) noexcept;

// If this thread is in a call on `object`, gives the caller's reference to that call and returns
// true. The object then outlives the call, even if the call has dropped every other reference.
bool hand_to_running_call(const tn_object* object) noexcept;

// Gives the caller's reference to the frame, which releases it as it ends. A frame takes only one.
void hold_until_end_of(const tn_frame& frame, tn_object& object) noexcept;

// Returns all that has been noted for a frame, and clears the note. The caller must act on it.
FrameNote take_note(const tn_frame* frame) noexcept;

// Keeps the caller's reference until a call ends with no destructor running. Returns false, and
// keeps nothing, if there is no memory.
bool postpone_release(tn_object* object) noexcept;

// Returns a reference whose release was postponed, or null if none is left.
tn_object* take_postponed() noexcept;

} // namespace tenon::core
