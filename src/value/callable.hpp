// Calling a typed function, such as a method or a getter, with dynamic values.
#pragma once

#include <tenon/member.h>

#include "gate/thread.hpp"
#include "value/value.hpp"

namespace tenon::core {

class Callable {
public:
    Callable() = default;

    // `call` is a C function with the signature `shape`. `invoke` is an adapter that unpacks
    // tn_values and calls it; if `invoke` is null, libffi makes the call. If both are null, the
    // Callable only gives a signature, and must not be called.
    Callable(const Shape& shape, tn_fn call, tn_invoker invoke) noexcept
        : shape_(&shape), call_(call), invoke_(invoke) {}

    explicit operator bool() const noexcept { return shape_ != nullptr; }
    const Shape& shape() const noexcept { return *shape_; }
    tn_invoker invoker() const noexcept { return invoke_; }
    tn_fn typed() const noexcept { return call_; }

    // Calls the function with `state` and `arguments`, which must already have the types that
    // shape() asks for. The result may be borrowed.
    tn_value operator()(void* state, const tn_value* arguments) const {
        return TN_LIKELY(invoke_) ? invoke_(call_, state, arguments)
                                  : call_through_ffi(state, arguments);
    }

private:
    tn_value call_through_ffi(void* state, const tn_value* arguments) const;

    const Shape* shape_ = nullptr;
    tn_fn call_ = nullptr;
    tn_invoker invoke_ = nullptr;
};

// Throws if this thread's innermost call has raised an error. Otherwise returns `result`, which
// that call gave, as an owned value. A borrowed result must be copied before the call ends, because
// a reload may then free what it points to.
tn_value check_and_own(tn_value result);

// Calls `callable` and returns its result as an owned value, or throws the error that it raises.
// The caller must already have begun a call (pushed a frame) for it to run in.
TN_INLINE OwnedValue call_in_frame(const Callable& callable, void* state,
                                   const tn_value* arguments) {
    tn_value result = callable(state, arguments);
    if (TN_UNLIKELY((attention_bits() & attention::notes) || is_borrowed(result)))
        result = check_and_own(result);
    return OwnedValue(result);
}

} // namespace tenon::core
