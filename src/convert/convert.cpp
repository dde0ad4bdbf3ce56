#include "convert/convert.hpp"

#include <algorithm>

#include "base/quark.hpp"
#include "convert/boxed.hpp"
#include "convert/transforms.hpp"
#include "function/function.hpp"
#include "type/cast.hpp"
#include "value/numbers.hpp"

namespace tenon::core {
namespace {

using Form = Shape::Form;

bool is_array_of(tn_value value, const Shape& element) {
    return tn_value_kind(value) == TN_KIND_ARRAY && tn_value_number(value) == element.number;
}

bool is_handle_of(tn_value value, const Shape& shape) {
    switch (tn_value_kind(value)) {
    case TN_KIND_NONE: return true;
    case TN_KIND_OBJECT:
        return shape.form == Form::Ref &&
               (shape.subject.empty() ||
                is_a(Object::from(value.as.object), find_quark(shape.subject)));
    case TN_KIND_BOXED: return shape.form == Form::Box && is_box_of(value.as.object, shape.subject);
    case TN_KIND_FUNCTION:
        return shape.form == Form::Function &&
               is_callable_as(function_shape(value.as.object), shape.part());
    default: return false;
    }
}

bool conforms_at(tn_value value, const Shape& shape, std::size_t depth);

// Returns whether the value is of this kind, and its items have the types of the shape's parts.
bool has_conforming_items(tn_value value, tn_kind kind, const Shape& shape, std::size_t depth) {
    if (tn_value_kind(value) != kind ||
        (tn_value_shape(value) != 0 && tn_value_shape(value) != shape.id))
        return false;
    check_nesting(++depth);
    const std::span<const tn_value> items = items_of(value);
    if (kind == TN_KIND_VARIANT) return conforms_at(items[1], shape.part(items[0].as.u), depth);
    if (shape.form == Form::Tuple && items.size() != shape.parts.size()) return false;
    for (std::size_t i = 0; i < items.size(); ++i)
        if (!conforms_at(items[i], shape.part(i % shape.parts.size()), depth)) return false;
    return true;
}

// An enumerator or a time conforms if it is marked with this shape, or is a bare number.
bool is_enumerator_or_time(tn_value value, const Shape& shape) {
    value = with_mark(value, &shape);
    if (tn_value_shape(value) != shape.id) return false;
    if (shape.is_time())
        return tn_value_kind(value) == TN_KIND_TIME &&
               fit_number(ticks_of(value), shape.number, true);
    return tn_value_kind(value) == number_info[shape.number].kind &&
           (shape.is_open ? fit_number(value, shape.number, false).has_value()
                          : shape.enumerator(value.as.u) != nullptr);
}

bool conforms_at(tn_value value, const Shape& shape, std::size_t depth) {
    if (tn_sieve_passes(&shape.quick_check, &value)) return true;
    const tn_kind kind = tn_value_kind(value);
    switch (shape.form) {
    case Form::Void:
    case Form::Handle: return kind == TN_KIND_NONE;
    case Form::Number:
        return kind == TN_KIND_FLOAT && shape.number == TN_F32 && fits_f32(value.as.f);
    case Form::Enum:
    case Form::Duration:
    case Form::Time: return is_enumerator_or_time(value, shape);
    case Form::Any: return true;
    case Form::List:
    case Form::Array:
    case Form::Set:
        if (shape.form == Form::Array && tn_value_size(value) != shape.length) return false;
        if (shape.part().form == Form::Number) return is_array_of(value, shape.part());
        return has_conforming_items(value, TN_KIND_LIST, shape, depth);
    case Form::Tuple: return has_conforming_items(value, TN_KIND_LIST, shape, depth);
    case Form::Map: return has_conforming_items(value, TN_KIND_MAP, shape, depth);
    case Form::Record: return has_conforming_items(value, TN_KIND_RECORD, shape, depth);
    case Form::Variant: return has_conforming_items(value, TN_KIND_VARIANT, shape, depth);
    case Form::Buffer:
        return is_array_of(value, shape.part()) && (value.tag & TN_VALUE_WRITABLE) != 0;
    case Form::Optional: return kind == TN_KIND_NONE || conforms_at(value, shape.part(), depth);
    case Form::Struct: return kind == TN_KIND_STRUCT && tn_value_size(value) == shape.id;
    case Form::Ref:
    case Form::Box:
    case Form::Function: return is_handle_of(value, shape);
    default: return false;
    }
}

} // namespace

bool conforms_in_full(tn_value value, const Shape& shape) { return conforms_at(value, shape, 0); }

bool CheckingConverter::accepts(tn_value handle, const Shape& shape) const {
    if (shape.form == Form::Function && !is_handle_of(handle, shape)) {
        const Shape& given = function_shape(handle.as.object);
        fail(TN_WRONG_TYPE, "expected {} but got <fn {}>: {}", shape.brief(), given.brief(),
             why_not_convertible(given, shape.part(), Rules::Call));
    }
    return is_handle_of(handle, shape);
}

bool CheckingConverter::transform(tn_value value, const Shape& shape, OwnedValue& result) const {
    if (!runtime_) return false;
    for (const OwnedValue& each : runtime_->get<Transforms>().giving(shape)) {
        if (!conforms(value, function_shape(each.handle()).part(1)) || conforms(value, shape))
            continue;
        result = call_function(*each.handle(), &value);
        return true;
    }
    return false;
}

OwnedValue convert(tn_value value, const Shape& shape, tn_runtime* runtime) {
    if (conforms(value, shape)) return Converter::marked(OwnedValue::copy(value), shape);
    return CheckingConverter(Rules::Dynamic, runtime)
        .to_value(Place::of_value(value, nullptr), shape);
}

OwnedValue result_from_elsewhere(tn_value result, const Shape& call) {
    const Shape& shape = call.part();
    if (shape.form == Shape::Form::Void) return {};
    if (conforms(result, shape)) return Converter::marked(OwnedValue::copy(result), shape);
    return explain(
        [] { return "the result"; },
        [&] {
            return CheckingConverter(Rules::Call).to_value(Place::of_value(result, nullptr), shape);
        });
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_runtime_convert(tn_runtime* runtime, tn_value value, tn_shape shape,
                             tn_value* converted, tn_error** error) noexcept {
    return guard(error, [&] {
        require(converted, "the converted value");
        *converted =
            convert(value, Shape::from_id(shape), &require(runtime, "the runtime")).detach();
    });
}

tn_status tn_value_convert(tn_value value, tn_shape shape, tn_value* converted,
                           tn_error** error) noexcept {
    return guard(error, [&] {
        require(converted, "the converted value");
        const Shape& wanted = Shape::from_id(shape);
        const bool as_it_is = !is_owned(value) && conforms(value, wanted);
        *converted = as_it_is ? value : convert(value, wanted).detach();
    });
}

tn_status tn_native_read(tn_native_ref from, tn_value* value, tn_error** error) noexcept {
    return guard(error, [&] {
        const Place place = Place::of_native(from);
        *value = Converter(Rules::Call).to_value(place, *place.shape).detach();
    });
}

tn_status tn_native_write(tn_value value, tn_native_ref to, tn_error** error) noexcept {
    return guard(error, [&] {
        CheckingConverter(Rules::Dynamic)
            .convert(Place::of_value(value, nullptr), Place::of_native(to));
    });
}

tn_status tn_native_convert(tn_native_ref from, tn_native_ref to, tn_error** error) noexcept {
    return guard(error, [&] {
        Converter(Rules::Call).convert(Place::of_native(from), Place::of_native(to));
    });
}
