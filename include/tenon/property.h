// Reading, writing and adding properties. Any thread that holds a reference may call these
// functions.
//
// An object's properties, links and children share one namespace. Reading a child gives the child
// object, and a child cannot be set. Reading a link gives its target's path, which is empty if
// there is no target or the target is not in the tree. A link can be set to an object, a path or
// none.
#pragma once

#include <tenon/object.h>

TN_BEGIN_C

// Reads a property into an owned value. Accessors run on this thread, and neither accessors nor
// fields are locked. Returns TN_NOT_FOUND if there is no such property, and TN_INVALID_ARGUMENT if
// it is write-only.
TN_API tn_status tn_object_get(tn_object* object, const char* property, tn_value* value,
                               tn_error** error) TN_NOEXCEPT;

// Reads a bool or a number that is simply a data member, and returns true. This never waits, so the
// caller may hold a lock. It returns false for any other property, and at moments when a read has
// more to do, as during a reload; call tn_object_get then. Since ABI 1.1.
TN_API bool tn_object_try_get(tn_object* object, tn_quark property, tn_value* value) TN_NOEXCEPT;

// Converts the value as tn_runtime_convert does, checks its range, sets the property and emits
// TN_SIGNAL_NOTIFY. Returns TN_NOT_FOUND for an unknown property, TN_WRONG_TYPE or TN_OUT_OF_RANGE
// for a bad value, and TN_INVALID_ARGUMENT for a read-only property.
TN_API tn_status tn_object_set(tn_object* object, const char* property, tn_value value,
                               tn_error** error) TN_NOEXCEPT;

// Does what tn_object_set does, with a value that is parsed from `text` as by tn_value_parse.
TN_API tn_status tn_object_set_text(tn_object* object, const char* property, const char* text,
                                    tn_error** error) TN_NOEXCEPT;

// Emits TN_SIGNAL_NOTIFY. Call this when a property has changed other than through tn_object_set.
TN_API tn_status tn_object_notify(tn_object* object, const char* property,
                                  tn_error** error) TN_NOEXCEPT;

// Freezing an object holds back its TN_SIGNAL_NOTIFY on all threads. Each freeze needs its own
// thaw. The last thaw emits the signal once for each changed property, in the order of their first
// changes. Thawing an object that is not frozen returns TN_WRONG_STATE.
TN_API tn_status tn_object_freeze_notify(tn_object* object, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_object_thaw_notify(tn_object* object, tn_error** error) TN_NOEXCEPT;

// Describes a property to add to a single object. If `getter` and `setter` are both null, the
// runtime stores the value.
typedef struct tn_property_desc {
    size_t size; // sizeof(tn_property_desc)
    const char* name;
    const char* signature;
    const char* description; // May be null.
    tn_value value;          // The initial value, if the runtime stores the value.
    tn_object* getter;       // A function T(), which is retained.
    tn_object* setter;       // A function void(T), which is retained.
} tn_property_desc;

// Adds a property to this object alone. Returns TN_ALREADY_EXISTS if the name is taken.
TN_API tn_status tn_object_add_property(tn_object* object, const tn_property_desc* desc,
                                        tn_error** error) TN_NOEXCEPT;

// Removes a property, a link or a child that was added to this object. Returns TN_NOT_FOUND for any
// other name.
TN_API tn_status tn_object_remove(tn_object* object, const char* name,
                                  tn_error** error) TN_NOEXCEPT;

TN_END_C
