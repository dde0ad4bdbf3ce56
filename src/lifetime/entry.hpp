// Entering and leaving a gate from within the library, and the slow paths of tn_enter and tn_leave.
#pragma once

#include "base/failure.hpp"
#include "gate/frame.hpp"
#include "gate/gate.hpp"

namespace tenon::core {

// Call this after pushing `frame` and finding its gate closed. Returns true if the reload lets the
// call pass all the same. Otherwise pops the frame, waits for a while and returns false, and the
// caller must push the frame and ask again. The frame is also popped if this throws. `since` is
// when the call first arrived at the gate.
TN_SLOW bool pass_or_wait(tn_frame* frame, Arrival::Kind kind, Clock::time_point since);

// Call this after pushing `frame` and finding its gate closed. Waits until the gate opens or the
// reload lets the call pass, and returns the call's frame, which may now be another.
[[nodiscard]] TN_SLOW tn_frame* wait_at_gate(tn_frame* frame, Arrival::Kind kind);

// Pushes a frame, and waits while the gate is closed. Pass `object` if the call may run the
// object's code, and otherwise null. If a reload has stopped that object and lets the call pass,
// the object is started first.
TN_INLINE tn_frame* enter(const tn_gate& gate, tn_object* object) {
    tn_frame* const frame = push_frame(&gate, object);
    if (object) tn_detail_note_code(frame, 0);
    return is_closed(gate) ? wait_at_gate(frame, Arrival::Kind::Call) : frame;
}

// Like enter(), for work that must not fail, such as cleaning up. It ignores the limit on nested
// calls, although any call that the work then makes is refused.
// NOLINTNEXTLINE(*-exception-escape): waiting throws only for a call that can fail.
TN_INLINE tn_frame* enter_regardless(const tn_gate& gate, tn_object* object) noexcept {
    tn_frame* frame = tn_this_thread.top;
    if (TN_LIKELY(can_push_quickly(frame)))
        push_frame_at(frame, &gate, object);
    else
        frame = push_frame_regardless(&gate, object);
    if (object) tn_detail_note_code(frame, 0);
    return is_closed(gate) ? wait_at_gate(frame, Arrival::Kind::CleanUp) : frame;
}

// Throws the error that the frame's code has raised, if it has raised one.
TN_SLOW void throw_raised(const tn_frame* frame);

// Owns a frame, and leaves it at the end of the scope. An error that nobody has checked is dropped.
class Entry {
public:
    TN_INLINE explicit Entry(tn_frame* entered) noexcept : frame_(entered) {
        tn_detail_mark_stack(entered);
    }
    TN_INLINE explicit Entry(tn_object& object) : Entry(enter(*object.gate, &object)) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    TN_INLINE ~Entry() {
        if (tn_error* unchecked = tn_leave(frame_)) tn_error_release(unchecked);
    }

    tn_frame& frame() const noexcept { return *frame_; }
    tn_object& object() const noexcept { return *frame_->object; } // The call must have one.

    // Throws the error that the code run so far in this frame has raised, if there is one.
    void check() const {
        if (TN_UNLIKELY(attention_bits() & attention::notes)) throw_raised(frame_);
    }

private:
    tn_frame* frame_;
};

} // namespace tenon::core
