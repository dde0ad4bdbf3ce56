// Includes the whole C API, except the JIT's (jit.h). The rules below hold wherever a declaration
// does not say otherwise.
//
// Names. Most functions are called tn_<class>_<method>, after the matching C++ method. Functions
// with `_is_` or `_has_` answer a question, and those with `_try_` return null instead of an error.
// Nothing in detail/ is part of the API.
//
// Ownership. Arguments are borrowed for the call; the runtime copies or retains whatever it keeps.
// The caller must release, free or clear each handle, value or list (list.h) that comes back
// through a parameter. `_retain` adds a reference and returns its argument. Any other returned
// pointer is borrowed, and lives as long as the thing it came from. Every tn_type is borrowed from
// its runtime.
//
// Threads. Any thread may call any function while it holds a reference to the arguments. Your code
// runs on the calling thread, unless you give it a queue. Tenon does not keep two threads out of
// one object: protect its methods, accessors and fields with your own lock, or use them from one
// queue.
//
// Errors. A function that can fail returns a tn_status and takes `tn_error** error` last. On
// failure it stores an error there, unless `error` is null, and gives nothing else to release. On
// success it leaves `*error` alone. A failure changes nothing, except that the effects of your own
// code remain, and a plugin that was loaded on first use stays loaded. Any such function may return
// TN_NO_MEMORY, TN_INVALID_ARGUMENT for a required argument that is null, TN_WRONG_TYPE for an
// object of the wrong kind, TN_WRONG_STATE once the runtime is closed, and any error that your code
// raises with tn_raise.
//
// Structs. If a struct's first field is `size`, set it to the struct's size. Set unused fields to
// zero. A runtime ignores fields and flags that were added in a later minor version.
#pragma once

#include <tenon/boxed.h>
#include <tenon/call.h>
#include <tenon/cast.h>
#include <tenon/class.h>
#include <tenon/class_loader.h>
#include <tenon/define.h>
#include <tenon/detail/boxed.h>
#include <tenon/detail/native.h>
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
#include <tenon/shape.h>
#include <tenon/signals.h>
#include <tenon/source.h>
#include <tenon/state.h>
#include <tenon/thread.h>
#include <tenon/tree.h>
#include <tenon/type.h>
#include <tenon/value.h>
