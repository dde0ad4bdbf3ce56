// An ordinary library through which test plugins tell their host what is happening, even when they
// have no runtime.
#pragma once

#include <tenon/detail/compiler.h>

TN_BEGIN_C

// The listener may raise.
TN_API void journal_listen(void (*listener)(const char* event));
TN_API void journal(const char* event);

TN_END_C
