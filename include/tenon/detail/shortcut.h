// The inline fast path of dynamic calls, for arguments that need no conversion.
#pragma once

#include <tenon/call.h>
#include <tenon/value.h>

TN_BEGIN_C

struct tn_foreign;

TN_API tn_status tn_foreign_call_slow(const struct tn_foreign* foreign, const tn_value* arguments,
                                      size_t count, tn_value* result, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_object_call_quark_slow(tn_object* object, uint32_t method,
                                           const tn_value* arguments, size_t count,
                                           tn_value* result, tn_error** error) TN_NOEXCEPT;

// Ends a call that tn_shortcut_call cannot finish inline: the result may need copying, the call
// is not the thread's latest, or the thread's `attention` flag is set. In the last case the frame
// has already been popped.
TN_API tn_status tn_shortcut_leave_slow(tn_frame* frame, tn_value returned, tn_value* result,
                                        tn_error** error) TN_NOEXCEPT;

TN_INLINE bool tn_sieve_passes(const tn_sieve* sieve, const tn_value* value) TN_NOEXCEPT {
    return TN_LIKELY((value->tag & 0xff) == sieve->kind) &&
           TN_LIKELY(value->as.u - sieve->min <= sieve->span);
}

// Returns true if the arguments can be passed to the shortcut's method without conversion.
TN_INLINE bool tn_shortcut_takes(const tn_shortcut* shortcut, const tn_value* arguments,
                                 size_t count) TN_NOEXCEPT {
    if (TN_UNLIKELY(shortcut->arity != count)) return false;
    if (count > 0 && TN_UNLIKELY(!arguments)) return false;
    for (size_t i = 0; i < count; ++i)
        if (!tn_sieve_passes(&shortcut->sieves[i], &arguments[i])) return false;
    return true;
}

// Returns the cached entry for the method `name`, or null if there is none or the arguments need
// conversion. Call this only between tn_enter and tn_leave. A table changes only behind a closed
// gate, so the acquire in tn_enter orders these plain loads.
TN_INLINE const tn_shortcut* tn_shortcut_find(const tn_shortcuts* table, uint32_t name,
                                              const tn_value* arguments, size_t count) TN_NOEXCEPT {
    const tn_shortcut* const found = &table->entries[name & table->mask];
    if (TN_UNLIKELY(found->name != name)) return NULL;
    return tn_shortcut_takes(found, arguments, count) ? found : NULL;
}

// Copies a slow path's result from `given` to `result`, and returns `status`. The slow paths write
// to a separate value so that the caller's value can stay in registers.
TN_INLINE tn_status tn_shortcut_give(tn_status status, const tn_value* given,
                                     tn_value* result) TN_NOEXCEPT {
    if (status != TN_OK || !result) return status;
    // Load the words separately: one wide load just after two narrow stores stalls the processor.
    result->tag = __atomic_load_n(&given->tag, __ATOMIC_RELAXED);
    result->as.u = __atomic_load_n(&given->as.u, __ATOMIC_RELAXED);
    return TN_OK;
}

// Calls the shortcut's method, and ends `frame` as tn_leave does.
TN_INLINE tn_status tn_shortcut_call(tn_frame* frame, const tn_shortcut* shortcut, void* state,
                                     const tn_value* arguments, tn_value* result,
                                     tn_error** error) TN_NOEXCEPT {
    tn_detail_note_code(frame, (uintptr_t)shortcut->call);
    const tn_value returned =
        shortcut->invoke(shortcut->call, (char*)state + shortcut->offset, arguments);
    if (TN_LIKELY(tn_value_kind(returned) < TN_KIND_STRING) &&
        TN_LIKELY(tn_this_thread.top == frame + 1)) {
        tn_detail_set_mark(frame, 0);
        __atomic_store_n(&tn_this_thread.top, frame, __ATOMIC_RELEASE);
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        if (TN_LIKELY(!__atomic_load_n(&tn_this_thread.attention, __ATOMIC_RELAXED))) {
            if (result) result->tag = returned.tag;
            if (result) result->as.u = returned.as.u;
            return TN_OK;
        }
    }
    tn_value given;
    return tn_shortcut_give(tn_shortcut_leave_slow(frame, returned, result ? &given : NULL, error),
                            &given, result);
}

TN_END_C
