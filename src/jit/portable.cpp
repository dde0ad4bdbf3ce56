// Stands in for the x86/ folder in a build without native code. Every cache then uses the
// interpreter, and tn_jit_thunk() gives a null thunk.
#include <tenon/thunk.h>

#include "base/failure.hpp"
#include "jit/engine/interpreter.hpp"
#include "jit/x86/native.hpp"

std::unique_ptr<tenon::jit::Engine> tenon::jit::make_native_engine(Environment&) {
    return make_interpreter();
}

tn_status tn_jit_thunk(const tn_prototype*, tn_invoker* thunk, tn_error** error) noexcept {
    return tenon::core::guard(error, [&] { tenon::core::require(thunk, "the thunk") = nullptr; });
}
