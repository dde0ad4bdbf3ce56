// Properties. Any thread may call these while it holds a reference.
//
// An object's properties, links and children share one set of names. A child reads as the object,
// and cannot be set. A link reads as its target's path, which is empty if it has no target or the
// target is not in the tree; it can be set to an object, a path, or none.
#pragma once

#include <tenon/object.h>

TN_BEGIN_C

// The value is owned. TN_NOT_FOUND if there is no such property, and TN_INVALID_ARGUMENT if it is
// write-only. Accessors run on this thread; neither they nor fields are locked.
TN_API tn_status tn_object_get(tn_object* object, const char* property, tn_value* value,
                               tn_error** error) TN_NOEXCEPT;

// Converts the value as tn_runtime_convert does, checks its range, sets it and notifies.
// TN_NOT_FOUND, TN_WRONG_TYPE or TN_OUT_OF_RANGE; TN_INVALID_ARGUMENT if it is read-only.
TN_API tn_status tn_object_set(tn_object* object, const char* property, tn_value value,
                               tn_error** error) TN_NOEXCEPT;

// The same, reading the text as tn_value_parse does.
TN_API tn_status tn_object_set_text(tn_object* object, const char* property, const char* text,
                                    tn_error** error) TN_NOEXCEPT;

// Emits TN_SIGNAL_NOTIFY, for a property that has changed without being set.
TN_API tn_status tn_object_notify(tn_object* object, const char* property,
                                  tn_error** error) TN_NOEXCEPT;

// Holds notifications back, on all threads. Freezes nest. The last thaw notifies once for each
// property, in the order in which they first changed. A thaw too many is TN_WRONG_STATE.
TN_API tn_status tn_object_freeze_notify(tn_object* object, tn_error** error) TN_NOEXCEPT;
TN_API tn_status tn_object_thaw_notify(tn_object* object, tn_error** error) TN_NOEXCEPT;

// A property of one object. With neither function, the runtime keeps its value.
typedef struct tn_property_desc {
    size_t size; // sizeof(tn_property_desc)
    const char* name;
    const char* signature;
    const char* description; // May be null.
    tn_value value;          // The first value that the runtime keeps.
    tn_object* getter;       // A function T(), which is retained.
    tn_object* setter;       // A function void(T), which is retained.
} tn_property_desc;

// TN_ALREADY_EXISTS if the name is taken.
TN_API tn_status tn_object_add_property(tn_object* object, const tn_property_desc* desc,
                                        tn_error** error) TN_NOEXCEPT;

// Removes a property, a link or a child that was added to this object. TN_NOT_FOUND for any other
// name.
TN_API tn_status tn_object_remove(tn_object* object, const char* name,
                                  tn_error** error) TN_NOEXCEPT;

TN_END_C
