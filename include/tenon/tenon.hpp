// The whole C++ API. These rules hold wherever a declaration does not say otherwise.
//
// Names. A method is the C function tn_<class>_<method>, whose header has the details. `is_` and
// `has` ask a question, and `try_` gives null in place of an error. Nothing in detail/ is part of
// the API, but two of its types are parameters: a Name takes any string or path, and a Time any
// std::chrono::duration.
//
// Ownership. Handles are values that keep what they name alive, and copies share it. handle() lends
// the C pointer, adopt() takes one over, and share() adds a reference to one.
//
// Threads. Any thread may use a handle. Like std::shared_ptr, threads may share one while none of
// them assigns to it.
//
// Errors. Whatever is not noexcept may throw tenon::Error, or std::bad_alloc, and has then changed
// nothing. A null handle throws TN_INVALID_ARGUMENT where an object is needed.
#pragma once

#include <tenon/boxed.hpp>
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
#include <tenon/loader.hpp>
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
