// An object's whole state as a value, and a plugin's statics. These exist since ABI 1.1.
#pragma once

#include <tenon/export.h>
#include <tenon/runtime.h>

TN_BEGIN_C

// Reads what a reload would carry over, as an owned map from names to values: the constructor's
// arguments, the stored properties, the carried members, and what the save hooks put. Kept members
// are left out. This runs on the calling thread, and holds the mutexes that are members of a C++
// object. Returns TN_WRONG_TYPE unless the object's type is reloadable, TN_WRONG_STATE if a member
// is a running std::thread, and TN_TIMED_OUT if a mutex stays locked for a second.
TN_API tn_status tn_object_state(tn_object* object, tn_value* state, tn_error** error) TN_NOEXCEPT;

// Creates an object from a state that tn_object_state has given, even for another version of the
// type. The state is applied by the rules of a reload, after the post-init hooks and before the
// start hooks. Event sources in it still serve the first object, and are left out. Returns
// TN_WRONG_TYPE unless the type is reloadable and `state` is a map from names to values.
TN_API tn_status tn_type_create_from(const tn_type* type, tn_value state, tn_object** object,
                                     tn_error** error) TN_NOEXCEPT;

// Adds static variables that a reload carries over. `desc` lists them as a type lists its data
// members, with each variable's address as its `offset`. Does nothing in a host.
TN_API void tn_registrar_add_statics(tn_registrar* registrar, const tn_type_desc* desc) TN_NOEXCEPT;

TN_END_C
