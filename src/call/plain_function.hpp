// Calling a plain C function with dynamic values.
#pragma once

#include <tenon/foreign.h>
#include <tenon/type.h>

#include "call/prototype.hpp"
#include "object/values/ffi_call.hpp"
#include "object/values/value.hpp"

namespace tenon::core {

class PlainFunction {
public:
    // `make_thunk` may be null.
    PlainFunction(Prototype prototype, tn_fn code, tn_thunk_maker make_thunk);

    const Prototype& prototype() const noexcept { return prototype_; }
    tn_fn address() const noexcept { return address_; }

    // These two point into this. The shortcut takes nothing unless there is a thunk.
    const tn_prototype& scalars() const noexcept { return machine_; }
    tn_shortcut shortcut() const noexcept;

    // `name` is for errors. The transforms of `runtime` apply, unless it is null.
    OwnedValue call(std::string_view name, const tn_value* arguments, std::size_t count,
                    tn_runtime* runtime) const;

private:
    OwnedValue result_of(tn_value returned) const;

    const Prototype prototype_;
    const tn_fn address_;
    const FfiCall ffi_;
    std::vector<tn_scalar> scalars_;
    tn_prototype machine_{};
    std::vector<tn_sieve> sieves_;
    tn_invoker thunk_ = nullptr;
};

} // namespace tenon::core
