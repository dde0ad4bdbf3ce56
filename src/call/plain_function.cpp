#include "call/plain_function.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "convert/convert.hpp"
#include "value/format.hpp"

namespace tenon::core {
namespace {

// An i128 is described as a struct of two words, but must be aligned to 16 bytes.
struct AlignedPair : Shape {
    AlignedPair() : Shape(parse(TN_I128_SIGNATURE)) { alignment = 16; }
};

// Returns the shapes of the result and the arguments as libffi must pass them.
std::vector<const Shape*> machine_shapes(const Prototype& prototype) {
    std::vector<const Shape*> shapes;
    const auto add = [&](const Prototype::Type& type) {
        shapes.push_back(type.scalar == TN_SCALAR_PTR    ? &Shape::parse("u64")
                         : type.scalar == TN_SCALAR_I128 ? &immortal<AlignedPair>()
                                                         : type.shape);
    };
    add(prototype.result);
    std::ranges::for_each(prototype.arguments, add);
    if (prototype.gap)
        shapes.insert(shapes.begin() + 1 + static_cast<std::ptrdiff_t>(prototype.gap),
                      &Shape::parse("u64"));
    return shapes;
}

// Returns how many arguments come before "...", or nullopt if the function is not variadic. The
// count includes the dummy argument that machine_shapes() inserts where Clang 18 and 19 leave a
// register unused before an i128.
std::optional<std::size_t> machine_fixed(const Prototype& prototype) noexcept {
    const std::optional<std::size_t> fixed = prototype.fixed;
    return fixed && prototype.gap > 0 && prototype.gap < *fixed ? *fixed + 1 : fixed;
}

bool is_struct(const Prototype::Type& type) noexcept {
    return type.scalar == TN_SCALAR_VOID && type.shape->form == Shape::Form::Struct;
}

// Returns whether `value` can be passed for a C parameter of `type` as a pointer to its own bytes,
// without a conversion. A string that is passed for a list<u8> is an example.
bool lends_bytes(tn_value value, const Prototype::Type& type) {
    const Shape& shape =
        type.shape->form == Shape::Form::Optional ? type.shape->part() : *type.shape;
    const tn_kind kind = tn_value_kind(value);
    if (shape.form == Shape::Form::List) return kind == TN_KIND_STRING && shape.part().size == 1;
    if (shape.form == Shape::Form::String)
        return kind == TN_KIND_ARRAY && tn_value_number(value) == TN_U8 &&
               (value.tag & TN_VALUE_WRITABLE);
    if (type.scalar != TN_SCALAR_PTR || shape.form != Shape::Form::Number) return false;
    if (kind == TN_KIND_INT || kind == TN_KIND_UINT) return false;
    if (kind != TN_KIND_NONE && kind != TN_KIND_ARRAY && kind != TN_KIND_STRING)
        fail(TN_WRONG_TYPE, "expected ptr but got {}", describe(value));
    return true;
}

// Converts `value` for a C parameter of `type`, and returns a value whose `as` field is what the C
// function takes. If that field points to newly made data, `owner` is set to keep the data alive.
tn_value lower(tn_value value, const Prototype::Type& type, tn_runtime* runtime,
               OwnedValue& owner) {
    const tn_kind kind = tn_value_kind(value);
    if (type.scalar == TN_SCALAR_I128 && (kind == TN_KIND_INT || kind == TN_KIND_UINT)) {
        const std::uint64_t halves[] = {value.as.u,
                                        kind == TN_KIND_INT && value.as.i < 0 ? UINT64_MAX : 0};
        return (owner = OwnedValue::copy(tn_value_struct(type.shape->id, halves))).get();
    }
    const bool is_bytes = lends_bytes(value, type);
    if (!is_bytes && !conforms(value, *type.shape))
        value = (owner = convert(value, *type.shape, runtime)).get();
    if (type.scalar != TN_SCALAR_PTR) return value;

    if (!is_bytes && tn_value_kind(value) == TN_KIND_STRING) {
        if (const std::size_t at = text_of(value).find('\0'); at != std::string_view::npos)
            fail(TN_INVALID_ARGUMENT, "C would end the string at its NUL, at byte {}", at + 1);
        if (!is_owned(value)) value = (owner = OwnedValue::copy(value)).get();
    }
    // To many functions, such as zlib's, a null pointer means something other than an empty buffer.
    // So an empty value is passed as a pointer to a dummy.
    const bool is_empty = !value.as.data && tn_value_kind(value) >= TN_KIND_STRING &&
                          !(value.tag & TN_VALUE_WRITABLE);
    static constexpr std::uint64_t nothing = 0;
    return tn_value_view(TN_KIND_UINT, is_empty ? &nothing : value.as.data, 0);
}

} // namespace

PlainFunction::PlainFunction(Prototype prototype, tn_fn code, tn_thunk_maker make_thunk)
    : prototype_(std::move(prototype)), address_(code),
      ffi_(machine_shapes(prototype_), machine_fixed(prototype_)) {
    for (const Prototype::Type& each : prototype_.arguments) {
        scalars_.push_back(each.scalar);
        argument_checks_.push_back(each.shape->plain() ? each.shape->quick_check : rejects_all);
    }
    machine_ = {
        sizeof machine_, prototype_.result.scalar,     static_cast<std::uint32_t>(scalars_.size()),
        scalars_.data(), prototype_.fixed.value_or(0), prototype_.gap};
    if (!make_thunk || is_struct(prototype_.result) ||
        std::ranges::any_of(prototype_.arguments, is_struct))
        return;

    tn_error* error = nullptr;
    if (make_thunk(&machine_, &thunk_, &error) != TN_OK) throw Failure(error);
}

tn_shortcut PlainFunction::shortcut() const noexcept {
    const Shape& result = *prototype_.result.shape;
    const bool is_direct = thunk_ && result.form != Shape::Form::Struct &&
                           (result.plain() || result.form == Shape::Form::Void);

    // If callers cannot call the thunk inline, return a shortcut that matches no call: it wants one
    // argument, and its check rejects every value. Callers then take the slow path.
    if (!is_direct) return {0, 1, &rejects_all, nullptr, nullptr, 0, {}};
    return {0, argument_checks_.size(), argument_checks_.data(), thunk_, address_, 0, {}};
}

OwnedValue PlainFunction::call(std::string_view name, const tn_value* arguments, std::size_t count,
                               tn_runtime* runtime) const {
    const std::size_t arity = prototype_.arguments.size();
    if (count != arity)
        fail(TN_INVALID_ARGUMENT, "cannot call {}: it takes {} argument{}, not {}", name, arity,
             arity == 1 ? "" : "s", count);
    if (count > 0) require(arguments, "the array of arguments");

    std::array<OwnedValue, limits::arguments> owners;
    std::array<tn_value, limits::arguments + 1> lowered{};
    const std::size_t gap = prototype_.gap > 0 && !thunk_ ? prototype_.gap : count;
    for (std::size_t i = 0; i < count; ++i)
        lowered[i < gap ? i : i + 1] = explain(
            [&] { return fmt::format("cannot call {}: argument {}", name, i + 1); },
            [&] { return lower(arguments[i], prototype_.arguments[i], runtime, owners[i]); });
    // A returned string may point into an argument, so it is copied while `owners` still lives.
    return result_of(thunk_ ? thunk_(address_, nullptr, lowered.data())
                            : ffi_(address_, lowered.data()));
}

OwnedValue PlainFunction::result_of(tn_value returned) const {
    const auto& [shape, scalar] = prototype_.result;
    if (thunk_ && scalar == TN_SCALAR_I128)
        return OwnedValue::copy(tn_value_struct(shape->id, &returned));
    if (scalar != TN_SCALAR_PTR || shape->plain()) return OwnedValue(returned);
    const auto* const text = static_cast<const char*>(returned.as.data);
    return text ? OwnedValue::string(text) : OwnedValue();
}

} // namespace tenon::core
