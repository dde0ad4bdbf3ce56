#include "lifetime/runtime.hpp"

void tenon::core::fail_runtime_closed() { fail(TN_WRONG_STATE, "the runtime is closed"); }

tn_runtime* tn_runtime_retain(tn_runtime* runtime) noexcept {
    if (runtime) runtime->retain();
    return runtime;
}

void tn_runtime_release(tn_runtime* runtime) noexcept {
    if (runtime) runtime->release();
}
