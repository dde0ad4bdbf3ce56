// Formats a program as readable text, for tn_ir_dump().
#pragma once

#include "jit/ir/program.hpp"

namespace tenon::jit {

std::string dump(const Program& program);

} // namespace tenon::jit
