// The C API, but for that of jit.h. These rules hold wherever a declaration does not say otherwise.
//
// Names. Most functions are tn_<class>_<method>, for the method of that name in C++. `_is_` and
// `_has_` ask a question, and `_try_` gives null in place of an error. Nothing in detail/ is part
// of the API.
//
// Ownership. Arguments are borrowed for the call, and what the runtime keeps of them it copies or
// retains. A handle or a value that comes back through a parameter is the caller's to release, free
// or clear, and so is a list (list.h). `_retain` adds a reference and returns its argument. Any
// other returned pointer is borrowed, and lives as long as what it came from. Every tn_type is
// borrowed from its runtime.
//
// Threads. Any thread may call any function while it holds a reference to the arguments. Unless it
// is given a queue, your code runs on the calling thread. Nothing keeps two threads out of one
// object: its methods, accessors and fields need a lock of your own, or one queue.
//
// Errors. A function that can fail returns a tn_status and takes `tn_error** error` last. On
// failure it gives nothing to release but the error, which it stores unless `error` is null;
// success leaves `*error` alone. A failure changes nothing, except that what your code has done
// stays done, and a plugin that was loaded on first use stays loaded. Any such function may give
// TN_NO_MEMORY, TN_INVALID_ARGUMENT for a null that it needs, TN_WRONG_TYPE for an object of the
// wrong kind, TN_WRONG_STATE once the runtime is closed, and whatever your code raises.
//
// Structs. If the first field is `size`, set it to the struct's own. Set the fields that you do not
// use to zero. Fields and flags of a later minor version are ignored.
#pragma once

#include <tenon/boxed.h>
#include <tenon/call.h>
#include <tenon/cast.h>
#include <tenon/class.h>
#include <tenon/class_loader.h>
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
