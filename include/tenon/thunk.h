// Faster foreign calls through generated machine code. The function here is in libtenon-jit.
#pragma once

#include <tenon/foreign.h>

TN_BEGIN_C

// Pass this function as tn_foreign_desc::make_thunk. It compiles one thunk for each prototype, and
// gives null on a processor for which Tenon has no code generator. Any thread may call it.
TN_API tn_status tn_jit_thunk(const tn_prototype* prototype, tn_invoker* thunk,
                              tn_error** error) TN_NOEXCEPT;

TN_END_C
