#include "value/adapter.hpp"

#include <cstring>

#include "base/limits.hpp"
#include "value/converter.hpp"

namespace tenon::core {
namespace {

// Returns the types of the C function that the caller calls. A tn_native_ref has two words, as a
// tn_value has, so it is passed in the same way.
std::vector<const Shape*> c_types_of(const Shape& caller, std::uint32_t native_mask) {
    std::vector<const Shape*> types = caller.parts;
    for (std::size_t i = 0; i < types.size(); ++i)
        if (native_mask >> i & 1) types[i] = &Shape::parse("any");
    if (native_mask & 1) types.push_back(std::exchange(types[0], &Shape::parse("void")));
    types.insert(types.begin() + 1, &Shape::of_number(TN_U64));
    return types;
}

// Stores a result where libffi expects it, with an integer widened to a whole word.
void give_result(OwnedValue value, const Shape& shape, void* result) noexcept {
    if (!shape.plain())
        *static_cast<tn_value*>(result) = value.detach();
    else if (shape.form == Shape::Form::Struct || number_info[shape.number].kind == TN_KIND_FLOAT)
        store_plain(shape, value.get(), result);
    else
        *static_cast<ffi_arg*>(result) = value.get().as.u;
}

} // namespace

Adapter::Adapter(const Shape& caller, std::uint32_t native_mask, const Callable& callee)
    : caller_(caller), native_mask_(native_mask), callee_(callee),
      convention_(FfiCall::Incoming(), c_types_of(caller, native_mask)),
      closure_(static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code_))) {
    if (closure_ && ffi_prep_closure_loc(closure_, convention_.cif(), enter, this, code_) == FFI_OK)
        return;
    ffi_closure_free(closure_);
    fail(TN_SYSTEM, "libffi cannot make the code that converts a call's arguments");
}

Adapter::~Adapter() { ffi_closure_free(closure_); }

void Adapter::enter(ffi_cif* cif, void* result, void** arguments, void* adapter) noexcept {
    if (cif->rtype->type != FFI_TYPE_VOID) std::memset(result, 0, cif->rtype->size);
    tn_error* error = nullptr;
    if (guard(&error, [&] { static_cast<const Adapter*>(adapter)->run(result, arguments); }) !=
        TN_OK)
        tn_raise(error);
}

void Adapter::run(void* result, void** arguments) const {
    void* const first = *static_cast<void**>(arguments[0]);
    const BoundCallable target =
        callee_ ? BoundCallable{callee_, first} : *static_cast<const BoundCallable*>(first);
    const Shape& callee = target.callable.shape();

    Converter converter(Rules::Call);
    std::array<OwnedValue, limits::arguments> owners;
    std::array<tn_value, limits::arguments> values{};
    for (std::size_t i = 1; i <= caller_.arity; ++i) {
        const Place given = is_native(i)
                                ? Place::of_native(*static_cast<tn_native_ref*>(arguments[i]))
                                : Place::of_field(caller_.part(i), arguments[i]);
        const bool is_ready = !is_native(i) && given.shape == &callee.part(i);
        if (!is_ready)
            owners[i - 1] = explain([&] { return fmt::format("argument {}", i); },
                                    [&] { return converter.to_value(given, callee.part(i)); });
        values[i - 1] = is_ready ? given.load() : owners[i - 1].get();
    }

    const OwnedValue returned(target.callable(target.context, values.data()));
    if (tn_has_raised() || caller_.part().form == Shape::Form::Void) return;
    const tn_value value = returned.get();
    const Place from = Place::of_value(value, &callee.part());
    explain([] { return "the result"; },
            [&] {
                if (is_native(0))
                    converter.convert(from, Place::of_native(*static_cast<tn_native_ref*>(
                                                arguments[caller_.arity + 1])));
                else
                    give_result(from.shape == &caller_.part()
                                    ? OwnedValue::copy(value)
                                    : converter.to_value(from, caller_.part()),
                                caller_.part(), result);
            });
}

tn_fn Adapters::get(const Shape& caller, std::uint32_t native_mask, const Callable& callee) {
    const Key key{caller.id, native_mask, reinterpret_cast<std::uintptr_t>(callee.typed()),
                  callee ? callee.shape().id : 0};
    if (const Lock lock(mutex_); all_.contains(key)) return all_.at(key).code();
    // Making an adapter takes other locks, so it is made outside this one.
    std::map<Key, Adapter> made;
    made.try_emplace(key, caller, native_mask, callee);
    const Lock lock(mutex_);
    all_.merge(made);
    return all_.at(key).code();
}

} // namespace tenon::core
