// Passing extra values from an object's old state to its new state in a reload, beyond its stored
// properties. A tn_saved may be used only inside the save or restore hook that receives it.
#pragma once

#include <tenon/error.h>
#include <tenon/value.h>

TN_BEGIN_C

// A set of named values. Besides what the save hooks put in, it holds each stored property that the
// new code drops or gives another type. The reload fails unless the restore hooks take every value
// out.
typedef struct tn_saved tn_saved;

// Adds a copy of `value` under `name`. Fails if the name is taken.
TN_API tn_status tn_saved_put(tn_saved* saved, const char* name, tn_value value,
                              tn_error** error) TN_NOEXCEPT;

// Removes the value called `name`, and gives it to the caller to clear, or discards it if `value`
// is null. Returns false if there is no such name.
TN_API bool tn_saved_take(tn_saved* saved, const char* name, tn_value* value) TN_NOEXCEPT;

TN_END_C
