// Calling a typed function, such as a method or a getter, with dynamic values.
#pragma once

#include <tenon/member.h>

#include "gate/thread.hpp"
#include "value/value.hpp"

namespace tenon::core {

// Code that takes dynamic values and has no C function of its signature. Typed callers reach it
// through an Adapter.
class DynamicCode {
public:
    DynamicCode() = default;
    DynamicCode(const DynamicCode&) = delete;
    DynamicCode& operator=(const DynamicCode&) = delete;
    virtual ~DynamicCode() = default;

    // invoke() is a tn_invoker. It expects the result of as_call() in place of a C function.
    static tn_value invoke(tn_fn call, void* state, const tn_value* arguments) noexcept;
    tn_fn as_call() const noexcept {
        return reinterpret_cast<tn_fn>(const_cast<DynamicCode*>(this));
    }

private:
    // The result must have the type that the signature gives.
    virtual OwnedValue run(void* state, const tn_value* arguments) const = 0;
};

// The code of a function or a method for which the user has given only an invoker. The invoker
// receives `data` in place of a C function.
class InvokedCode final : public DynamicCode {
public:
    InvokedCode(const Shape& call, tn_invoker invoker, void* data) noexcept
        : result_(call.part()), invoke_(invoker), data_(reinterpret_cast<tn_fn>(data)) {}

private:
    OwnedValue run(void* state, const tn_value* arguments) const override;

    const Shape& result_;
    const tn_invoker invoke_;
    const tn_fn data_;
};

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

    // typed() identifies the code, but must not be called if is_dynamic() returns true.
    tn_fn typed() const noexcept { return call_; }
    bool is_dynamic() const noexcept { return invoke_ == DynamicCode::invoke; }
    const DynamicCode* dynamic_code() const noexcept {
        return is_dynamic() ? reinterpret_cast<const DynamicCode*>(typed()) : nullptr;
    }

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
