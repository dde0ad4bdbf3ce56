#include "remote/decoder.hpp"

#include <array>

#include <capnp/any.h>

#include <tenon/shape.hpp>

#include "base/limits.hpp"
#include "remote/encoder.hpp"

namespace tenon::remote {
namespace {

// Gives a number its shape, which is that of an enum, a duration or a time.
tn_value marked(tn_value number, tn_shape shape) {
    if (shape == 0) return number;
    const tn_shape_kind kind = tn_shape_kind_of(shape);
    if (kind != TN_SHAPE_ENUM && kind != TN_SHAPE_DURATION && kind != TN_SHAPE_TIME)
        fail_malformed("a number has the shape of something else");
    static const std::array stored_as = {Shape::of<std::int8_t>(),   Shape::of<std::int16_t>(),
                                         Shape::of<std::int32_t>(),  Shape::of<std::int64_t>(),
                                         Shape::of<std::uint8_t>(),  Shape::of<std::uint16_t>(),
                                         Shape::of<std::uint32_t>(), Shape::of<std::uint64_t>(),
                                         Shape::of<float>(),         Shape::of<double>()};
    checked(tn_value_convert, number, stored_as.at(tn_shape_number(shape)).handle(), &number);
    return kind == TN_SHAPE_ENUM ? tn_value_enumerator(shape, number)
                                 : tn_value_time(shape, number);
}

} // namespace

void fail_malformed(std::string_view cause) {
    fail(TN_INVALID_ARGUMENT, "the message is malformed: {}", cause);
}

std::string_view name_in(capnp::Text::Reader text) {
    const std::string_view name(text.cStr(), text.size());
    if (name.find('\0') != std::string_view::npos) fail_malformed("a name holds a NUL");
    return name;
}

void KeptTexts::admit(std::string_view text, std::size_t least_bytes) {
    if (max_bytes_ == SIZE_MAX) return;
    const std::size_t bytes = std::max(text.size(), least_bytes);
    const Lock lock(mutex_);
    if (known_.contains(text)) return;
    if (bytes > max_bytes_ - bytes_)
        fail(TN_LIMIT,
             "the signatures, types and details that one connection sends have {} MiB at most",
             max_bytes_ >> 20);
    known_.emplace(text);
    bytes_ += bytes;
}

tn_shape KeptTexts::parse(std::string_view signature) {
    admit(signature);
    return Shape::parse(signature).handle();
}

Decoder::Decoder(wire::Payload::Reader payload, std::span<const Value> references, KeptTexts& texts)
    : references_(references) {
    reading([&] {
        for (const capnp::Text::Reader each : payload.getShapes())
            shapes_.push_back(texts.parse(name_in(each)));
        values_ = read_all(payload.getValues(), 0);
    });
}

bridge::Values Decoder::read_all(List in, std::size_t depth) {
    // Elements without data take no room in the message, so there could be any number of them.
    if (in.size() > 0 &&
        capnp::AnyStruct::Reader(in[0]).getDataSection().size() < sizeof(capnp::word))
        fail_malformed("a list's values are empty");
    std::vector<tn_value> all;
    all.reserve(in.size());
    for (const wire::Value::Reader each : in) all.push_back(read(each, depth));
    return lists_.emplace_back(std::move(all));
}

tn_value Decoder::read(wire::Value::Reader in, std::size_t depth) {
    if (depth > core::limits::value_nesting)
        fail(TN_LIMIT, "values nest {} deep at most", core::limits::value_nesting);
    if (in.getShape() > shapes_.size()) fail_malformed("a value's shape is missing");
    const tn_shape shape = in.getShape() == 0 ? 0 : shapes_[in.getShape() - 1];
    switch (in.which()) {
    case wire::Value::NONE: return tn_value_none();
    case wire::Value::BOOL: return tn_value_bool(in.getBool());
    case wire::Value::INT: return marked(tn_value_int(in.getInt()), shape);
    case wire::Value::UINT: return marked(tn_value_uint(in.getUint()), shape);
    case wire::Value::FLOAT: return marked(tn_value_float(in.getFloat()), shape);
    case wire::Value::ARRAY: return read_array(in.getArray());
    case wire::Value::FIELDS: return read_fields(in.getFields(), shape, depth + 1);
    case wire::Value::VARIANT: return read_variant(in.getVariant(), shape, depth + 1);
    case wire::Value::TEXT: {
        const kj::ArrayPtr<const char> text = in.getText().asChars();
        return tn_value_string(text.size() == 0 ? "" : text.begin(), text.size());
    }
    case wire::Value::LIST: {
        const bridge::Values items = read_all(in.getList(), depth + 1);
        return tn_value_list(items.data(), items.size());
    }
    case wire::Value::MAP: {
        const bridge::Values entries = read_all(in.getMap(), depth + 1);
        if (entries.size() % 2 != 0) fail_malformed("a key of a map has no value");
        return tn_value_map(entries.data(), entries.size() / 2);
    }
    case wire::Value::REFERENCE:
        if (in.getReference() >= references_.size()) fail_malformed("a reference is missing");
        return references_[in.getReference()].handle();
    }
    fail_malformed("a value is of no known kind");
}

// Both the message and a vector's storage are aligned for any number.
tn_value Decoder::read_array(wire::Value::Array::Reader in) {
    const auto number = static_cast<tn_number>(in.getNumber());
    const capnp::Data::Reader bytes = in.getBytes();
    const std::size_t each = size_of(number);
    if (each == 0 || bytes.size() % each != 0)
        fail_malformed("an array does not hold whole numbers");
    if (!in.getIsWritable()) return tn_value_array(number, bytes.begin(), bytes.size() / each);
    return tn_value_buffer(number, buffers_.emplace_back(bytes.begin(), bytes.end()).data(),
                           bytes.size() / each);
}

// The converter checks each field while it builds the value from a map of their names.
tn_value Decoder::read_fields(List in, tn_shape shape, std::size_t depth) {
    const tn_shape_kind kind = tn_shape_kind_of(shape);
    if ((kind != TN_SHAPE_STRUCT && kind != TN_SHAPE_RECORD) || Shape(shape).size() != in.size())
        fail_malformed("fields do not match their shape");
    std::vector<tn_value> entries;
    entries.reserve(std::size_t{2} * in.size());
    for (unsigned i = 0; i < in.size(); ++i) {
        entries.push_back(tn_value_c_string(tn_shape_label(shape, i)));
        entries.push_back(read(in[i], depth));
    }
    return converted(tn_value_map(lists_.emplace_back(std::move(entries)).data(), in.size()),
                     shape);
}

tn_value Decoder::read_variant(wire::Value::Variant::Reader in, tn_shape shape, std::size_t depth) {
    const tn_shape alternative = tn_shape_part(shape, in.getIndex());
    if (tn_shape_kind_of(shape) != TN_SHAPE_VARIANT || alternative == 0)
        fail_malformed("a variant does not match its shape");
    const tn_value given = read(in.getValue(), depth);
    const tn_value value = tn_shape_kind_of(alternative) == TN_SHAPE_VOID
                               ? tn_value_none()
                               : converted(given, alternative);
    lists_.push_back({tn_value_uint(in.getIndex()), value});
    return tn_value_variant(shape, lists_.back().data());
}

tn_value Decoder::converted(tn_value value, tn_shape shape) {
    Value& result = owned_.emplace_back();
    tn_value made = tn_value_none();
    checked(tn_value_convert, value, shape, &made);
    result = Value::adopt(made);
    return made;
}

} // namespace tenon::remote
