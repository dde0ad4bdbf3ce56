// Foreign, which calls any C function through a signature given at run time.
#pragma once

#include <span>

#include <tenon/detail/scalar.hpp>
#include <tenon/foreign.h>
#include <tenon/library.hpp>

namespace tenon {

// A shared handle to a C function, which any thread may call. Tenon cannot check that the signature
// matches the function.
//
//     const tenon::Foreign pow(tenon::Library("libm.so.6"), "f64 pow(f64, f64)");
//     pow(2, 10).as<double>();
//
// Calls go through libffi, unless you pass tn_jit_thunk from libtenon-jit as `make_thunk`.
class Foreign {
public:
    Foreign() = default;

    // Finds the function that `signature` names, and keeps the library loaded. Throws if the
    // signature is malformed, or the library lacks the function.
    Foreign(const Library& library, detail::Name signature, tn_thunk_maker make_thunk = nullptr)
        : Foreign({sizeof(tn_foreign_desc), signature.c_str(), library.handle(), nullptr,
                   make_thunk}) {}

    // Wraps a function pointer. The caller must keep the function's code mapped.
    template <class F>
        requires std::is_function_v<F>
    Foreign(F* function, detail::Name signature, tn_thunk_maker make_thunk = nullptr)
        : Foreign({sizeof(tn_foreign_desc), signature.c_str(), nullptr,
                   reinterpret_cast<tn_fn>(function), make_thunk}) {}

    // These call the function, and throw if an argument does not convert.
    template <class... A> TN_INLINE Value operator()(A&&... arguments) const {
        return detail::call_dynamic(Call{handle()}, detail::address_or_value(arguments)...);
    }
    Value call_with(std::span<const Value> arguments) const {
        return detail::call_dynamic_with(Call{handle()}, arguments);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Returns the pointer for the C API, without passing on ownership.
    tn_foreign* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return foreign_.get(); }

private:
    using Handle = detail::Counted<tn_foreign, tn_foreign_retain, tn_foreign_release>;

    struct Call {
        TN_INLINE tn_status operator()(const tn_value* arguments, std::size_t count,
                                       tn_value* result, tn_error** error) const noexcept {
            return tn_foreign_call(foreign, arguments, count, result, error);
        }
        const tn_foreign* foreign;
    };

    explicit Foreign(const tn_foreign_desc& desc) {
        tn_foreign* made = nullptr;
        checked(tn_foreign_new, &desc, &made);
        foreign_ = Handle(made);
    }

    Handle foreign_;
};

} // namespace tenon
