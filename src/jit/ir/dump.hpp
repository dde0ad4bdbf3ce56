// A block as text, for people to read.
#pragma once

#include "jit/ir/program.hpp"

namespace tenon::jit {

std::string dump(const Program& program);

} // namespace tenon::jit
