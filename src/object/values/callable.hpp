// Calling typed code with dynamic values.
#pragma once

#include <tenon/member.h>

#include "object/values/shape.hpp"

namespace tenon::core {

class Callable {
public:
    Callable() = default;

    // Without `invoke`, dynamic calls go through libffi. With neither, it only describes.
    Callable(const Shape& shape, tn_fn call, tn_invoker invoke) noexcept
        : shape_(&shape), call_(call), invoke_(invoke) {}

    explicit operator bool() const noexcept { return shape_ != nullptr; }
    const Shape& shape() const noexcept { return *shape_; }
    tn_invoker invoker() const noexcept { return invoke_; }
    tn_fn typed() const noexcept { return call_; }

    // The arguments must conform. The result may be borrowed.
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

} // namespace tenon::core
