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
    ffi_cif* cif() const noexcept { return ffi_.cif(); }
    tn_fn address() const noexcept { return address_; }

    // Returns the machine types of the result and the arguments. It points into this object.
    const tn_prototype& scalars() const noexcept { return machine_; }

    // Returns what inline code needs to call the function without converting its arguments. It
    // points into this object, and matches no call unless `make_thunk` has generated code.
    tn_shortcut shortcut() const noexcept;

    // Converts the arguments and calls the function. `name` names the function in error messages.
    // Unless `runtime` is null, the conversions that users have registered with it apply too.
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
