// Includes the whole C++ API, together with the API of libtenon-jit.
#pragma once

#include <tenon/code_cache.hpp>
#include <tenon/ir.hpp>
#include <tenon/operand.hpp>
#include <tenon/tenon.hpp>
#include <tenon/thunk.h>
