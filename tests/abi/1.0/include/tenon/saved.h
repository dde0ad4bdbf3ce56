// What an object's old state hands to its new one in a reload, beside its stored properties. Only
// the hook that is given it may use it.
#pragma once

#include <tenon/error.h>
#include <tenon/value.h>

TN_BEGIN_C

// Named values. It also gets each stored property that the new code drops or retypes. Whatever the
// restore hooks leave in it refuses the reload.
typedef struct tn_saved tn_saved;

// Copies the value. A name that is taken is refused.
TN_API tn_status tn_saved_put(tn_saved* saved, const char* name, tn_value value,
                              tn_error** error) TN_NOEXCEPT;

// Takes the owned value out, or discards it if `value` is null. False if there is no such name.
TN_API bool tn_saved_take(tn_saved* saved, const char* name, tn_value* value) TN_NOEXCEPT;

TN_END_C
