// Includes the whole C API, together with the API of libtenon-jit.
#pragma once

#include <tenon/code_cache.h>
#include <tenon/ir.h>
#include <tenon/tenon.h>
#include <tenon/thunk.h>
