// What the library exports for the inline code and the macros of Tenon's own headers. It is part of
// the ABI, but no part of the API.
#pragma once

#include <tenon/error.h>

TN_BEGIN_C

struct tn_class;
struct tn_module;

// Its `attention` is not zero while the innermost call has raised.
extern __attribute__((visibility("default"),
                      tls_model("initial-exec"))) __thread tn_stack tn_this_thread;

// `pushed` is the frame, if the caller has pushed it and then found the gate closed.
TN_API tn_frame* tn_enter_slow(tn_object* object, tn_frame* pushed, tn_error** error) TN_NOEXCEPT;
TN_API tn_error* tn_leave_slow(tn_frame* frame) TN_NOEXCEPT;

TN_API tn_object* tn_object_cast_slow(tn_object* object, const struct tn_type* type) TN_NOEXCEPT;
TN_API tn_object* tn_object_check(tn_object* object, const char* type, const char* file,
                                  int line) TN_NOEXCEPT;
TN_API const struct tn_class* tn_class_check(const struct tn_class* klass, const char* type,
                                             const char* file, int line) TN_NOEXCEPT;

// The slots of most bindings made before, and otherwise null. Neither argument may be null.
TN_INLINE const tn_slot* tn_object_bound(const tn_object* object,
                                         const struct tn_view* view) TN_NOEXCEPT {
    const uint32_t index = ((const tn_cast_key*)(const void*)view)->index;
    const tn_gate* const gate = object->gate;
    if (TN_UNLIKELY(__atomic_load_n(&gate->views[index], __ATOMIC_ACQUIRE) != view)) return NULL;
    return gate->slots[index];
}

// A borrowed value that points at its contents.
TN_INLINE tn_value tn_value_view(uint64_t tag, const void* data, size_t size) TN_NOEXCEPT {
    tn_value value;
    value.tag = tag | (uint64_t)size << 16;
    value.as.data = data;
    return value;
}

// For handles that must be safe to drop while unwinding. From now on the last release activates an
// inactive queue, cancels an inactive source, and accepts a semaphore below its initial value.
TN_API void tn_dispatch_forgive(tn_object* object) TN_NOEXCEPT;

// For the static initialisers of a plugin that is linked into its host: adds records, which must be
// static too, to its manifest.
TN_API void tn_module_describe(struct tn_module* module, const char* records,
                               size_t size) TN_NOEXCEPT;

// A plugin's replacement for __cxa_atexit, and the call that its last finaliser makes to run the
// functions. Its statics then outlive the host's globals, which may still hold its objects.
TN_API int tn_module_defer(struct tn_module* module, void (*function)(void*),
                           void* argument) TN_NOEXCEPT;
TN_API void tn_module_finish(struct tn_module* module) TN_NOEXCEPT;

TN_END_C
