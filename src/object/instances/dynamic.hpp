// The hot path that dynamic calls and getters share.
#pragma once

#include "object/types/class.hpp"

namespace tenon::core {

// Pushes a frame if that needs no slow path, in which case light barriers are free. Otherwise null.
TN_INLINE tn_frame* try_enter(tn_object* object) noexcept {
    tn_frame* const frame = tn_this_thread.top;
    if (TN_UNLIKELY(!object || !std::less()(frame, tn_this_thread.limit))) return nullptr;
    const tn_gate* const gate = object->gate;
    push_frame_at(frame, gate, object);
    if (is_closed(*gate)) wait_at_gate(frame);
    return frame;
}

// Ends a call whose result is borrowed or whose thread needs attention, or that nobody wants.
tn_status leave_with_care(tn_frame* frame, tn_value returned, tn_value* result,
                          tn_error** error) noexcept;

// Calls it and ends the frame. `on_error` may replace the status and the error.
template <class OnError>
TN_INLINE tn_status call_and_leave(tn_frame* frame, const Shortcut& shortcut, void* state,
                                   const tn_value* arguments, tn_value* result, tn_error** error,
                                   OnError on_error) noexcept {
    const tn_value returned =
        shortcut.invoke(shortcut.call, static_cast<char*>(state) + shortcut.offset, arguments);
    if (TN_UNLIKELY(is_borrowed(returned) || !result))
        return on_error(leave_with_care(frame, returned, result, error));
    __atomic_store_n(&tn_this_thread.top, frame, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (TN_UNLIKELY(attention_bits() != 0))
        return on_error(leave_with_care(frame, returned, result, error));
    result->tag = returned.tag;
    result->as.u = returned.as.u;
    return TN_OK;
}

} // namespace tenon::core
