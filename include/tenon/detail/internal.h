// Declares what libtenon exports for the inline functions and macros of Tenon's own headers. These
// declarations are part of the ABI, but users must not call them.
#pragma once

#include <tenon/error.h>

TN_BEGIN_C

struct tn_class;
struct tn_connection;
struct tn_module;

// This thread's stack of running calls. Its field `attention` is nonzero while ending a call must
// take the slow path, for example because the call has raised an error.
extern __attribute__((visibility("default"),
                      tls_model("initial-exec"))) __thread tn_stack tn_this_thread;

// Gives libtenon-remote its private interface to libtenon, or null if `version` is not that of
// libtenon's own.
TN_API const void* tn_bridge_core(uint32_t version) TN_NOEXCEPT;

// The slow path of tn_enter. `pushed` is the frame that the caller pushed before finding the
// class's `closed` flag set, or null if it pushed no frame.
TN_API tn_frame* tn_enter_slow(tn_object* object, tn_frame* pushed, tn_error** error) TN_NOEXCEPT;
TN_API tn_error* tn_leave_slow(tn_frame* frame) TN_NOEXCEPT;

// Ends a call that is not the thread's latest, because another fibre has begun one since.
TN_API tn_error* tn_leave_out_of_turn(tn_frame* frame) TN_NOEXCEPT;

// tn_detail_note_code records which method a call runs, so that a reload that is kept waiting by
// the call can name the method. `address` is that of the method's code or of its tn_slot. The
// record is one word, which lies this many frames beyond the call's own frame. Every version of
// libtenon reserves that memory.
#define TN_DETAIL_NOTE_DISTANCE (65536 + 128)
TN_INLINE void tn_detail_note_code(tn_frame* frame, uintptr_t address) TN_NOEXCEPT {
    __atomic_store_n((uintptr_t*)(void*)(frame + TN_DETAIL_NOTE_DISTANCE), address,
                     __ATOMIC_RELAXED);
}

// Each frame has a mark, which says where on the machine's stack its call began. That tells which
// calls belong to the running fibre. A mark is zero while that is not known.
#define TN_DETAIL_MARK_DISTANCE (2 * TN_DETAIL_NOTE_DISTANCE + 64)
TN_INLINE void tn_detail_set_mark(tn_frame* frame, uintptr_t mark) TN_NOEXCEPT {
    *(uintptr_t*)(void*)(frame + TN_DETAIL_MARK_DISTANCE) = mark;
}
TN_INLINE void tn_detail_mark_stack(tn_frame* frame) TN_NOEXCEPT {
    tn_detail_set_mark(frame, (uintptr_t)__builtin_dwarf_cfa());
}

// The frame of a tenon::Entered has this mark between its calls. A reload waits for such an idle
// frame, but the code that runs meanwhile does not count as the object's.
#define TN_DETAIL_IDLE_MARK 1

// Begins a call in an idle frame. Returns false if the call needs a frame of its own instead,
// because the idle one is in use or is not the thread's latest, or the runtime wants attention.
TN_INLINE bool tn_detail_resume(tn_frame* frame) TN_NOEXCEPT {
    if (TN_UNLIKELY(tn_this_thread.top != frame + 1) ||
        TN_UNLIKELY(__atomic_load_n(&tn_this_thread.attention, __ATOMIC_RELAXED)) ||
        TN_UNLIKELY(*(uintptr_t*)(void*)(frame + TN_DETAIL_MARK_DISTANCE) != TN_DETAIL_IDLE_MARK))
        return false;
    tn_detail_mark_stack(frame);
    return true;
}

// Returns the error that has been raised in a frame which is not ending, or null.
TN_API tn_error* tn_frame_take_error(tn_frame* frame) TN_NOEXCEPT;

// Ends the call that tn_detail_resume began, and returns the error that it has raised, or null.
TN_INLINE tn_error* tn_detail_rest(tn_frame* frame) TN_NOEXCEPT {
    tn_detail_set_mark(frame, TN_DETAIL_IDLE_MARK);
    const uint32_t attention = __atomic_load_n(&tn_this_thread.attention, __ATOMIC_RELAXED);
    return TN_UNLIKELY(attention) ? tn_frame_take_error(frame) : NULL;
}

TN_API tn_object* tn_object_cast_slow(tn_object* object, const struct tn_type* type) TN_NOEXCEPT;
TN_API tn_object* tn_object_check(tn_object* object, const char* type, const char* file,
                                  int line) TN_NOEXCEPT;
TN_API const struct tn_class* tn_class_check(const struct tn_class* klass, const char* type,
                                             const char* file, int line) TN_NOEXCEPT;

// Returns the slots from an earlier tn_object_bind of `view` to the object's class, or null if they
// are not in the class's cache. Neither argument may be null. The load of `views` pairs with the
// release that the library makes after it has filled in `bound` and the slots.
TN_INLINE const tn_slot* tn_object_bound(const tn_object* object,
                                         const struct tn_view* view) TN_NOEXCEPT {
    const uint32_t index = ((const tn_cast_key*)(const void*)view)->index;
    const tn_gate* const gate = object->gate;
    if (TN_UNLIKELY(__atomic_load_n(&gate->views[index], __ATOMIC_ACQUIRE) != view)) return NULL;
    return gate->bound[index];
}

// Returns a borrowed value that points at `data`.
TN_INLINE tn_value tn_value_view(uint64_t tag, const void* data, size_t size) TN_NOEXCEPT {
    tn_value value;
    value.tag = tag | (uint64_t)size << 16;
    value.as.data = data;
    return value;
}

// Makes the object's last release safe during stack unwinding. Instead of ending the process, that
// release activates an inactive queue, cancels an inactive source, or accepts a semaphore that has
// fewer units than it started with.
TN_API void tn_dispatch_forgive(tn_object* object) TN_NOEXCEPT;

// A C++ Connection disconnects when it is destroyed, but during a reload an object's old state and
// its new one both hold it. tn_connection_share counts one more holder. tn_connection_let_go counts
// one fewer. After the last it disconnects, and waits for a handler that another thread is running.
TN_API void tn_connection_share(struct tn_connection* connection) TN_NOEXCEPT;
TN_API void tn_connection_let_go(struct tn_connection* connection) TN_NOEXCEPT;

// Adds records to the manifest of a plugin that is linked into its host. The plugin's static
// initialisers call this, and `records` must have static storage.
TN_API void tn_module_describe(struct tn_module* module, const char* records,
                               size_t size) TN_NOEXCEPT;

// tn_module_defer replaces __cxa_atexit in a plugin, and the plugin's last ELF finaliser calls
// tn_module_finish to run the deferred functions. The plugin's statics thus outlive the host's
// globals, which may still hold its objects at exit.
TN_API int tn_module_defer(struct tn_module* module, void (*function)(void*),
                           void* argument) TN_NOEXCEPT;
TN_API void tn_module_finish(struct tn_module* module) TN_NOEXCEPT;

// The private copy of a plugin calls these in place of dlopen, dladdr and dladdr1. `answer` points
// to a Dl_info.
TN_API void* tn_plugin_dlopen(const char* path, int flags) TN_NOEXCEPT;
TN_API int tn_plugin_dladdr(const void* address, void* answer) TN_NOEXCEPT;
TN_API int tn_plugin_dladdr1(const void* address, void* answer, void** extra,
                             int flags) TN_NOEXCEPT;

TN_END_C
