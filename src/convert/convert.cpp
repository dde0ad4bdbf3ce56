#include "convert/convert.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <optional>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/failure.hpp"
#include "base/quark.hpp"
#include "convert/boxed.hpp"
#include "convert/format.hpp"
#include "convert/transforms.hpp"
#include "function/function.hpp"
#include "type/cast.hpp"

namespace tenon::core {
namespace {

using Form = Shape::Form;

[[noreturn]] void wrong_type(tn_value value, const Shape& shape) {
    const bool has_subject = shape.form == Form::Enum ||
                             (shape.form == Form::Struct && tn_value_kind(value) != TN_KIND_STRUCT);
    fail(TN_WRONG_TYPE, "expected {} but got {}", has_subject ? shape.subject : shape.name,
         describe(value));
}

[[noreturn]] void out_of_range(tn_value value, tn_number number) {
    fail(TN_OUT_OF_RANGE, "{} does not fit {}", format(value), number_info[number].name);
}

bool fits_f32(double number) { return !std::isfinite(number) || std::fabs(number) <= FLT_MAX; }

// Returns the number as an int if it is negative, and otherwise as a uint. Returns nothing if it
// has a fraction, or is too large for either.
std::optional<tn_value> exact_integer(tn_value value) {
    if (tn_value_kind(value) == TN_KIND_UINT) return value;
    if (tn_value_kind(value) == TN_KIND_INT)
        return value.as.i < 0 ? value : tn_value_uint(value.as.u);
    const double number = value.as.f;
    if (std::trunc(number) != number || number < -0x1p63 || number >= 0x1p64) return std::nullopt;
    return number < 0 ? tn_value_int(static_cast<std::int64_t>(number))
                      : tn_value_uint(static_cast<std::uint64_t>(number));
}

tn_value to_integer(tn_value value, tn_number number) {
    const NumberInfo& info = number_info[number];
    const std::optional<tn_value> exact = exact_integer(value);
    if (!exact || (exact->tag == TN_KIND_INT ? exact->as.i < info.min : exact->as.u > info.max))
        out_of_range(value, number);
    return {info.kind, exact->as};
}

tn_value to_float(tn_value value, tn_number number) {
    if (tn_value_kind(value) == TN_KIND_FLOAT) {
        if (number == TN_F32 && !fits_f32(value.as.f)) out_of_range(value, number);
        return value;
    }
    double rounded = tn_value_kind(value) == TN_KIND_INT ? static_cast<double>(value.as.i)
                                                         : static_cast<double>(value.as.u);
    if (number == TN_F32) rounded = static_cast<float>(rounded);
    const std::optional<tn_value> back = exact_integer(tn_value_float(rounded));
    if (!back || back->as.u != value.as.u) out_of_range(value, number);
    return tn_value_float(rounded);
}

tn_value to_number(tn_value value, const Shape& shape) {
    const tn_kind kind = tn_value_kind(value);
    if (kind != TN_KIND_INT && kind != TN_KIND_UINT && kind != TN_KIND_FLOAT)
        wrong_type(value, shape);
    return number_info[shape.number].kind == TN_KIND_FLOAT ? to_float(value, shape.number)
                                                           : to_integer(value, shape.number);
}

tn_value to_enum(tn_value value, const Shape& shape) {
    const auto found =
        tn_value_kind(value) == TN_KIND_STRING
            ? std::ranges::find(shape.labels, text_of(value), &Shape::Label::name)
            : std::ranges::find(shape.labels, to_number(value, shape).as.u, &Shape::Label::value);
    if (found != shape.labels.end())
        return {number_info[shape.number].kind, tn_value_uint(found->value).as};
    std::vector<std::string_view> names;
    names.reserve(shape.labels.size());
    for (const Shape::Label& label : shape.labels) names.push_back(label.name);
    fail(TN_OUT_OF_RANGE, "{:.60} is not a {}; use one of {}", format(value), shape.subject,
         fmt::to_string(fmt::join(names, ", ")));
}

OwnedValue to_list(tn_value value, const Shape& shape, tn_runtime* runtime) {
    if (tn_value_kind(value) != TN_KIND_LIST && tn_value_kind(value) != TN_KIND_ARRAY)
        wrong_type(value, shape);
    const Shape& part = shape.part();
    const std::size_t count = tn_value_size(value);
    const auto element = [&](std::size_t i) {
        return explain([&] { return fmt::format("element {}", i); },
                       [&] { return convert(element_of(value, i), part, runtime); });
    };
    if (part.form == Form::Number) {
        std::vector<char> packed(count * part.size);
        for (std::size_t i = 0; i < count; ++i)
            store_number(part.number, element(i).get(), &packed[i * part.size]);
        return OwnedValue::copy(tn_value_array(part.number, packed.data(), count));
    }
    std::vector<OwnedValue> owners(count);
    std::vector<tn_value> items(count);
    for (std::size_t i = 0; i < count; ++i) items[i] = (owners[i] = element(i)).get();
    return OwnedValue::copy(tn_value_list(items.data(), count));
}

bool is_array_of(tn_value value, const Shape& element) {
    return tn_value_kind(value) == TN_KIND_ARRAY && tn_value_number(value) == element.number;
}

} // namespace

bool conforms_in_full(tn_value value, const Shape& shape) {
    const tn_kind kind = tn_value_kind(value);
    switch (shape.form) {
    case Form::Void: return kind == TN_KIND_NONE;
    case Form::Number:
        return kind == TN_KIND_FLOAT && shape.number == TN_F32 && fits_f32(value.as.f);
    case Form::Enum:
        return kind == number_info[shape.number].kind &&
               std::ranges::find(shape.labels, value.as.u, &Shape::Label::value) !=
                   shape.labels.end();
    case Form::Any: return true;
    case Form::List:
        if (shape.part().form == Form::Number) return is_array_of(value, shape.part());
        return kind == TN_KIND_LIST && std::ranges::all_of(items_of(value), [&](tn_value item) {
                   return conforms(item, shape.part());
               });
    case Form::Buffer:
        return is_array_of(value, shape.part()) && (value.tag & TN_VALUE_WRITABLE) != 0;
    case Form::Optional: return kind == TN_KIND_NONE || conforms(value, shape.part());
    case Form::Struct: return kind == TN_KIND_STRUCT && tn_value_size(value) == shape.id;
    case Form::Ref:
        if (kind != TN_KIND_OBJECT) return kind == TN_KIND_NONE;
        return shape.subject.empty() ||
               is_a(Object::from(value.as.object), find_quark(shape.subject));
    case Form::Box:
        if (kind != TN_KIND_BOXED) return kind == TN_KIND_NONE;
        return is_box_of(value.as.object, shape.subject);
    case Form::Function:
        if (kind != TN_KIND_FUNCTION) return kind == TN_KIND_NONE;
        return &function_shape(value.as.object) == &shape.part();
    case Form::Bool:
    case Form::String:
    case Form::Call: break;
    }
    return false;
}

OwnedValue convert(tn_value value, const Shape& shape, tn_runtime* runtime) {
    if (conforms(value, shape)) return OwnedValue::copy(value);
    if (runtime)
        for (const OwnedValue& each : runtime->get<Transforms>().giving(shape))
            if (conforms(value, function_shape(each.handle()).part(1)))
                return call_function(*each.handle(), &value);
    switch (shape.form) {
    case Form::Number: return OwnedValue(to_number(value, shape));
    case Form::Enum: return OwnedValue(to_enum(value, shape));
    case Form::List: return to_list(value, shape, runtime);
    case Form::Optional: return convert(value, shape.part(), runtime);
    default: wrong_type(value, shape);
    }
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
