// Quarks: strings interned as integers. They last as long as the process, and any thread may use
// them.
#pragma once

#include <tenon/abi.h>

TN_BEGIN_C

// The number of an interned string. Equal strings have the same quark, and zero means no string.
typedef uint32_t tn_quark;

// Returns the quark for `text`, copying the text if it is new. Returns zero only if `text` is null
// or memory runs out.
TN_API tn_quark tn_quark_intern(const char* text) TN_NOEXCEPT;

// Returns the quark for `text`, or zero if the text has never been interned.
TN_API tn_quark tn_quark_find(const char* text) TN_NOEXCEPT;

// Returns the text of `quark`, or null if the number is not a quark.
TN_API const char* tn_quark_text(tn_quark quark) TN_NOEXCEPT;

TN_END_C
