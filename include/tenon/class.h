// Class structs, which hold what all objects of a type share, and the method tables of interfaces.
// Any thread may call these functions.
//
// A type has one class struct, built when the type is first used. It starts as a copy of the
// parent's, with the added fields zeroed. Then each TN_MEMBER_BASE_INIT runs on it, root type
// first, followed by the type's TN_MEMBER_CLASS_INIT. It is finalised when its code is unloaded.
#pragma once

#include <tenon/member.h>
#include <tenon/object.h>

TN_BEGIN_C

// The first field of a class struct. The runtime fills it in.
typedef struct tn_class {
    const tn_type* type;
    void* reserved;
} tn_class;

// Gets the type's class, building it if necessary. The class stays valid, and its code stays
// mapped, until you call tn_class_release. Returns TN_WRONG_TYPE if the type lacks
// TN_TRAIT_CLASSED.
TN_API tn_status tn_type_retain_class(const tn_type* type, const tn_class** klass,
                                      tn_error** error) TN_NOEXCEPT;
TN_API void tn_class_release(const tn_class* klass) TN_NOEXCEPT; // Ignores null.

// Returns the type's class, or null if it has not been built. The class is not retained, so an
// unload or a reload may destroy it.
TN_API const tn_class* tn_type_peek_class(const tn_type* type) TN_NOEXCEPT;

// Returns the object's class. A reload gives the object another class, so read the class and call
// its function pointers only between tn_enter and tn_leave, or in the object's own code.
TN_API const tn_class* tn_object_class(const tn_object* object) TN_NOEXCEPT;

// Returns the class of the object whose code is running on this thread, or null if there is none.
// It also works in constructors and destructors.
TN_API const tn_class* tn_class_self(void) TN_NOEXCEPT;

// Returns the parent type's class, which lives as long as `klass`, or null for a root type.
TN_API const tn_class* tn_class_parent(const tn_class* klass) TN_NOEXCEPT;

// Returns the offset in bytes from an object's state pointer to the private data
// (TN_MEMBER_PRIVATE) of the type that `klass` belongs to. The offset is the same in the objects of
// every descendant.
TN_API ptrdiff_t tn_class_private_offset(const tn_class* klass) TN_NOEXCEPT;

// Returns `klass` if its type is the named type, descends from it or implements it, and otherwise
// null. TN_CLASS_CHECK ends the process instead if the type is wrong.
TN_API const tn_class* tn_class_cast(const tn_class* klass, const char* type) TN_NOEXCEPT;
#define TN_CLASS_CHECK(klass, type) tn_class_check(klass, type, __FILE__, __LINE__)

// The methods that one class has for one interface. A table is passed to initialisers and
// finalisers such as TN_MEMBER_TABLE_INIT, and may be used only inside them. An interface's default
// table may also be read for as long as it is retained.
typedef struct tn_table tn_table;

// Gets an interface's table of default methods. If necessary, this loads the interface's plugin,
// builds the table and runs its initialisers. The table stays valid, and its code stays mapped,
// until you call tn_table_release. A reload builds a new table, and leaves this one as it is.
// Returns TN_WRONG_TYPE if the type is not an interface. Since ABI 1.1.
TN_API tn_status tn_type_retain_default_table(const tn_type* type, const tn_table** table,
                                              tn_error** error) TN_NOEXCEPT;

// Releases a table from tn_type_retain_default_table. Ignores null. Since ABI 1.1.
TN_API void tn_table_release(const tn_table* table) TN_NOEXCEPT;

// Returns the interface's default table, or null if it has not been built or the type is not an
// interface. This builds nothing and loads no plugin. The table is not retained, so an unload or a
// reload may destroy it. Since ABI 1.1.
TN_API const tn_table* tn_type_peek_default_table(const tn_type* type) TN_NOEXCEPT;

// Returns the type that the table belongs to. For an interface's table of default methods, that is
// the interface itself.
TN_API const tn_type* tn_table_type(const tn_table* table) TN_NOEXCEPT;

// Returns the table's function for `method`. Returns null if that method has no C function,
// or if either argument is null.
TN_API tn_fn tn_table_get(const tn_table* table, const char* method) TN_NOEXCEPT;

// Sets the table's function for `method`. Returns TN_WRONG_STATE outside an initialiser, and
// TN_MISMATCH if the table already knows the method under a different signature.
TN_API tn_status tn_table_set(tn_table* table, const char* method, const char* signature,
                              tn_fn call, tn_error** error) TN_NOEXCEPT;

TN_END_C
