// An ordinary library through which test plugins tell their host what is happening, even when they
// have no runtime.
#pragma once

#include <stdbool.h>

#include <tenon/detail/compiler.h>

TN_BEGIN_C

// The listener may raise an error. It then returns false, and so does journal().
TN_API void journal_listen(bool (*listener)(const char* event));

// Tenon never unmaps a plugin that calls another library, which might keep a pointer to it. This
// function keeps none, so its symbol borrows the prefix of Tenon's own.
TN_API bool journal(const char* event) __asm__("tn_test_journal");

TN_END_C
