// Entering and leaving an object's code, and reporting errors from inside it. Every call of an
// object's code lies between tn_enter and tn_leave, which keep the code mapped and make reloads
// wait. Calls may nest, and several threads may be in one object at once.
#pragma once

#include <tenon/detail/internal.h>

TN_BEGIN_C

// Does what tn_enter does, except that the caller must then record which function the call runs,
// with tn_detail_note_code.
TN_INLINE tn_frame* tn_detail_enter(tn_object* object, tn_error** error) TN_NOEXCEPT {
    tn_frame* const frame = tn_this_thread.top;
    if (TN_UNLIKELY((uintptr_t)frame >= (uintptr_t)tn_this_thread.limit))
        return tn_enter_slow(object, NULL, error);
    const tn_gate* const gate = object->gate;
    __atomic_store_n(&frame->object, object, __ATOMIC_RELAXED);
    __atomic_store_n(&frame->gate, gate, __ATOMIC_RELEASE);
    __atomic_store_n(&tn_this_thread.top, frame + 1, __ATOMIC_RELEASE);
    // The store above must precede the load below. This fence binds only the compiler; a thread
    // that sets `closed` calls membarrier, which makes it a full fence. The load pairs with the
    // release that reopens the gate, so the call sees the states and slots that a reload has left.
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (TN_UNLIKELY(__atomic_load_n(&gate->closed, __ATOMIC_ACQUIRE)))
        return tn_enter_slow(object, frame, error);
    tn_detail_mark_stack(frame);
    if (!frame) __builtin_unreachable(); // This spares the caller a test on the fast path.
    return frame;
}

// Begins a call on `object`, first waiting if its plugin is being reloaded. Pass the returned frame
// to tn_leave on the same thread. `object` must not be null, and is not retained. Returns null and
// sets `error` if calls nest too deeply, if the thread's first call runs out of memory, or if a
// hook of the reload has not returned within the reload's timeout.
TN_INLINE tn_frame* tn_enter(tn_object* object, tn_error** error) TN_NOEXCEPT {
    tn_frame* const frame = tn_detail_enter(object, error);
    if (TN_LIKELY(frame)) tn_detail_note_code(frame, 0);
    return frame;
}

// Ends the call. Calls that were suspended in different fibres may end in any order. Returns null,
// or the error that the callee raised, which the caller releases. After an error, ignore the
// callee's result.
TN_INLINE tn_error* tn_leave(tn_frame* frame) TN_NOEXCEPT {
    if (TN_UNLIKELY(tn_this_thread.top != frame + 1)) return tn_leave_out_of_turn(frame);
    tn_detail_set_mark(frame, 0);
    // A reload acquires `top`, so once it sees that the call has ended, it sees all that it did.
    __atomic_store_n(&tn_this_thread.top, frame, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (TN_UNLIKELY(__atomic_load_n(&tn_this_thread.attention, __ATOMIC_RELAXED)))
        return tn_leave_slow(frame);
    return NULL;
}

// Does what tn_leave does, for a callee that returned a tn_value. Turns `result` into an owned
// value, or into none after an error.
TN_API tn_error* tn_leave_with(tn_frame* frame, tn_value* result) TN_NOEXCEPT;

// Makes the running method, constructor, accessor, function or helper fail once it returns. Takes
// ownership of `error`. Only the first error of a call is kept, and an error raised outside any
// call is dropped.
TN_API void tn_raise(tn_error* error) TN_NOEXCEPT;

// Returns true if tn_raise has been called during this thread's innermost call.
TN_API bool tn_has_raised(void) TN_NOEXCEPT;

// Writes which plugin, version and method the calling thread is running, such as "demo.Tally.add,
// in plugin tally 1.0", cut to `size` bytes with its NUL. The text is empty if the thread is in no
// plugin's code. This allocates nothing, so that the handler of a crash can call it. Since ABI 1.1.
TN_API void tn_call_describe(char* text, size_t size) TN_NOEXCEPT;

TN_END_C
