// From a block as it was written to one that an engine can run.
#pragma once

#include "jit/ir/program.hpp"

namespace tenon::jit {

// Afterwards all of it can be reached, no variable is read before it is written, and globals pass
// to and from the environment only by op_fetch and op_flush. Fails if it could run off its end.
void prepare(Program& program);

// The steps of that.

// Folds constants and branches, and reads copies from their originals.
void simplify(Program& program);

// Fetches a global where it is first needed, and flushes it where it may be seen.
void place_globals(Program& program);

// Fetches it before every use, and flushes it after every change.
void place_globals_naively(Program& program);

} // namespace tenon::jit
