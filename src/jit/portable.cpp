// For a host without a back end.
#include <tenon/thunk.h>

#include "jit/engine.hpp"

std::unique_ptr<tenon::jit::Engine> tenon::jit::make_native_engine(Environment&) {
    return make_interpreter();
}

tn_status tn_jit_thunk(const tn_prototype*, tn_invoker* thunk, tn_error** error) noexcept {
    return tenon::jit::guard(error, [&] { tenon::jit::non_null(thunk, "the thunk") = nullptr; });
}
