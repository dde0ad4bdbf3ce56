// Casting an object, and looking up its methods for an interface ("binding"). No function here
// retains the object. All take constant time, except the first binding of an interface to a type.
#pragma once

#include <tenon/object.h>

TN_BEGIN_C

// A flag for tn_view_method: the object may lack the method, whose slot then has a null `call`.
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

// A view is an interface as one caller was compiled against it: a name and a list of methods. Equal
// descriptions give the same view, which lasts as long as the process.
typedef struct tn_view tn_view;

// Gets the view for `desc`, keeping no pointer into `desc`. The view is never released. Returns
// TN_INVALID_ARGUMENT for an empty name or a bad signature.
TN_API tn_status tn_view_intern(const tn_view_desc* desc, const tn_view** view,
                                tn_error** error) TN_NOEXCEPT;

// Finds the object's code for each method of `view`, by name and signature. `bound` receives an
// array that lists the methods in the view's order, and lives as long as the object. Returns
// TN_WRONG_TYPE if the object lacks the interface, and TN_MISMATCH if the view and the object
// disagree about a method.
//
// If `ancestor` names a type, the slots hold that type's methods even where they are overridden. An
// override uses this to call the method that it replaces.
TN_API tn_status tn_object_bind(tn_object* object, const tn_view* view, const char* ancestor,
                                const tn_slot** bound, tn_error** error) TN_NOEXCEPT;

// Returns `object` if it is of the named type, descends from it or implements it. Otherwise returns
// null, as it also does for a null argument or an unknown name.
TN_API tn_object* tn_object_cast_named(tn_object* object, const char* type) TN_NOEXCEPT;

// Does what tn_object_cast_named does, faster, for a type that has been looked up already.
TN_INLINE tn_object* tn_object_cast(tn_object* object, const tn_type* type) TN_NOEXCEPT {
    if (TN_UNLIKELY(!object || !type)) return NULL;
    const tn_cast_key* const key = (const tn_cast_key*)(const void*)type;
    // `types` is filled in before the class has an object, and a stale index only causes a miss.
    const uint32_t index = __atomic_load_n(&key->index, __ATOMIC_RELAXED);
    return TN_LIKELY(object->gate->types[index] == type) ? object
                                                         : tn_object_cast_slow(object, type);
}

// Does what tn_object_cast_named does, but ends the process if the object is of the wrong type. A
// null object gives null.
#define TN_OBJECT_CHECK(object, type) tn_object_check(object, type, __FILE__, __LINE__)

TN_END_C
