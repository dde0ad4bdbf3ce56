// The whole C++ API.
#pragma once

#include <tenon/boxed.hpp>
#include <tenon/describe.hpp>
#include <tenon/dispatch.hpp>
#include <tenon/error.hpp>
#include <tenon/export.hpp>
#include <tenon/function.hpp>
#include <tenon/future.hpp>
#include <tenon/group.hpp>
#include <tenon/interface.hpp>
#include <tenon/listing.hpp>
#include <tenon/object.hpp>
#include <tenon/plugin.hpp>
#include <tenon/quark.hpp>
#include <tenon/queue.hpp>
#include <tenon/ref.hpp>
#include <tenon/report.hpp>
#include <tenon/runtime.hpp>
#include <tenon/self.hpp>
#include <tenon/semaphore.hpp>
#include <tenon/signals.hpp>
#include <tenon/source.hpp>
#include <tenon/type.hpp>
#include <tenon/type_builder.hpp>
#include <tenon/value.hpp>
