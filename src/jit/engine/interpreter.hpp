// Provides the engine that interprets blocks and calls helpers through libffi. It runs on
// processors that have no native back end, and the tests compare native code against it.
#pragma once

#include "jit/engine/engine.hpp"

namespace tenon::jit {

std::unique_ptr<Engine> make_interpreter();

} // namespace tenon::jit
