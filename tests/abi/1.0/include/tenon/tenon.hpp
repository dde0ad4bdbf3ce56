// The C++ API, but for that of jit.hpp. These rules hold wherever a declaration does not say
// otherwise.
//
// Names. Most methods are the C function tn_<class>_<method>, whose header has the details and the
// error codes. `is_` and `has` ask a question, and `try_` gives null in place of an error. Nothing
// in detail/ is part of the API, but two of its types are parameters: a Name takes any string or
// path, and a Time any std::chrono::duration.
//
// Ownership. Handles are values that keep what they name alive, and copies share it. Where a class
// has them, handle() lends the C pointer, adopt() takes one over, and share() adds a reference.
//
// Threads. Any thread may use a handle. Like std::shared_ptr, threads may share one while none of
// them assigns to it or calls a method that is not const. Unless it is given a queue, your code
// runs on the calling thread. Nothing keeps two threads out of one object: its methods and
// properties need a lock of your own, or one queue.
//
// Errors. Whatever is not noexcept may throw tenon::Error, or std::bad_alloc. It has then changed
// nothing, except that what your code has done stays done, and a plugin that was loaded on first
// use stays loaded. A null handle throws TN_INVALID_ARGUMENT where an object is needed.
#pragma once

#include <tenon/boxed.hpp>
#include <tenon/class_loader.hpp>
#include <tenon/describe.hpp>
#include <tenon/dispatch.hpp>
#include <tenon/error.hpp>
#include <tenon/export.hpp>
#include <tenon/foreign.hpp>
#include <tenon/function.hpp>
#include <tenon/future.hpp>
#include <tenon/group.hpp>
#include <tenon/helper.hpp>
#include <tenon/helper_builder.hpp>
#include <tenon/interface.hpp>
#include <tenon/library.hpp>
#include <tenon/listing.hpp>
#include <tenon/manifest.hpp>
#include <tenon/object.hpp>
#include <tenon/plugin.hpp>
#include <tenon/quark.hpp>
#include <tenon/queue.hpp>
#include <tenon/ref.hpp>
#include <tenon/report.hpp>
#include <tenon/runtime.hpp>
#include <tenon/saved.hpp>
#include <tenon/scalar.hpp>
#include <tenon/self.hpp>
#include <tenon/semaphore.hpp>
#include <tenon/signals.hpp>
#include <tenon/source.hpp>
#include <tenon/thread.hpp>
#include <tenon/type.hpp>
#include <tenon/type_builder.hpp>
#include <tenon/value.hpp>
