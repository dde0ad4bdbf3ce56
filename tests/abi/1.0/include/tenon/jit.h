// The whole C API, with that of libtenon-jit.
#pragma once

#include <tenon/code_cache.h>
#include <tenon/ir.h>
#include <tenon/tenon.h>
#include <tenon/thunk.h>
