#include "lifetime/frame_notes.hpp"

#include <memory>
#include <utility>
#include <vector>

#include "base/failure.hpp"

namespace tenon::core {

constinit thread_local std::size_t destructor_depth = 0;

namespace {

// Counts the things that this thread must deal with as its calls end: raised errors, held
// references and postponed releases. While the count is not zero, the flag attention::notes makes
// tn_leave take its slow path.
constinit thread_local std::size_t open_notes = 0;

// The references whose release postpone_release() has put off. The vector exists only while it has
// elements, so that a thread's exit has nothing to free.
constinit thread_local std::vector<tn_object*>* postponed = nullptr;

void open_note() noexcept {
    if (open_notes++ == 0) set_attention(tn_this_thread, attention::notes);
}

void close_note() noexcept {
    if (--open_notes == 0) clear_attention(attention::notes);
}

} // namespace

tn_error* take_raised(const tn_frame* frame) noexcept {
    tn_error* const raised = std::exchange(this_thread->note(frame).raised, nullptr);
    if (raised) close_note();
    return raised;
}

bool hand_to_running_call(const tn_object* object) noexcept {
    const Thread& thread = *this_thread;
    for (const tn_frame* frame = tn_this_thread.top; frame != thread.frames;) {
        --frame;
        if (frame->object != object || !frame->gate) continue;
        // If this call already holds a reference to the object, that reference keeps the object
        // alive, and the caller can release its own.
        if (std::exchange(thread.note(frame).holds_object, true)) return false;
        open_note();
        return true;
    }
    return false;
}

void hold_until_end_of(const tn_frame& frame, tn_object& object) noexcept {
    this_thread->note(&frame).held = &object;
    open_note();
}

FrameNote take_note(const tn_frame* frame) noexcept {
    const FrameNote note = std::exchange(this_thread->note(frame), {});
    if (note.raised) close_note();
    if (note.held) close_note();
    if (note.holds_object) close_note();
    return note;
}

bool postpone_release(tn_object* object) noexcept {
    const tn_status status = guard(nullptr, [&] {
        if (postponed)
            postponed->push_back(object);
        else
            postponed = std::make_unique<std::vector<tn_object*>>(1, object).release();
        open_note();
    });
    return status == TN_OK;
}

tn_object* take_postponed() noexcept {
    if (!postponed) return nullptr;
    tn_object* const object = postponed->back();
    postponed->pop_back();
    if (postponed->empty()) delete std::exchange(postponed, nullptr);
    close_note();
    return object;
}

} // namespace tenon::core

using namespace tenon::core;

void tn_raise(tn_error* error) noexcept {
    const tn_frame* const frame = innermost_frame();
    if (!error || !frame || this_thread->note(frame).raised) {
        tn_error_release(error);
        return;
    }
    this_thread->note(frame).raised = error;
    open_note();
}

bool tn_has_raised() noexcept {
    const tn_frame* const frame = innermost_frame();
    return frame && this_thread->note(frame).raised;
}

tn_error* tn_frame_take_error(tn_frame* frame) noexcept { return take_raised(frame); }
