#include "lifetime/entry.hpp"

#include "gate/call_watch.hpp"
#include "gate/hazard.hpp"
#include "lifetime/arena.hpp"
#include "lifetime/frame_notes.hpp"

namespace tenon::core {
namespace {

void release_postponed() noexcept {
    static constinit thread_local bool is_releasing = false;
    if (destructor_depth > 0 || std::exchange(is_releasing, true)) return;
    while (tn_object* const object = take_postponed()) tn_object_release(object);
    is_releasing = false;
}

// Releases the references that a call has kept, and returns the error that it has raised. The frame
// has been popped, and a destructor that runs here may reuse it, so the frame's FrameNote is taken
// out before anything is released.
tn_error* act_on_note(const tn_frame* frame) noexcept {
    const FrameNote note = take_note(frame);
    if (note.holds_object) tn_object_release(frame->object);
    tn_object_release(note.held);
    release_postponed();
    return note.raised;
}

} // namespace

bool pass_or_wait(tn_frame* frame, Arrival::Kind kind, Clock::time_point since) {
    std::optional<Ticket> ticket;
    try {
        ticket = ask_to_pass({frame, kind});
        // Old states are destroyed in the process that they were left in, and may call each other.
        if (!ticket && is_abandoned(*frame->gate) && kind == Arrival::Kind::Call &&
            destructor_depth == 0)
            fail(TN_WRONG_STATE,
                 "a reload has moved each {} to a new process, where objects that stay on the old "
                 "code cannot reach it; make their types reloadable",
                 Arena::of(frame->gate).name);
    } catch (...) {
        tn_leave(frame);
        throw;
    }
    if (!ticket) return true;
    tn_leave(frame);
    sleep_at_gate(*ticket, since);
    return false;
}

tn_frame* wait_at_gate(tn_frame* frame, Arrival::Kind kind) {
    const tn_frame call = *frame;
    const Clock::time_point since = Clock::now();
    while (is_closed(*call.gate) && !pass_or_wait(frame, kind, since))
        frame = push_frame_regardless(call.gate, call.object);
    return frame;
}

void throw_raised(const tn_frame* frame) {
    if (tn_error* raised = take_raised(frame)) throw Failure(raised);
}

} // namespace tenon::core

using namespace tenon::core;

tn_frame* tn_enter_slow(tn_object* object, tn_frame* pushed, tn_error** error) noexcept {
    tn_frame* frame = nullptr;
    guard(error, [&] {
        frame = pushed ? wait_at_gate(pushed, Arrival::Kind::Call) : enter(*object->gate, object);
    });
    if (frame) tn_detail_mark_stack(frame);
    return frame;
}

// tn_shortcut_leave_slow() comes here with a frame that has been popped already.
tn_error* tn_leave_out_of_turn(tn_frame* frame) noexcept {
    if (tn_this_thread.top != frame) start_frame_pool(frame);
    return tn_leave_slow(frame);
}

tn_error* tn_leave_slow(tn_frame* frame) noexcept {
    if (has_frame_pool()) vacate(frame);
    light_barrier();
    tn_error* raised = nullptr;
    if (attention_bits() & attention::notes) raised = act_on_note(frame);
    if (attention_bits() & attention::sweep) {
        clear_attention(attention::sweep);
        Retirable::sweep();
    }
    if (attention_bits() & attention::collect) {
        clear_attention(attention::collect);
        PinCount::collect();
    }
    if ((attention_bits() & attention::watched) &&
        std::less_equal<>()(frame, this_thread->watched.load()))
        CallWatch::call_has_ended(frame);
    return raised;
}
