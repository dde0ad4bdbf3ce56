// Class structs and method tables. Any thread may call these.
//
// A type has one class, built when the type is first used. It starts as a copy of the parent's with
// the added fields zeroed; then each TN_MEMBER_BASE_INIT runs on it, root first, and then the
// type's TN_MEMBER_CLASS_INIT. It is finalised when its code is unloaded.
#pragma once

#include <tenon/member.h>
#include <tenon/object.h>

TN_BEGIN_C

// The first field of a class struct. The runtime fills it in.
typedef struct tn_class {
    const tn_type* type;
    void* reserved;
} tn_class;

// Builds the class if need be. The reference keeps it and its code until tn_class_release.
// TN_WRONG_TYPE if the type is not classed.
TN_API tn_status tn_type_retain_class(const tn_type* type, const tn_class** klass,
                                      tn_error** error) TN_NOEXCEPT;
TN_API void tn_class_release(const tn_class* klass) TN_NOEXCEPT; // Ignores null.

// Null if it has not been built. Borrowed: an unload or a reload may end it.
TN_API const tn_class* tn_type_peek_class(const tn_type* type) TN_NOEXCEPT;

// A reload gives an object another class, so read it and call its slots only between tn_enter and
// tn_leave, or in the object's own code.
TN_API const tn_class* tn_object_class(const tn_object* object) TN_NOEXCEPT;

// The class of the object whose code is running, in constructors and destructors too; or null.
TN_API const tn_class* tn_class_self(void) TN_NOEXCEPT;

// Null for a fundamental. Lives as long as `klass`.
TN_API const tn_class* tn_class_parent(const tn_class* klass) TN_NOEXCEPT;

// Where the private data of the class's own type lies, counted from the state. It is the same in
// the objects of every descendant.
TN_API ptrdiff_t tn_class_private_offset(const tn_class* klass) TN_NOEXCEPT;

// As tn_object_cast_named and TN_OBJECT_CHECK.
TN_API const tn_class* tn_class_cast(const tn_class* klass, const char* type) TN_NOEXCEPT;
#define TN_CLASS_CHECK(klass, type) tn_class_check(klass, type, __FILE__, __LINE__)

// The methods of one interface in one class. Only the initialiser or finaliser that is given a
// table may use it.
typedef struct tn_table tn_table;

// The type whose table it is; for a default table, the interface.
TN_API const tn_type* tn_table_type(const tn_table* table) TN_NOEXCEPT;

// Null if the table has no code for it.
TN_API tn_fn tn_table_get(const tn_table* table, const char* method) TN_NOEXCEPT;

// In initialisers only: TN_WRONG_STATE otherwise. A method that the table knows must keep its
// signature: TN_MISMATCH otherwise.
TN_API tn_status tn_table_set(tn_table* table, const char* method, const char* signature,
                              tn_fn call, tn_error** error) TN_NOEXCEPT;

TN_END_C
