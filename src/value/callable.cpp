#include "value/callable.hpp"

#include <array>
#include <deque>

#include "base/counted.hpp"
#include "base/limits.hpp"
#include "lifetime/entry.hpp"
#include "value/converter.hpp"
#include "value/ffi_call.hpp"

namespace tenon::core {
namespace {

// Returns the prepared libffi call for the signature `call`, with a pointer to the object's state
// added as the first argument. One is made for each signature, and is never freed.
const FfiCall& with_state_first(const Shape& call) {
    struct Calls {
        Mutex mutex;
        std::deque<FfiCall> all TENON_GUARDED_BY(mutex);
        // Indexed by Shape::id. It is written under the mutex, and read without it.
        GrowArray<const FfiCall> by_shape;
    };
    Calls& calls = immortal<Calls>();
    if (const FfiCall* known = calls.by_shape.get(call.id)) return *known;

    std::vector<const Shape*> parts = call.parts;
    parts.insert(parts.begin() + 1, &Shape::parse("u64"));
    const Lock lock(calls.mutex);
    if (!calls.by_shape.get(call.id))
        calls.by_shape.set(call.id, &calls.all.emplace_back(std::move(parts)));
    return *calls.by_shape.get(call.id);
}

} // namespace

tn_value DynamicCode::invoke(tn_fn call, void* state, const tn_value* arguments) noexcept {
    tn_value result = tn_value_none();
    const auto& code = *reinterpret_cast<const DynamicCode*>(call);
    if (tn_error* const error = error_of([&] { result = code.run(state, arguments).detach(); }))
        tn_raise(error);
    return result;
}

OwnedValue InvokedCode::run(void* state, const tn_value* arguments) const {
    const OwnedValue result(invoke_(data_, state, arguments));
    if (tn_has_raised() || result_.form == Shape::Form::Void) return {};
    return explain(
        [] { return "the result"; },
        [&] {
            return Converter(Rules::Call).to_value(Place::of_value(result.get(), nullptr), result_);
        });
}

tn_value Callable::call_through_ffi(void* state, const tn_value* arguments) const {
    std::array<tn_value, limits::arguments + 1> all{tn_value_view(TN_KIND_UINT, state, 0)};
    std::copy_n(arguments, shape_->arity, all.begin() + 1);
    return with_state_first(*shape_)(call_, all.data());
}

tn_value check_and_own(tn_value result) {
    OwnedValue kept(result);
    throw_raised(innermost_frame());
    return is_borrowed(result) ? OwnedValue::copy(result).detach() : kept.detach();
}

} // namespace tenon::core

tn_error* tn_leave_with(tn_frame* frame, tn_value* result) noexcept {
    if (tenon::core::is_borrowed(*result)) {
        tn_error* error = nullptr;
        if (tn_value_copy(*result, result, &error) != TN_OK) tn_raise(error);
    }
    tn_error* const raised = tn_leave(frame);
    if (raised) tn_value_clear(result);
    return raised;
}
