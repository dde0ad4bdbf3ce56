// Inserts the operations that move each global between its variable and its field in the
// environment: op_fetch loads the field, and op_flush stores it.
#pragma once

#include "jit/ir/program.hpp"

namespace tenon::jit {

// Fetches a global where it is first needed, and flushes it only where a helper, another block or
// the caller may read its field.
void place_globals(Program& program);

// Fetches a global before every use, and flushes it after every change.
void place_globals_naively(Program& program);

} // namespace tenon::jit
