// The layouts that inline code reads. They are compiled into every host and plugin, so they never
// change within a major version of the ABI. Nor does any other struct, unless it starts with its
// own size or a descriptor gives the size of an array's elements.
//
// A user needs only tn_fn, tn_value, tn_invoker, tn_slot and the `state` of a tn_object. The rest
// is the runtime's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <tenon/detail/compiler.h>

TN_BEGIN_C

// A runtime loads plugins of its own major version, whatever their minor version.
#define TN_ABI_MAJOR 1
#define TN_ABI_MINOR 0

// Any function. Its real type follows from its signature; see tn_member.
typedef void (*tn_fn)(void);

// Any value that can cross between binaries; see value.h.
typedef struct tn_value {
    uint64_t tag; // Bits 0-7: tn_kind. 8-11: tn_number. 12-15: flags. 16-63: size or shape.
    union {
        int64_t i;
        uint64_t u;
        double f;
        const void* data;
        struct tn_object* object;
    } as;
} tn_value;

// Calls `call` with dynamic arguments that already have the right form, and returns its result.
// That may be owned or borrowed, and it fails, as a method does; see tn_member.
typedef tn_value (*tn_invoker)(tn_fn call, void* state, const tn_value* arguments);

// Passes a value of this kind whose bits, less `min`, are at most `span`.
typedef struct tn_sieve {
    uint32_t kind;
    uint64_t min;
    uint64_t span;
} tn_sieve;

// A method that can be invoked at once, if each argument passes its sieve.
typedef struct tn_shortcut {
    uint32_t name; // A quark.
    size_t arity;
    const tn_sieve* sieves;
    tn_invoker invoke;
    tn_fn call;
    ptrdiff_t offset;
    const void* reserved[2];
} tn_shortcut;

// Indexed by `name & mask`. It is a cache, and may lack any method.
typedef struct tn_shortcuts {
    const tn_shortcut* entries;
    uint32_t mask;
} tn_shortcuts;

// One bound method, to be called with the object's state plus `offset`. A reload rewrites slots, so
// read them only between tn_enter and tn_leave. `call` is null for an absent optional method.
typedef struct tn_slot {
    tn_fn call;
    ptrdiff_t offset;
} tn_slot;

#define TN_CAST_CACHE_SIZE 16

// The public start of a type and of a view: where to look for it in a gate's caches.
typedef struct tn_cast_key {
    uint32_t index;
} tn_cast_key;

// The public start of a class. It stays at one address for as long as any of its objects lives.
// The arrays remember casts that succeed. Each entry is written once, and a view after its slots.
typedef struct tn_gate {
    uint32_t closed;
    tn_shortcuts methods; // A reload changes it.
    const struct tn_type* types[TN_CAST_CACHE_SIZE];
    const struct tn_view* views[TN_CAST_CACHE_SIZE];
    const tn_slot* slots[TN_CAST_CACHE_SIZE];
} tn_gate;

// The public start of an object. A reload changes `state`, so read it only between tn_enter and
// tn_leave.
typedef struct tn_object {
    const tn_gate* gate;
    void* state;
} tn_object;

// One running call.
typedef struct tn_frame {
    const tn_gate* gate;
    tn_object* object;
} tn_frame;

// A thread's stack of running calls. The runtime sends a thread down the slow path of tn_enter by
// lowering `limit`, and down that of tn_leave by setting `attention`.
typedef struct tn_stack {
    tn_frame* top;
    tn_frame* limit;
    uint32_t attention;
} tn_stack;

TN_STATIC_ASSERT(sizeof(void*) == 8);
TN_STATIC_ASSERT(sizeof(tn_cast_key) == 4);
TN_STATIC_ASSERT(sizeof(tn_gate) == 408 && offsetof(tn_gate, methods) == 8);
TN_STATIC_ASSERT(offsetof(tn_gate, types) == 24 && offsetof(tn_gate, views) == 152);
TN_STATIC_ASSERT(sizeof(tn_sieve) == 24 && offsetof(tn_sieve, min) == 8);
TN_STATIC_ASSERT(sizeof(tn_shortcut) == 64 && offsetof(tn_shortcut, offset) == 40);
TN_STATIC_ASSERT(sizeof(tn_object) == 16 && offsetof(tn_object, state) == 8);
TN_STATIC_ASSERT(sizeof(tn_slot) == 16 && offsetof(tn_slot, offset) == 8);
TN_STATIC_ASSERT(sizeof(tn_frame) == 16 && offsetof(tn_frame, object) == 8);
TN_STATIC_ASSERT(offsetof(tn_stack, limit) == 8 && offsetof(tn_stack, attention) == 16);
TN_STATIC_ASSERT(sizeof(tn_value) == 16 && offsetof(tn_value, as) == 8);

TN_END_C
