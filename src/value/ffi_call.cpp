#include "value/ffi_call.hpp"

#include <algorithm>
#include <array>

#include <elf.h>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/platform/linker.hpp"
#include "value/value.hpp"

namespace tenon::core {

namespace {

// Sets `words[i]` if the i-th 8-byte word of an argument holds an integer. `shape` is the type of
// the argument, which has at most 16 bytes, or of its field at `offset`. On x86-64 each marked word
// is passed in an integer register, and each other word in a float register.
void mark_integers(const Shape& shape, std::size_t offset, std::array<bool, 2>& words) {
    if (shape.form != Shape::Form::Struct) {
        words.at(offset / 8) |= number_info[shape.number].kind != TN_KIND_FLOAT;
        return;
    }
    for (std::size_t i = 0; i < shape.parts.size(); ++i)
        mark_integers(shape.part(i), offset + shape.labels[i].value, words);
}

// Works around a fault of libffi 3.4.4 on x86-64. When a struct of an integer word and a float word
// gets the last integer register, libffi copies both words there, which overwrites the first float
// argument. `parts` holds the types of the result and the arguments. Returns the index in `parts`
// of such a struct, which must be passed as two arguments, or zero if there is none.
std::size_t find_overflowing_struct(const std::vector<const Shape*>& parts) {
    if (linker::machine() != EM_X86_64) return 0;
    std::size_t integers =
        parts[0]->size > 16 ? 1 : 0; // A large result's address takes a register.
    std::size_t floats = 0;
    for (std::size_t i = 1; i < parts.size(); ++i) {
        const Shape& shape = *parts[i];
        if (shape.size > 16) continue;
        std::array<bool, 2> is_integer = {!shape.plain(), !shape.plain()};
        if (shape.plain()) mark_integers(shape, 0, is_integer);
        const std::size_t words = shape.plain() && shape.size <= 8 ? 1 : 2;
        const auto needed = static_cast<std::size_t>(std::ranges::count(is_integer, true));
        if (integers + needed > 6 || floats + words - needed > 8) continue;
        if (integers == 5 && words == 2 && is_integer[0]) return i;
        integers += needed;
        floats += words - needed;
    }
    return 0;
}

// Returns true if every number in `shape`, at any depth, is of the type `number`.
bool consists_of(const Shape& shape, tn_number number) {
    if (shape.form != Shape::Form::Struct) return shape.number == number;
    return std::ranges::all_of(shape.parts,
                               [&](const Shape* field) { return consists_of(*field, number); });
}

// Returns how many integer registers an argument takes on AArch64. Up to four floats of one type go
// in float registers, and any other struct of more than 16 bytes is passed by its address.
std::size_t aarch64_integer_registers(const Shape& shape) {
    if (!shape.plain()) return 2;
    if (consists_of(shape, TN_F32) && shape.size <= 4 * sizeof(float)) return 0;
    if (consists_of(shape, TN_F64) && shape.size <= 4 * sizeof(double)) return 0;
    return shape.size > 8 && shape.size <= 16 ? 2 : 1;
}

// On AArch64 an i128 starts in an even register, but libffi, which sees it as a struct, gives it
// the next free one. `parts` holds the types of the result and the arguments. Returns a bit for
// each index in `parts` before which a dummy argument must fill an odd register.
std::uint32_t find_unaligned_pairs(const std::vector<const Shape*>& parts) {
    if (linker::machine() != EM_AARCH64) return 0;
    std::uint32_t found = 0;
    for (std::size_t i = 1, used = 0; i < parts.size() && used < 8; ++i) {
        if (parts[i]->plain() && parts[i]->alignment == 16 && used % 2 == 1) {
            found |= 1U << i;
            ++used;
        }
        used += aarch64_integer_registers(*parts[i]);
    }
    return found;
}

} // namespace

FfiCall::FfiCall(std::vector<const Shape*> parts, std::optional<std::size_t> fixed)
    : parts_(std::move(parts)), split_(find_overflowing_struct(parts_)),
      padded_(find_unaligned_pairs(parts_)) {
    prepare(fixed);
}

void FfiCall::prepare(std::optional<std::size_t> fixed) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        if (padded_ >> i & 1) {
            if (fixed && types_.size() <= *fixed) ++*fixed;
            types_.push_back(&ffi_type_uint64);
        }
        if (i == 0 || i != split_) {
            types_.push_back(translate(*parts_[i]));
            continue;
        }
        types_.push_back(&ffi_type_uint64);
        types_.push_back(aggregate({parts_[i]->size < 16 ? &ffi_type_float : &ffi_type_double}));
        if (fixed && i <= *fixed) ++*fixed;
    }
    const auto count = static_cast<unsigned>(types_.size() - 1);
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

    if (!shape.plain()) return aggregate({&ffi_type_uint64, &ffi_type_uint64});

    std::vector<ffi_type*> fields;
    fields.reserve(shape.parts.size() + 1);
    for (const Shape* field : shape.parts) fields.push_back(translate(*field));
    ffi_type* const made = aggregate(std::move(fields));
    // libffi does not recompute a size and alignment that are set. They are set here for the sake
    // of i128, which is described as two 64-bit fields but needs more alignment than they do.
    made->size = shape.size;
    made->alignment = static_cast<unsigned short>(shape.alignment);
    return made;
}

ffi_type* FfiCall::aggregate(std::vector<ffi_type*> fields) {
    fields.push_back(nullptr);
    Aggregate& added = aggregates_.emplace_back(Aggregate{{}, std::move(fields)});
    added.type.type = FFI_TYPE_STRUCT;
    added.type.elements = added.fields.data();
    return &added.type;
}

tn_value FfiCall::operator()(tn_fn call, const tn_value* arguments) const {
    // Both arrays have an extra element for the state pointer that a method takes first. `pointers`
    // has three more, for a struct that is passed as two arguments (see `split_`) or for dummy
    // arguments (see `padded_`).
    std::array<std::uint64_t, limits::arguments + 1> scalars{};
    std::array<const void*, limits::arguments + 4> pointers{};
    const void** next = pointers.data();
    for (std::size_t i = 0; i + 1 < parts_.size(); ++i) {
        const Shape& shape = *parts_[i + 1];
        if (padded_ >> (i + 1) & 1) *next++ = scalars.data();
        if (!shape.plain()) {
            *next++ = &arguments[i];
        } else if (shape.form == Shape::Form::Struct) {
            *next++ = arguments[i].as.data;
            if (i + 1 == split_) *next++ = static_cast<const char*>(arguments[i].as.data) + 8;
        } else {
            store_number(shape.number, arguments[i], &scalars[i]);
            *next++ = &scalars[i];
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
