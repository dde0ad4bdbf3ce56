// Calling C functions with dynamic values, through libffi.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include <ffi.h>

#include "value/shape.hpp"

namespace tenon::core {

// A libffi call prepared for one signature. Bools, numbers, enums and structs are passed as C
// values, and everything else as a tn_value.
class FfiCall {
public:
    // `parts` holds the type of the result, and then those of the arguments. For a variadic
    // function, `fixed` is the number of arguments before the "...".
    explicit FfiCall(std::vector<const Shape*> parts, std::optional<std::size_t> fixed = {});

    // Describes a function that libffi is to receive calls for, through cif(). It cannot be called.
    struct Incoming {};
    FfiCall(Incoming, std::vector<const Shape*> parts) : parts_(std::move(parts)) { prepare({}); }
    ffi_cif* cif() const noexcept { return &cif_; }

    FfiCall(const FfiCall&) = delete;
    FfiCall& operator=(const FfiCall&) = delete;
    ~FfiCall() = default;

    // Calls the function `call`. The arguments must already have the types given to the
    // constructor. A struct result is an owned value, which the caller must clear.
    tn_value operator()(tn_fn call, const tn_value* arguments) const;

private:
    struct Aggregate {
        ffi_type type;
        std::vector<ffi_type*> fields;
    };

    void prepare(std::optional<std::size_t> fixed);
    ffi_type* translate(const Shape& shape);
    ffi_type* aggregate(std::vector<ffi_type*> fields);

    std::vector<const Shape*> parts_;
    std::vector<ffi_type*> types_;
    // The index in `parts_` of a struct that is passed as two arguments, or zero if there is none.
    // This avoids a fault in libffi; see find_overflowing_struct() in ffi_call.cpp.
    std::size_t split_ = 0;
    // Bit i is set if a dummy argument precedes `parts_[i]`; see find_unaligned_pairs() there.
    std::uint32_t padded_ = 0;
    std::deque<Aggregate> aggregates_;
    mutable ffi_cif cif_{}; // ffi_call() takes a non-const pointer to this, but only reads it.
};

} // namespace tenon::core
