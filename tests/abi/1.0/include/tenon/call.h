// Typed calls. Every entry into an object's code lies between tn_enter and tn_leave, which keep
// that code mapped and hold reloads off. They may nest, and they do not serialise callers.
#pragma once

#include <tenon/detail/internal.h>

TN_BEGIN_C

// Waits while the object's plugin reloads. Returns null, with an error, if calls nest too deeply or
// the thread's first call finds no memory. The object may not be null, and this takes no reference
// to it. Give the frame to tn_leave on the same thread.
TN_INLINE tn_frame* tn_enter(tn_object* object, tn_error** error) TN_NOEXCEPT {
    tn_frame* const frame = tn_this_thread.top;
    if (TN_UNLIKELY((uintptr_t)frame >= (uintptr_t)tn_this_thread.limit))
        return tn_enter_slow(object, NULL, error);
    const tn_gate* const gate = object->gate;
    frame->object = object;
    __atomic_store_n(&frame->gate, gate, __ATOMIC_RELEASE);
    __atomic_store_n(&tn_this_thread.top, frame + 1, __ATOMIC_RELEASE);
    // Whoever closes a gate turns this into a full fence, with membarrier.
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (TN_UNLIKELY(__atomic_load_n(&gate->closed, __ATOMIC_ACQUIRE)))
        return tn_enter_slow(object, frame, error);
    return frame;
}

// Ends the innermost call. Returns the error that the callee raised, for the caller to release, or
// null. After an error the callee's result means nothing.
TN_INLINE tn_error* tn_leave(tn_frame* frame) TN_NOEXCEPT {
    __atomic_store_n(&tn_this_thread.top, frame, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (TN_UNLIKELY(__atomic_load_n(&tn_this_thread.attention, __ATOMIC_RELAXED)))
        return tn_leave_slow(frame);
    return NULL;
}

// tn_leave for a callee that returned a tn_value. Makes `result` owned, or none after an error.
TN_API tn_error* tn_leave_with(tn_frame* frame, tn_value* result) TN_NOEXCEPT;

// Makes the running method, constructor, accessor, function or helper fail once it returns. Takes
// over `error`. The first error of a call wins; outside any call it is dropped.
TN_API void tn_raise(tn_error* error) TN_NOEXCEPT;

// Whether the innermost call has raised.
TN_API bool tn_has_raised(void) TN_NOEXCEPT;

TN_END_C
