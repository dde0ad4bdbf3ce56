#include "remote/encoder.hpp"

#include <array>
#include <bit>
#include <climits>
#include <cstring>

#include <tenon/shape.h>

#include "base/limits.hpp"

namespace tenon::remote {
namespace {

static_assert(std::endian::native == std::endian::little, "arrays are sent as they lie in memory");

constexpr std::size_t value_bytes = 24;     // This is the size of a wire::Value.
constexpr std::size_t reference_bytes = 48; // This includes the capability's entry in the message.

capnp::Data::Reader bytes_of(tn_value value) noexcept {
    const std::size_t each =
        tn_value_kind(value) == TN_KIND_ARRAY ? size_of(tn_value_number(value)) : 1;
    return {static_cast<const kj::byte*>(value.as.data), tn_value_size(value) * each};
}

// Returns the number of values directly inside a value.
unsigned count_parts(tn_value value) noexcept {
    unsigned count = 0;
    switch (tn_value_kind(value)) {
    case TN_KIND_LIST:
        return static_cast<unsigned>(std::min<std::size_t>(tn_value_size(value), UINT_MAX));
    case TN_KIND_MAP:
        return static_cast<unsigned>(std::min<std::size_t>(2 * tn_value_size(value), UINT_MAX));
    case TN_KIND_VARIANT: return 2;
    case TN_KIND_STRUCT:
    case TN_KIND_RECORD:
        while (tn_shape_part(tn_value_shape(value), count) != 0) ++count;
        return count;
    default: return 0;
    }
}

// A struct is sent field by field, because its padding may hold anything that was in that memory.
tn_value part_of(tn_value value, unsigned index) noexcept {
    if (tn_value_kind(value) != TN_KIND_STRUCT)
        return static_cast<const tn_value*>(value.as.data)[index];
    tn_value field = tn_value_none();
    tn_value_field(value, tn_shape_label(tn_value_shape(value), index), &field);
    return field;
}

void write_ticks(tn_value value, wire::Value::Builder out) {
    const tn_number number = tn_shape_number(tn_value_shape(value));
    if (number >= TN_F32)
        out.setFloat(value.as.f);
    else
        number >= TN_U8 ? out.setUint(value.as.u) : out.setInt(value.as.i);
}

} // namespace

std::size_t size_of(tn_number number) noexcept {
    constexpr std::array<std::size_t, 10> sizes = {1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    return number <= TN_F64 ? sizes[number] : 0;
}

Encoder::Encoder(bridge::Values values, std::size_t max_bytes)
    : values_(values), max_bytes_(max_bytes) {
    for (const tn_value each : values) measure(each, 0);
}

void Encoder::add_bytes(std::size_t count) {
    if (count > max_bytes_ - bytes_)
        fail(TN_LIMIT, "a message to this process has {} MiB at most", max_bytes_ >> 20);
    bytes_ += count;
}

void Encoder::measure(tn_value value, std::size_t depth) {
    if (depth > core::limits::value_nesting)
        fail(TN_LIMIT, "values nest {} deep at most", core::limits::value_nesting);
    const tn_kind kind = tn_value_kind(value);
    if (kind > TN_KIND_TIME) fail(TN_INVALID_ARGUMENT, "a value is of no known kind");
    if (kind == TN_KIND_BOXED)
        fail(TN_WRONG_TYPE,
             "{} cannot leave its process, because only its own code knows what is in it",
             owning(kind, tn_object_retain(value.as.object)).to_text());
    add_bytes(value_bytes);
    if (const tn_shape shape = tn_value_shape(value);
        shape != 0 && !shape_numbers_.contains(shape)) {
        add_bytes(std::strlen(tn_shape_text(shape)) + 16);
        shape_numbers_.emplace(shape, shape_numbers_.size() + 1);
    }
    if (kind == TN_KIND_STRING || kind == TN_KIND_ARRAY) {
        const std::size_t size = bytes_of(value).size();
        add_bytes((size + 7) / 8 * 8);
        if (size > limits::array_bytes)
            fail(TN_LIMIT, "a string or an array for another process must be smaller than 512 MiB");
        if (kind == TN_KIND_ARRAY && (value.tag & TN_VALUE_WRITABLE))
            buffers_.emplace_back(static_cast<std::byte*>(const_cast<void*>(value.as.data)), size);
    } else if (kind == TN_KIND_OBJECT || kind == TN_KIND_FUNCTION) {
        if (!handle_indices_.try_emplace(value.as.object, handles_.size()).second) return;
        add_bytes(reference_bytes);
        handles_.push_back(value);
    } else if (const unsigned count = count_parts(value)) {
        add_bytes(8);
        for (unsigned i = 0; i < count; ++i) measure(part_of(value, i), depth + 1);
    }
}

void Encoder::write(wire::Payload::Builder payload) const {
    write(tn_value_list(values_.data(), values_.size()),
          payload.initValues(static_cast<unsigned>(values_.size())));
    if (shape_numbers_.empty()) return;
    auto shapes = payload.initShapes(static_cast<unsigned>(shape_numbers_.size()));
    for (const auto& [shape, number] : shape_numbers_) shapes.set(number - 1, tn_shape_text(shape));
}

void Encoder::write(tn_value value, capnp::List<wire::Value>::Builder out) const {
    for (unsigned i = 0; i < out.size(); ++i) write(part_of(value, i), out[i]);
}

void Encoder::write(tn_value value, wire::Value::Builder out) const {
    if (const tn_shape shape = tn_value_shape(value)) out.setShape(shape_numbers_.at(shape));
    switch (tn_value_kind(value)) {
    case TN_KIND_BOOL: return out.setBool(value.as.u != 0);
    case TN_KIND_INT: return out.setInt(value.as.i);
    case TN_KIND_UINT: return out.setUint(value.as.u);
    case TN_KIND_FLOAT: return out.setFloat(value.as.f);
    case TN_KIND_TIME: return write_ticks(value, out);
    case TN_KIND_STRING: return out.setText(bytes_of(value));
    case TN_KIND_LIST: return write(value, out.initList(count_parts(value)));
    case TN_KIND_MAP: return write(value, out.initMap(count_parts(value)));
    case TN_KIND_STRUCT:
    case TN_KIND_RECORD: return write(value, out.initFields(count_parts(value)));
    case TN_KIND_OBJECT:
    case TN_KIND_FUNCTION: return out.setReference(handle_indices_.at(value.as.object));
    case TN_KIND_ARRAY: {
        auto array = out.initArray();
        array.setNumber(static_cast<wire::Value::Number>(tn_value_number(value)));
        array.setIsWritable((value.tag & TN_VALUE_WRITABLE) != 0);
        return array.setBytes(bytes_of(value));
    }
    case TN_KIND_VARIANT: {
        auto variant = out.initVariant();
        variant.setIndex(static_cast<std::uint32_t>(part_of(value, 0).as.u));
        return write(part_of(value, 1), variant.initValue());
    }
    default: return out.setNone();
    }
}

} // namespace tenon::remote
