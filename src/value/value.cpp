#include "value/value.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>

#include <tenon/object.h>

#include "base/failure.hpp"
#include "base/limits.hpp"

namespace tenon::core {
namespace {

// This header lies just before the data of an owned value that is no handle. Copies of the
// value share the data.
struct alignas(16) Block {
    std::atomic<std::size_t> references = 1;
    // How deeply values nest in this value. It is limited, so recursing into a value is safe.
    std::size_t nesting = 0;
};

Block& block_of(tn_value value) noexcept {
    return static_cast<Block*>(const_cast<void*>(value.as.data))[-1];
}

// Returns an owned value with the kind and size of `value`, whose data is `bytes` of new,
// uninitialised memory followed by a NUL.
OwnedValue allocate_like(tn_value value, std::size_t bytes) {
    auto* block = new (::operator new(sizeof(Block) + bytes + 1)) Block;
    reinterpret_cast<char*>(block + 1)[bytes] = '\0';
    value.tag = (value.tag & ~TN_VALUE_WRITABLE) | TN_VALUE_OWNED;
    value.as.data = block + 1;
    return OwnedValue(value);
}

OwnedValue copy_bytes(tn_value value, std::size_t bytes) {
    if (bytes > 0 && !value.as.data) fail(TN_INVALID_ARGUMENT, "the value's data is null");
    OwnedValue copy = allocate_like(value, bytes);
    if (bytes > 0) std::memcpy(const_cast<void*>(copy.get().as.data), value.as.data, bytes);
    return copy;
}

OwnedValue copy_value(tn_value value, std::size_t depth);

OwnedValue copy_items(tn_value value, std::size_t depth) {
    check_nesting(depth + 1);
    const std::span<const tn_value> items = items_of(value);
    OwnedValue copy = OwnedValue::zeroed(value, items.size_bytes());
    auto* const copies = reinterpret_cast<tn_value*>(&block_of(copy.get()) + 1);
    for (std::size_t i = 0; i < items.size(); ++i)
        copies[i] = copy_value(items[i], depth + 1).detach();
    copy.seal();
    return copy;
}

// Returns the number of items of a value that has items, and whose shape, if any, is known.
std::size_t count_items(tn_value value) noexcept {
    switch (tn_value_kind(value)) {
    case TN_KIND_LIST: return tn_value_size(value);
    case TN_KIND_MAP: return 2 * tn_value_size(value);
    case TN_KIND_VARIANT: return 2;
    default: return Shape::find(tn_value_shape(value))->parts.size();
    }
}

OwnedValue copy_value(tn_value value, std::size_t depth) {
    if (is_owned(value) && !is_handle(value)) {
        block_of(value).references.fetch_add(1, std::memory_order_relaxed);
        return OwnedValue(value);
    }
    switch (tn_value_kind(value)) {
    case TN_KIND_NONE:
    case TN_KIND_BOOL:
    case TN_KIND_INT:
    case TN_KIND_UINT:
    case TN_KIND_FLOAT:
    case TN_KIND_TIME: return OwnedValue(value);
    case TN_KIND_STRING: return copy_bytes(value, tn_value_size(value));
    case TN_KIND_ARRAY:
        return copy_bytes(value, tn_value_size(value) * number_info[tn_value_number(value)].size);
    case TN_KIND_STRUCT: return copy_bytes(value, shape_of(value).size);
    case TN_KIND_LIST:
    case TN_KIND_RECORD:
    case TN_KIND_MAP:
    case TN_KIND_VARIANT: return copy_items(value, depth);
    case TN_KIND_OBJECT:
    case TN_KIND_FUNCTION:
    case TN_KIND_BOXED:
        tn_object_retain(value.as.object);
        value.tag |= TN_VALUE_OWNED;
        return OwnedValue(value);
    default: fail(TN_INVALID_ARGUMENT, "{} is not a kind of value", value.tag & 0xff);
    }
}

// Calls `use` with a zero of the C++ type that `number` stands for.
template <class Use> auto with_type(tn_number number, Use use) {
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

} // namespace

std::span<const tn_value> items_of(tn_value value) {
    const tn_kind kind = tn_value_kind(value);
    const auto* const items = static_cast<const tn_value*>(value.as.data);
    if (kind == TN_KIND_RECORD && shape_of(value).form != Shape::Form::Record)
        fail(TN_INVALID_ARGUMENT, "{} is not the shape of a record", shape_of(value).brief());
    const std::size_t count = count_items(value);
    if (count > 0 && !items) fail(TN_INVALID_ARGUMENT, "the value's data is null");
    if (kind == TN_KIND_VARIANT && (shape_of(value).form != Shape::Form::Variant ||
                                    items[0].as.u >= shape_of(value).parts.size()))
        fail(TN_INVALID_ARGUMENT, "{} has no alternative {}", shape_of(value).brief(),
             items[0].as.u);
    return {items, count};
}

void check_nesting(std::size_t depth) {
    if (depth > limits::value_nesting)
        fail(TN_LIMIT, "values nest {} deep at most", limits::value_nesting);
}

OwnedValue OwnedValue::zeroed(tn_value like, std::size_t bytes) {
    OwnedValue made = allocate_like(like, bytes);
    std::memset(static_cast<void*>(&block_of(made.get()) + 1), 0, bytes);
    return made;
}

void OwnedValue::seal() const {
    std::size_t deepest = 0;
    for (const tn_value item : items_of(value_))
        if (has_items(item)) deepest = std::max(deepest, block_of(item).nesting);
    check_nesting(block_of(value_).nesting = deepest + 1);
}

OwnedValue OwnedValue::copy(tn_value value) { return copy_value(value, 0); }

TN_SLOW void OwnedValue::release(tn_value value) noexcept { tn_value_clear(&value); }

tn_value load_number(tn_number number, const void* from) noexcept {
    return with_type(number, [&]<class T>(T loaded) {
        std::memcpy(&loaded, from, sizeof loaded);
        if constexpr (std::is_floating_point_v<T>)
            return tn_value_float(loaded);
        else if constexpr (std::is_signed_v<T>)
            return tn_value_int(loaded);
        else
            return tn_value_uint(loaded);
    });
}

void store_number(tn_number number, tn_value value, void* to) noexcept {
    with_type(number, [&]<class T>(T stored) {
        stored =
            std::is_floating_point_v<T> ? static_cast<T>(value.as.f) : static_cast<T>(value.as.u);
        std::memcpy(to, &stored, sizeof stored);
    });
}

tn_value load_plain(const Shape& shape, const void* from) noexcept {
    if (shape.form == Shape::Form::Struct) return tn_value_struct(shape.id, from);
    if (shape.form == Shape::Form::Bool) return tn_value_bool(load_number(TN_U8, from).as.u != 0);
    const tn_value number = load_number(shape.number, from);
    if (shape.form == Shape::Form::Number) return number;
    return shape.is_time() ? tn_value_time(shape.id, number)
                           : tn_value_enumerator(shape.id, number);
}

void store_plain(const Shape& shape, tn_value value, void* to) noexcept {
    if (shape.form == Shape::Form::Struct)
        std::memmove(to, value.as.data, shape.size);
    else
        store_number(shape.form == Shape::Form::Bool ? TN_U8 : shape.number, value, to);
}

tn_value element_of(tn_value sequence, std::size_t index) noexcept {
    if (tn_value_kind(sequence) == TN_KIND_LIST)
        return static_cast<const tn_value*>(sequence.as.data)[index];
    const tn_number number = tn_value_number(sequence);
    const auto* bytes = static_cast<const char*>(sequence.as.data);
    return load_number(number, bytes + index * number_info[number].size);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_value_copy(tn_value value, tn_value* copy, tn_error** error) noexcept {
    return guard(error, [&] {
        require(copy, "the copy");
        *copy = OwnedValue::copy(value).detach();
    });
}

void tn_value_clear(tn_value* value) noexcept {
    if (!value) return;
    const tn_value old = std::exchange(*value, tn_value_none());
    if (!is_owned(old)) return;
    if (is_handle(old)) {
        tn_object_release(old.as.object);
    } else if (block_of(old).references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
        if (has_items(old))
            for (tn_value item :
                 std::span(static_cast<const tn_value*>(old.as.data), count_items(old)))
                tn_value_clear(&item);
        ::operator delete(&block_of(old));
    }
}

bool tn_value_field(tn_value value, const char* name, tn_value* field) noexcept {
    const Shape* const shape = Shape::find(tn_value_shape(value));
    const auto* const items = static_cast<const tn_value*>(value.as.data);
    if (!name || !field) return false;
    if (tn_value_kind(value) == TN_KIND_MAP) {
        std::size_t i = 0;
        while (i < count_items(value) &&
               (tn_value_kind(items[i]) != TN_KIND_STRING || text_of(items[i]) != name))
            i += 2;
        if (i == count_items(value)) return false;
        *field = items[i + 1];
    } else {
        if (!shape || !shape->has_fields() || shape->index_of(name) == shape->parts.size())
            return false;
        const std::size_t i = shape->index_of(name);
        *field = shape->plain()
                     ? load_plain(shape->part(i),
                                  static_cast<const char*>(value.as.data) + shape->labels[i].value)
                     : items[i];
    }
    return true;
}
