// Casts, and binding an object to an interface. None takes a reference. All take constant time,
// except the first binding of a view to a type.
#pragma once

#include <tenon/object.h>

TN_BEGIN_C

// The object may lack the method. Its slot then has a null `call`.
#define TN_METHOD_OPTIONAL 1u

typedef struct tn_view_method {
    const char* name;
    const char* signature;
    uint32_t flags;
} tn_view_method;

typedef struct tn_view_desc {
    size_t size; // sizeof(tn_view_desc)
    const char* interface_name;
    const tn_view_method* methods;
    size_t method_count;
    size_t method_size; // sizeof(tn_view_method)
} tn_view_desc;

// An interface as one caller knows it. Equal descriptions give the same view, which lasts as long
// as the process and keeps no pointer into `desc`.
typedef struct tn_view tn_view;

// TN_INVALID_ARGUMENT for an empty name or a bad signature. The view is never released.
TN_API tn_status tn_view_intern(const tn_view_desc* desc, const tn_view** view,
                                tn_error** error) TN_NOEXCEPT;

// Matches the view's methods to the object's by name and signature. `slots` lists them in the
// view's order and lives as long as the object. TN_WRONG_TYPE if the object lacks the interface;
// TN_MISMATCH if the two disagree about a method.
//
// With an `ancestor`, the slots hold that type's methods whatever overrides them: chain up so.
TN_API tn_status tn_object_bind(tn_object* object, const tn_view* view, const char* ancestor,
                                const tn_slot** slots, tn_error** error) TN_NOEXCEPT;

// The object if it is of that type, descends from it or implements it. Otherwise, or if either
// argument is null or the name unknown, null.
TN_API tn_object* tn_object_cast_named(tn_object* object, const char* type) TN_NOEXCEPT;
TN_INLINE tn_object* tn_object_cast(tn_object* object, const tn_type* type) TN_NOEXCEPT {
    if (TN_UNLIKELY(!object || !type)) return NULL;
    const tn_cast_key* const key = (const tn_cast_key*)(const void*)type;
    const uint32_t index = __atomic_load_n(&key->index, __ATOMIC_RELAXED);
    return TN_LIKELY(object->gate->types[index] == type) ? object
                                                         : tn_object_cast_slow(object, type);
}

// Like tn_object_cast_named, but a wrong type is fatal. Null passes through.
#define TN_OBJECT_CHECK(object, type) tn_object_check(object, type, __FILE__, __LINE__)

TN_END_C
