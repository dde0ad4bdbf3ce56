// Calling C functions with dynamic values, through libffi.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <ffi.h>

#include "value/shape.hpp"

namespace tenon::core {

// A prepared call. Values of plain shapes are passed as C scalars or structs, and all others as a
// tn_value.
class FfiCall {
public:
    // `parts` are the result, then the arguments. For a variadic function, `fixed` is the number of
    // arguments before the "...".
    explicit FfiCall(std::vector<const Shape*> parts, std::optional<std::size_t> fixed = {});
    FfiCall(const FfiCall&) = delete;
    FfiCall& operator=(const FfiCall&) = delete;
    ~FfiCall() = default;

    // The arguments must already have the right shapes. A result that is a struct is owned.
    tn_value operator()(tn_fn call, const tn_value* arguments) const;

private:
    struct Aggregate {
        ffi_type type;
        std::vector<ffi_type*> fields;
    };

    ffi_type* translate(const Shape& shape);
    ffi_type* aggregate(std::vector<ffi_type*> fields);

    std::vector<const Shape*> parts_;
    std::vector<ffi_type*> types_;
    std::size_t split_ = 0; // The index of a struct that is passed as two arguments, or zero.
    std::deque<Aggregate> aggregates_;
    mutable ffi_cif cif_{}; // ffi_call() takes it as mutable, but only reads it.
};

} // namespace tenon::core
