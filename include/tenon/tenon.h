// The whole C API.
#pragma once

#include <tenon/boxed.h>
#include <tenon/call.h>
#include <tenon/cast.h>
#include <tenon/class.h>
#include <tenon/define.h>
#include <tenon/dispatch.h>
#include <tenon/error.h>
#include <tenon/export.h>
#include <tenon/function.h>
#include <tenon/future.h>
#include <tenon/group.h>
#include <tenon/listing.h>
#include <tenon/member.h>
#include <tenon/object.h>
#include <tenon/plugin.h>
#include <tenon/property.h>
#include <tenon/quark.h>
#include <tenon/queue.h>
#include <tenon/runtime.h>
#include <tenon/semaphore.h>
#include <tenon/signals.h>
#include <tenon/source.h>
#include <tenon/tree.h>
#include <tenon/type.h>
#include <tenon/value.h>
