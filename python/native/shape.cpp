#include "shape.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <unordered_map>

#include "errors.hpp"

namespace tenon::python {
namespace {

// Calls `use` with a zero of the C++ type that `number` stands for.
template <class Use> auto with_number_type(tn_number number, Use use) {
    switch (number) {
    case TN_I8: return use(std::int8_t{});
    case TN_I16: return use(std::int16_t{});
    case TN_I32: return use(std::int32_t{});
    case TN_I64: return use(std::int64_t{});
    case TN_U8: return use(std::uint8_t{});
    case TN_U16: return use(std::uint16_t{});
    case TN_U32: return use(std::uint32_t{});
    case TN_U64: return use(std::uint64_t{});
    case TN_F32: return use(float{});
    default: return use(double{});
    }
}

// A function's own signature goes with it, whatever its parameter says.
bool holds_labels(const Shape* shape) noexcept {
    return shape->has_labels() ||
           (shape->kind != TN_SHAPE_FUNCTION && std::ranges::any_of(shape->parts, holds_labels));
}

void set_range(Shape& shape) noexcept {
    const std::size_t unused_bits = 64 - 8 * number_info[shape.number].size;
    if (kind_of_number(shape.number) == TN_KIND_INT) {
        shape.greatest = LLONG_MAX >> unused_bits;
        shape.least = -shape.greatest - 1;
    } else if (kind_of_number(shape.number) == TN_KIND_UINT) {
        shape.greatest = unused_bits == 0 ? LLONG_MAX : LLONG_MAX >> (unused_bits - 1);
        shape.least = 0;
    }
}

} // namespace

// A record may contain itself, so the entry is made before its parts are.
const Shape& Shape::of(tn_shape id) {
    static auto& known = *new std::unordered_map<tn_shape, Shape>;
    const auto [entry, is_new] = known.try_emplace(id);
    Shape& shape = entry->second;
    if (!is_new) return shape;
    shape.id = id;
    shape.kind = tn_shape_kind_of(id);
    shape.number = tn_shape_number(id);
    shape.is_path = shape.kind == TN_SHAPE_STRING && *tn_shape_name(id);
    if (shape.kind == TN_SHAPE_NUMBER) set_range(shape);
    while (const tn_shape part = tn_shape_part(id, shape.parts.size()))
        shape.parts.push_back(&of(part));
    return shape;
}

const Shape& Shape::parse(const char* signature) {
    tn_shape id = 0;
    checked(tn_shape_parse, signature, &id);
    return of(id);
}

const Shape& Shape::any() {
    static const Shape& shape = parse("any");
    return shape;
}

const Shape& Shape::for_callback() const {
    if (for_callback_) return *for_callback_;
    std::string signature = std::string(tn_shape_text(part().id)) + '(';
    for (std::size_t i = 1; i < parts.size(); ++i)
        (signature += i > 1 ? "," : "") +=
            holds_labels(parts[i]) ? "any" : tn_shape_text(part(i).id);
    return *(for_callback_ = &parse((signature + ')').c_str()));
}

std::string Shape::brief() const { return text_of(call_hook("brief", python_id()).get()); }

// Another thread may get the GIL while the hook runs, but the hook gives both the same class.
PyObject* Shape::python_class() const {
    if (!class_) class_ = call_hook("class_of_shape", python_id());
    return class_.get();
}

PyObject* Shape::attribute(std::size_t index) const {
    if (!attributes_) attributes_ = Ref::adopt(PyObject_GetAttrString(python_class(), "_fields_"));
    return PyTuple_GetItem(attributes_.get(), static_cast<Py_ssize_t>(index));
}

tn_kind kind_of_number(tn_number number) noexcept {
    return number >= TN_F32 ? TN_KIND_FLOAT : number >= TN_U8 ? TN_KIND_UINT : TN_KIND_INT;
}

tn_value load_number(tn_number number, const void* from) noexcept {
    return with_number_type(number, [from]<class T>(T content) {
        std::memcpy(&content, from, sizeof content);
        if constexpr (std::is_floating_point_v<T>)
            return tn_value_float(content);
        else
            return std::is_signed_v<T> ? tn_value_int(static_cast<std::int64_t>(content))
                                       : tn_value_uint(static_cast<std::uint64_t>(content));
    });
}

void store_number(tn_number number, tn_value value, void* to) noexcept {
    with_number_type(number, [value, to]<class T>(T content) {
        content =
            std::is_floating_point_v<T> ? static_cast<T>(value.as.f) : static_cast<T>(value.as.u);
        std::memcpy(to, &content, sizeof content);
    });
}

} // namespace tenon::python
