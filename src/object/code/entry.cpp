#include "object/code/entry.hpp"

#include <new>

#include "base/platform/barrier.hpp"
#include "object/code/hazard.hpp"
#include "object/code/owner.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"
#include "object/values/value.hpp"

namespace tenon::core {
namespace {

void open_note(Thread& thread) noexcept {
    if (thread.open_notes++ == 0) set_attention(tn_this_thread, attention::notes);
}

void close_note(Thread& thread) noexcept {
    if (--thread.open_notes == 0) clear_attention(attention::notes);
}

tn_error* take_raised(Thread& thread, const tn_frame* frame) noexcept {
    tn_error* const raised = std::exchange(thread.note(frame).raised, nullptr);
    if (raised) close_note(thread);
    return raised;
}

void release_postponed(Thread& thread) noexcept {
    if (thread.destructor_depth > 0 || std::exchange(thread.releasing_postponed, true)) return;
    while (!thread.postponed.empty()) {
        tn_object* const object = thread.postponed.back();
        thread.postponed.pop_back();
        close_note(thread);
        tn_object_release(object);
    }
    thread.releasing_postponed = false;
}

// The frame has been popped, and whatever runs from here on may reuse it.
tn_error* settle_notes(Thread& thread, const tn_frame* frame) noexcept {
    tn_error* const raised = take_raised(thread, frame);
    tn_object* const home = std::exchange(thread.note(frame).home, nullptr);
    if (std::exchange(thread.note(frame).holds_object, false)) {
        close_note(thread);
        tn_object_release(frame->object);
    }
    if (home) {
        close_note(thread);
        tn_object_release(home);
    }
    release_postponed(thread);
    return raised;
}

} // namespace

void Entry::throw_raised(const tn_frame* frame) {
    if (tn_error* raised = take_raised(*this_thread, frame)) throw Failure(raised);
}

void Entry::report_raised(const tn_frame* frame) noexcept {
    const Class& of = Class::of(frame->gate);
    if (tn_error* raised = take_raised(*this_thread, frame))
        report_unhandled(of.runtime, of.name, Failure(raised));
}

bool hand_to_running_call(const tn_object* object) noexcept {
    Thread& thread = *this_thread;
    for (const tn_frame* frame = tn_this_thread.top; frame != thread.frames;) {
        if ((--frame)->object != object) continue;
        if (std::exchange(thread.note(frame).holds_object, true)) return false; // One is enough.
        open_note(thread);
        return true;
    }
    return false;
}

void hand_home_to(const tn_frame& frame, tn_object& home) noexcept {
    this_thread->note(&frame).home = &home;
    open_note(*this_thread);
}

bool postpone_release(tn_object* object) noexcept {
    try {
        this_thread->postponed.push_back(object);
    } catch (const std::bad_alloc&) {
        return false;
    }
    open_note(*this_thread);
    return true;
}

} // namespace tenon::core

using namespace tenon::core;

tn_error* tn_leave_slow(tn_frame* frame) noexcept {
    light_barrier();
    tn_error* raised = nullptr;
    if (attention_bits() & attention::notes) raised = settle_notes(*this_thread, frame);
    if ((attention_bits() & attention::watched) &&
        std::less_equal<>()(frame, this_thread->watched.load()))
        clear_attention(attention::watched);
    if (attention_bits() & attention::sweep) {
        clear_attention(attention::sweep);
        Retired::sweep();
    }
    if (attention_bits() & attention::collect) {
        clear_attention(attention::collect);
        Owner::collect();
    }
    return raised;
}

tn_error* tn_leave_with(tn_frame* frame, tn_value* result) noexcept {
    if (is_borrowed(*result)) {
        tn_error* error = nullptr;
        if (tn_value_copy(*result, result, &error) != TN_OK) tn_raise(error);
    }
    tn_error* const raised = tn_leave(frame);
    if (raised) tn_value_clear(result);
    return raised;
}

void tn_raise(tn_error* error) noexcept {
    const tn_frame* const frame = innermost_frame();
    if (!error || !frame || this_thread->note(frame).raised) {
        tn_error_release(error);
        return;
    }
    this_thread->note(frame).raised = error;
    open_note(*this_thread);
}

bool tn_has_raised() noexcept {
    const tn_frame* const frame = innermost_frame();
    return frame && this_thread->note(frame).raised;
}
