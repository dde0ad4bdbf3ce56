#include "object/values/callable.hpp"

#include <array>
#include <deque>
#include <mutex>
#include <vector>

#include <ffi.h>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "object/values/value.hpp"

namespace tenon::core {
namespace {

using Form = Shape::Form;

// A call's shape in libffi's terms.
class Foreign {
public:
    explicit Foreign(const Shape& call) {
        arguments_ = {&ffi_type_pointer};
        for (std::size_t i = 1; i < call.parts.size(); ++i)
            arguments_.push_back(translate(call.part(i)));
        const auto count = static_cast<unsigned>(arguments_.size());
        if (ffi_prep_cif(&cif, FFI_DEFAULT_ABI, count, translate(call.part()), arguments_.data()) !=
            FFI_OK)
            fail(TN_INVALID_ARGUMENT, "libffi cannot call {}", call.name);
    }

    ffi_cif cif{};

private:
    struct Aggregate {
        ffi_type type;
        std::vector<ffi_type*> fields;
    };

    ffi_type* translate(const Shape& shape) {
        static const std::array numbers = {&ffi_type_sint8,  &ffi_type_sint16, &ffi_type_sint32,
                                           &ffi_type_sint64, &ffi_type_uint8,  &ffi_type_uint16,
                                           &ffi_type_uint32, &ffi_type_uint64, &ffi_type_float,
                                           &ffi_type_double};
        if (shape.form == Form::Void) return &ffi_type_void;
        if (shape.form == Form::Bool) return &ffi_type_uint8;
        if (!shape.plain()) return aggregate({&ffi_type_uint64, &ffi_type_uint64});
        if (shape.form != Form::Struct) return numbers.at(shape.number);
        std::vector<ffi_type*> fields;
        fields.reserve(shape.parts.size());
        for (const Shape* field : shape.parts) fields.push_back(translate(*field));
        return aggregate(std::move(fields));
    }

    ffi_type* aggregate(std::vector<ffi_type*> fields) {
        fields.push_back(nullptr);
        Aggregate& added = aggregates_.emplace_back(ffi_type{}, std::move(fields));
        added.type.type = FFI_TYPE_STRUCT;
        added.type.elements = added.fields.data();
        return &added.type;
    }

    std::vector<ffi_type*> arguments_;
    std::deque<Aggregate> aggregates_;
};

// Shapes are immortal, and so are these.
Foreign& foreign_for(const Shape& call) {
    struct Foreigns {
        std::mutex mutex;
        std::deque<Foreign> all;
        GrowArray<Foreign> by_shape;
    };
    Foreigns& foreigns = immortal<Foreigns>();
    if (Foreign* known = foreigns.by_shape.get(call.id)) return *known;
    const std::lock_guard lock(foreigns.mutex);
    if (!foreigns.by_shape.get(call.id))
        foreigns.by_shape.set(call.id, &foreigns.all.emplace_back(call));
    return *foreigns.by_shape.get(call.id);
}

} // namespace

tn_value Callable::call_foreign(void* state, const tn_value* arguments) const {
    std::array<std::uint64_t, limits::arguments> scalars{};
    std::array<const void*, limits::arguments + 1> pointers{static_cast<const void*>(&state)};
    for (std::size_t i = 0; i + 1 < shape_->parts.size(); ++i) {
        const Shape& shape = shape_->part(i + 1);
        if (!shape.plain()) {
            pointers[i + 1] = &arguments[i];
        } else if (shape.form == Form::Struct) {
            pointers[i + 1] = arguments[i].as.data;
        } else {
            store_number(shape.number, arguments[i], &scalars[i]);
            pointers[i + 1] = &scalars[i];
        }
    }
    const auto call_into = [&](void* result) {
        ffi_call(&foreign_for(*shape_).cif, call_, result, const_cast<void**>(pointers.data()));
    };

    const Shape& shape = shape_->part();
    if (shape.form == Form::Struct) {
        std::vector<tn_value> storage(shape.size / sizeof(tn_value) + 1);
        call_into(storage.data());
        return OwnedValue::copy(load_plain(shape, storage.data())).detach();
    }
    tn_value result = tn_value_none();
    call_into(&result);
    if (!shape.plain()) return shape.form == Form::Void ? tn_value_none() : result;
    // libffi widens an integer result to a whole word.
    if (shape.form == Form::Bool) return tn_value_bool((result.tag & 0xff) != 0);
    const tn_kind kind = number_info[shape.number].kind;
    if (kind == TN_KIND_FLOAT) return load_number(shape.number, &result);
    return {kind, tn_value_uint(result.tag).as};
}

} // namespace tenon::core
