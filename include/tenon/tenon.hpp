// Includes the whole C++ API, except the JIT's (jit.hpp). The rules below hold wherever a
// declaration does not say otherwise.
//
// Names. Most methods wrap the C function tn_<class>_<method>, whose header has the details and the
// error codes. Methods that start with `is_` or `has` answer a question, and those with `try_`
// return null instead of throwing. Nothing in detail/ is part of the API, but two of its types
// appear as parameters: Name accepts any string or path, and Time any std::chrono::duration.
//
// Ownership. A handle is a value that keeps its target alive, and copies share the target. Where a
// class has them, handle() lends the C pointer, adopt() takes ownership of a C pointer, and share()
// adds a reference to it.
//
// Threads. Any thread may use a handle. As with std::shared_ptr, threads may share a handle as long
// as none of them assigns to it or calls a method that is not const. Your code runs on the calling
// thread, unless you give it a queue. Tenon does not keep two threads out of one object: protect
// its methods and properties with your own lock, or use them from one queue.
//
// Errors. A function that is not noexcept may throw tenon::Error or std::bad_alloc. It has then
// changed nothing, except that the effects of your own code remain, and a plugin that was loaded on
// first use stays loaded. Using a null handle where an object is needed throws TN_INVALID_ARGUMENT.
#pragma once

// Most compile errors come from this header. Including it first keeps the compiler's list of the
// files that led to it short.
#include <tenon/detail/obstacle.hpp>

#include <tenon/boxed.hpp>
#include <tenon/class_loader.hpp>
#include <tenon/default_table.hpp>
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
#include <tenon/representation.hpp>
#include <tenon/runtime.hpp>
#include <tenon/saved.hpp>
#include <tenon/scalar.hpp>
#include <tenon/self.hpp>
#include <tenon/semaphore.hpp>
#include <tenon/shape.hpp>
#include <tenon/signals.hpp>
#include <tenon/source.hpp>
#include <tenon/state.hpp>
#include <tenon/thread.hpp>
#include <tenon/type.hpp>
#include <tenon/type_builder.hpp>
#include <tenon/value.hpp>
