#include "object/values/ffi_call.hpp"

#include <array>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "object/values/value.hpp"

namespace tenon::core {

FfiCall::FfiCall(std::vector<const Shape*> parts, std::optional<std::size_t> fixed)
    : parts_(std::move(parts)) {
    types_.reserve(parts_.size());
    for (const Shape* part : parts_) types_.push_back(translate(*part));
    const auto count = static_cast<unsigned>(parts_.size() - 1);
    const ffi_status status =
        fixed ? ffi_prep_cif_var(&cif_, FFI_DEFAULT_ABI, static_cast<unsigned>(*fixed), count,
                                 types_[0], types_.data() + 1)
              : ffi_prep_cif(&cif_, FFI_DEFAULT_ABI, count, types_[0], types_.data() + 1);
    if (status != FFI_OK) fail(TN_INVALID_ARGUMENT, "libffi cannot make such a call");
}

ffi_type* FfiCall::translate(const Shape& shape) {
    static const std::array numbers = {
        &ffi_type_sint8,  &ffi_type_sint16, &ffi_type_sint32, &ffi_type_sint64, &ffi_type_uint8,
        &ffi_type_uint16, &ffi_type_uint32, &ffi_type_uint64, &ffi_type_float,  &ffi_type_double};
    if (shape.form == Shape::Form::Void) return &ffi_type_void;
    if (shape.form == Shape::Form::Bool) return &ffi_type_uint8;
    if (shape.plain() && shape.form != Shape::Form::Struct) return numbers.at(shape.number);

    Aggregate& added = aggregates_.emplace_back();
    added.type.type = FFI_TYPE_STRUCT;
    if (shape.plain()) {
        for (const Shape* field : shape.parts) added.fields.push_back(translate(*field));
        // libffi keeps a layout that it is given, so an i128 can be more aligned than its halves.
        added.type.size = shape.size;
        added.type.alignment = static_cast<unsigned short>(shape.alignment);
    } else {
        added.fields = {&ffi_type_uint64, &ffi_type_uint64};
    }
    added.fields.push_back(nullptr);
    added.type.elements = added.fields.data();
    return &added.type;
}

tn_value FfiCall::operator()(tn_fn call, const tn_value* arguments) const {
    std::array<std::uint64_t, limits::arguments + 1> scalars{}; // A method has its state too.
    std::array<const void*, limits::arguments + 1> pointers{};
    for (std::size_t i = 0; i + 1 < parts_.size(); ++i) {
        const Shape& shape = *parts_[i + 1];
        if (!shape.plain()) {
            pointers[i] = &arguments[i];
        } else if (shape.form == Shape::Form::Struct) {
            pointers[i] = arguments[i].as.data;
        } else {
            store_number(shape.number, arguments[i], &scalars[i]);
            pointers[i] = &scalars[i];
        }
    }
    const auto call_into = [&](void* result) {
        ffi_call(&cif_, call, result, const_cast<void**>(pointers.data()));
    };

    const Shape& shape = *parts_[0];
    if (shape.form == Shape::Form::Struct) {
        std::vector<tn_value> storage(shape.size / sizeof(tn_value) + 1);
        call_into(storage.data());
        return OwnedValue::copy(load_plain(shape, storage.data())).detach();
    }
    tn_value result = tn_value_none();
    call_into(&result);
    if (!shape.plain()) return shape.form == Shape::Form::Void ? tn_value_none() : result;

    // libffi widens an integer result to a whole word.
    if (shape.form == Shape::Form::Bool) return tn_value_bool((result.tag & 0xff) != 0);
    const tn_kind kind = number_info[shape.number].kind;
    if (kind == TN_KIND_FLOAT) return load_number(shape.number, &result);
    return {kind, tn_value_uint(result.tag).as};
}

} // namespace tenon::core
