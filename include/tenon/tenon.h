// The whole C API.
#pragma once

#include <tenon/boxed.h>
#include <tenon/call.h>
#include <tenon/error.h>
#include <tenon/export.h>
#include <tenon/function.h>
#include <tenon/object.h>
#include <tenon/plugin.h>
#include <tenon/runtime.h>
#include <tenon/value.h>
