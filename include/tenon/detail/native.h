// Tells libtenon how a C++ type lies in memory, so that one compiled converter can read and write
// the containers of any standard library. Tenon's C++ headers fill these structs in. They are part
// of the ABI since version 1.1, but users must not use them.
#pragma once

#include <tenon/value.h>

TN_BEGIN_C

// Says which functions of a tn_native are set, and what they mean.
typedef enum tn_native_form {
    // A bool, a number, an enum, a duration, a time or a C struct. Its shape gives its layout.
    TN_NATIVE_PLAIN = 0,
    // A string, a vector of numbers or a counted handle, which `get` and `set` access whole.
    TN_NATIVE_WHOLE = 1,
    // A type with parts, which `count`, `locate`, `prepare` and `insert` access.
    TN_NATIVE_PARTS = 2,
    // Like TN_NATIVE_PARTS, for elements that lie side by side. `locate` gives only the first.
    TN_NATIVE_CONTIGUOUS = 3,
    // A type that `pack` and `unpack` turn into its only part, and back.
    TN_NATIVE_PACKED = 4,
    // A handle that is no value, and has the same layout in every binary. `unpack` copies it.
    TN_NATIVE_HANDLE = 5,
    TN_NATIVE_MAX = 0x7fffffff
} tn_native_form;

// A flag for tn_native: another binary must not use the type's memory even if its layout agrees.
// Either Tenon cannot see all of that layout, or it depends on users' code, such as a comparator.
#define TN_NATIVE_PRIVATE 1u

// Tests the addresses that an object holds, one at a time, until `test` returns true.
typedef struct tn_native_probe {
    bool (*test)(void* context, uintptr_t address);
    void* context;
    // If this is true, a pointer to a polymorphic object is followed to that object's virtual
    // table.
    bool follows_pointers;
} tn_native_probe;

// Describes a data member that starts afresh (TN_MEMBER_FRESH). Each function takes the object that
// has the member, and is null if it does not apply to the member's type.
typedef struct tn_native_fresh {
    const char* name;
    bool (*any_pointer)(const void* owner, const tn_native_probe* probe);
    bool (*is_running)(const void* owner); // True if it has a thread that has not been joined.
    bool (*try_lock)(const void* owner);
    void (*unlock)(const void* owner);
    // This is for a class of the user's that has a destructor. It tells whether `address` lies
    // within the member.
    bool (*contains)(const void* owner, uintptr_t address);
} tn_native_fresh;

// Describes one C++ type. `parts` runs parallel to the parts of the type's shape, and ends with
// null. The functions that can fail return an error, which the caller releases, or null.
typedef struct tn_native {
    uint32_t form;
    uint32_t flags;
    size_t size;
    size_t alignment;
    uint64_t name;              // A hash of the standard library's name for the type, or zero.
    uint64_t (*identity)(void); // Returns more that must agree for memory to be shared, or is null.
    const struct tn_native* const* parts;
    // Fails if a record has a data member that its shape lacks. It may be null.
    tn_error* (*check)(void);
    // Lists a record's fresh fields, and ends with null. It is null if there are none.
    const tn_native_fresh* const* fresh;

    tn_error* (*construct)(void* self);
    void (*destroy)(void* self);
    // Is null for a plain type, for a record, whose fields are swapped, and if swapping is
    // impossible.
    void (*swap)(void* one, void* other);

    tn_value (*get)(const void* self); // The result borrows from `self`.
    tn_error* (*set)(void* self, tn_value value);

    // Returns the number of elements, or the index of a variant's alternative.
    size_t (*count)(const void* self);
    // Stores the address of each field or element in `addresses`. A map has two for each entry.
    void (*locate)(const void* self, const void** addresses);
    // Replaces the contents with `count` new elements, or with the alternative of that index. A set
    // or a map is only emptied, and an optional that is to stay full keeps its content.
    tn_error* (*prepare)(void* self, size_t count);
    // Moves `key` into a set or a map, and stores the address of its new value in `added`. Stores
    // null if the key is there already.
    tn_error* (*insert)(void* self, void* key, void** added);

    tn_error* (*pack)(const void* self, void* part);
    tn_error* (*unpack)(void* self, void* part);
} tn_native;

// A type that is passed or stored as a whole. Each binary has one static variable for each type.
typedef struct tn_native_type {
    const tn_native* native;
    const char* signature;
    void* (*allocate)(size_t); // The binary's operator new.

    // libtenon fills these in on first use. Two binaries may use each other's memory if their types
    // have the same `layout`, which is never zero once it is set.
    uint64_t layout;
    tn_shape shape;
} tn_native_type;

// A C++ object, as a native call passes it.
typedef struct tn_native_ref {
    uintptr_t type; // The address of the tn_native_type, plus one if the callee may move from it.
    void* data;
} tn_native_ref;

// A native call passes some arguments as a tn_native_ref. If its result is native too, the caller
// passes a constructed object for it as an extra, last argument, and nothing is returned. A mask
// says which are native: bit 0 stands for the result, and bit n for argument n.
//
// A method that takes native calls has that function in tn_member::data, and its mask in
// tn_member::size. A caller puts its mask into tn_view_method::flags, shifted by this many bits.
#define TN_NATIVE_MASK_SHIFT 16

// Returns true if the two types have the same shape and the same layout at every depth.
TN_API bool tn_native_agrees(tn_native_type* one, tn_native_type* other) TN_NOEXCEPT;

// These read an object as an owned value, write a value into an object, and convert one object
// into another.
TN_API tn_status tn_native_read(tn_native_ref from, tn_value* value, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_native_write(tn_value value, tn_native_ref to, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_native_convert(tn_native_ref from, tn_native_ref to,
                                   tn_error** error) TN_NOEXCEPT;

// The functions of a data member that is kept through a reload (TN_MEMBER_KEPT).
typedef struct tn_native_kept {
    void (*swap)(void* one, void* other); // Is null if the member's bytes can be swapped.
    bool (*any_pointer)(const void* self, const tn_native_probe* probe);
    tn_native_type* type; // Is null unless the member could also be carried.
} tn_native_kept;

TN_END_C
