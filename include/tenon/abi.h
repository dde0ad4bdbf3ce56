// The struct layouts that Tenon's inline functions read. They are compiled into every host and
// plugin, so they never change within a major version of the ABI. Tenon's other structs are frozen
// too, with two exceptions that may gain fields: a struct whose first field is its own size, and an
// array element whose size is passed along with the array, such as tn_member.
//
// Users need only tn_fn, tn_value, tn_invoker, tn_slot and the `state` of a tn_object. Everything
// else here is for the runtime.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <tenon/detail/compiler.h>

TN_BEGIN_C

// The version of the ABI. A runtime loads plugins of its own major version, whatever their minor
// version.
#define TN_ABI_MAJOR 1
#define TN_ABI_MINOR 1

// A pointer to a function of any type. Cast it to the type that its signature implies before
// calling it; tn_member in member.h gives the rules.
typedef void (*tn_fn)(void);

// A dynamically typed value that can be passed between binaries. value.h has its functions.
typedef struct tn_value {
    // Bits 0-7 hold the tn_kind, 8-11 an array's tn_number, and 12-15 the TN_VALUE_ flags. Bits
    // 16-63 hold the size of a string, an array, a list or a map, or else the value's tn_shape.
    uint64_t tag;
    union {
        int64_t i;
        uint64_t u;
        double f;
        const void* data;
        struct tn_object* object;
    } as;
} tn_value;

// An adapter that unpacks `arguments`, which already have the right types, calls `call` with them
// and returns the result as a tn_value. The result may be owned or borrowed. To fail, the adapter
// calls tn_raise, as a method does.
typedef tn_value (*tn_invoker)(tn_fn call, void* state, const tn_value* arguments);

// A quick check of one argument of a dynamic call. The argument needs no conversion if its tn_kind
// is `kind` and its bits lie between `min` and `min + span`.
typedef struct tn_sieve {
    uint32_t kind;
    uint64_t min;
    uint64_t span;
} tn_sieve;

// A cache entry that lets inline code call one method by name without converting the arguments. It
// may be used only if each argument passes the quick check at the same index of `sieves`.
typedef struct tn_shortcut {
    uint32_t name; // The method's name, as an interned string (a tn_quark).
    size_t arity;
    const tn_sieve* sieves;
    tn_invoker invoke;
    tn_fn call;
    ptrdiff_t offset;
    const void* reserved[2];
} tn_shortcut;

// A class's cache of methods for dynamic calls, indexed by `name & mask`. Any method may be missing
// from it.
typedef struct tn_shortcuts {
    const tn_shortcut* entries;
    uint32_t mask;
} tn_shortcuts;

// One method of an interface, resolved for one class. To call the method, pass `call` the address
// `object->state + offset` as its first argument. A reload rewrites slots, so read them only
// between tn_enter and tn_leave. `call` is null for an optional method that the object lacks.
typedef struct tn_slot {
    tn_fn call;
    ptrdiff_t offset;
} tn_slot;

#define TN_CAST_CACHE_SIZE 16

// Every tn_type and tn_view starts with this struct. `index` is the position at which a cast looks
// for that type or view in the cache arrays of a tn_gate.
typedef struct tn_cast_key {
    uint32_t index;
} tn_cast_key;

// The part of a class that inline code reads. Every call checks `closed`, which a reload sets to
// hold callers back. The struct stays at one address while any object of the class lives.
//
// The arrays cache casts: `types` holds types that the class is or descends from, and `bound[i]`
// holds the class's methods for the interface `views[i]`. Each entry is written once, and
// `bound[i]` is written before `views[i]`.
typedef struct tn_gate {
    uint32_t closed;
    tn_shortcuts methods; // A reload replaces this cache.
    const struct tn_type* types[TN_CAST_CACHE_SIZE];
    const struct tn_view* views[TN_CAST_CACHE_SIZE];
    const tn_slot* bound[TN_CAST_CACHE_SIZE];
} tn_gate;

// The part of an object that inline code reads. `state` points at the implementation's data. A
// reload replaces that data, so read `state` only between tn_enter and tn_leave.
typedef struct tn_object {
    const tn_gate* gate;
    void* state;
} tn_object;

// The record of one running call. A reload reads these records to see which calls it must wait for.
typedef struct tn_frame {
    const tn_gate* gate;
    tn_object* object;
} tn_frame;

// A thread's stack of running calls. The runtime lowers `limit` to make tn_enter take its slow
// path, and sets `attention` to make tn_leave take its slow path.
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
