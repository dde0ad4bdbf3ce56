// The whole C API. These rules hold wherever a declaration does not say otherwise.
//
// Names. tn_<class>_<method> is the method of that name in C++. `_is_` and `_has_` ask a question,
// and `_try_` gives null in place of an error. Nothing in detail/ is part of the API.
//
// Ownership. Arguments are borrowed for the call, and what the runtime keeps of them it copies or
// retains. A handle or a value that comes back through a parameter is the caller's to release or
// clear, and so is a list (list.h). A returned pointer is borrowed, and so is every tn_type.
//
// Threads. Any thread may call any function while it holds a reference to the arguments.
//
// Errors. A function that can fail returns a tn_status and takes `tn_error** error` last. On
// failure it changes nothing and, unless `error` is null, stores an error for the caller to
// release. Any of them may give TN_NO_MEMORY, and TN_INVALID_ARGUMENT for a null that it needs.
//
// Structs. Set `size` to the struct's own, and the fields that you do not use to zero.
#pragma once

#include <tenon/boxed.h>
#include <tenon/call.h>
#include <tenon/cast.h>
#include <tenon/class.h>
#include <tenon/define.h>
#include <tenon/dispatch.h>
#include <tenon/error.h>
#include <tenon/export.h>
#include <tenon/foreign.h>
#include <tenon/function.h>
#include <tenon/future.h>
#include <tenon/group.h>
#include <tenon/helper.h>
#include <tenon/library.h>
#include <tenon/list.h>
#include <tenon/listing.h>
#include <tenon/loader.h>
#include <tenon/manifest.h>
#include <tenon/member.h>
#include <tenon/object.h>
#include <tenon/plugin.h>
#include <tenon/property.h>
#include <tenon/quark.h>
#include <tenon/queue.h>
#include <tenon/report.h>
#include <tenon/runtime.h>
#include <tenon/saved.h>
#include <tenon/scalar.h>
#include <tenon/semaphore.h>
#include <tenon/signals.h>
#include <tenon/source.h>
#include <tenon/thread.h>
#include <tenon/tree.h>
#include <tenon/type.h>
#include <tenon/value.h>
