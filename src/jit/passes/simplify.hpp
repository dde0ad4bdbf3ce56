// Folds constants and constant branches, and propagates copies.
#pragma once

#include "jit/ir/program.hpp"

namespace tenon::jit {

void simplify(Program& program);

} // namespace tenon::jit
