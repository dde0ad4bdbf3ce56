// Provides the engine that compiles blocks to x86-64 machine code and runs them.
#pragma once

#include "jit/engine/engine.hpp"

namespace tenon::jit {

// Creates the engine, and records in `environment.residents` which globals it keeps in registers.
// A build without native code defines this function in portable.cpp, to return the interpreter.
std::unique_ptr<Engine> make_native_engine(Environment& environment);

} // namespace tenon::jit
