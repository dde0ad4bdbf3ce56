// Runs the passes that turn a block, as the user wrote it, into a program that an engine can run.
#pragma once

#include "jit/ir/program.hpp"

namespace tenon::jit {

// Makes `program` ready for an engine, and optimises it unless its cache forbids that. Afterwards
// every operation is reachable, no variable is read before it is written, and only op_fetch and
// op_flush move globals from and to the environment. Throws if the block is empty or if control
// could run past its last operation.
void prepare(Program& program);

} // namespace tenon::jit
