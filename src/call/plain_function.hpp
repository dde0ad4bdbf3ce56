// Calling a plain C function with dynamic values.
#pragma once

#include <tenon/foreign.h>
#include <tenon/type.h>

#include "call/prototype.hpp"
#include "value/ffi_call.hpp"
#include "value/value.hpp"

namespace tenon::core {

class PlainFunction {
public:
    // `make_thunk` generates code that makes the call. If it is null, libffi makes the call.
    PlainFunction(Prototype prototype, tn_fn code, tn_thunk_maker make_thunk);

    const Prototype& prototype() const noexcept { return prototype_; }
    tn_fn address() const noexcept { return address_; }

    // The results of these two point into the PlainFunction. Without a thunk, the shortcut accepts
    // no call.
    const tn_prototype& scalars() const noexcept { return machine_; }
    tn_shortcut shortcut() const noexcept;

    // `name` is for error messages. Unless `runtime` is null, the conversions that users have
    // registered with it apply to the arguments.
    OwnedValue call(std::string_view name, const tn_value* arguments, std::size_t count,
                    tn_runtime* runtime) const;

private:
    OwnedValue result_of(tn_value returned) const;

    const Prototype prototype_;
    const tn_fn address_;
    const FfiCall ffi_;
    std::vector<tn_scalar> scalars_;
    tn_prototype machine_{};
    std::vector<tn_sieve> argument_checks_;
    tn_invoker thunk_ = nullptr;
};

} // namespace tenon::core
