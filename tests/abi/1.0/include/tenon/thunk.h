// Quick foreign calls. In libtenon-jit.
#pragma once

#include <tenon/foreign.h>

TN_BEGIN_C

// A tn_thunk_maker. It compiles each prototype once, and gives null on a host for which there is no
// back end. Any thread may call it.
TN_API tn_status tn_jit_thunk(const tn_prototype* prototype, tn_invoker* thunk,
                              tn_error** error) TN_NOEXCEPT;

TN_END_C
