// An ordinary library through which test plugins tell their host what is happening, even when they
// have no runtime.
#pragma once

#include <stdbool.h>

#include <tenon/detail/compiler.h>

TN_BEGIN_C

// The listener may raise an error. It then returns false, and so does journal().
TN_API void journal_listen(bool (*listener)(const char* event));
TN_API bool journal(const char* event);

TN_END_C
