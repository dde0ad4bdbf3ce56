// Calling any C function, from a signature that is given at run time.
#pragma once

#include <span>

#include <tenon/detail/scalar.hpp>
#include <tenon/foreign.h>
#include <tenon/library.hpp>

namespace tenon {

// A shared handle, which any thread may call. Nothing can check that the signature is the
// function's.
//
//     const tenon::Foreign pow(tenon::Library("libm.so.6"), "f64 pow(f64, f64)");
//     pow(2, 10).as<double>();
//
// Calls go through libffi, unless `make_thunk` is tn_jit_thunk of libtenon-jit.
class Foreign {
public:
    Foreign() = default;

    // Keeps the library loaded. Throws if the signature is bad, or the library lacks the name.
    Foreign(const Library& library, detail::Name signature, tn_thunk_maker make_thunk = nullptr)
        : Foreign({sizeof(tn_foreign_desc), signature.c_str(), library.handle(), nullptr,
                   make_thunk}) {}

    // The caller must keep the function mapped.
    template <class F>
        requires std::is_function_v<F>
    Foreign(F* function, detail::Name signature, tn_thunk_maker make_thunk = nullptr)
        : Foreign({sizeof(tn_foreign_desc), signature.c_str(), nullptr,
                   reinterpret_cast<tn_fn>(function), make_thunk}) {}

    // Both throw if an argument does not convert.
    template <class... A> TN_INLINE Value operator()(A&&... arguments) const {
        return detail::call_dynamic(Call{handle()}, detail::address_or_value(arguments)...);
    }
    Value call_with(std::span<const Value> arguments) const {
        return detail::call_dynamic_with(Call{handle()}, arguments);
    }

    explicit operator bool() const noexcept { return handle() != nullptr; }

    // Borrowed, for the C API.
    tn_foreign* handle() const noexcept { return foreign_.get(); }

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
