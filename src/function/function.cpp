#include "function/function.hpp"

#include "lifetime/frame_notes.hpp"
#include "value/matching.hpp"

namespace tenon::core {
namespace {

Function& checked_function(tn_object* handle) {
    if (Arena::of(require(handle, "the function")).kind != Arena::Kind::Functions)
        fail(TN_WRONG_TYPE, "a {} is not a function", tn_object_type_name(handle));
    return Function::of(*handle);
}

// Returns the code through which a caller that expects the signature `call` reaches a function of
// another signature. That code takes the function's BoundCallable as its context.
tn_fn adapter_for(const Function& function, const Shape& call) {
    const Shape& own = function.callable.shape();
    if (!is_callable_as(own, call))
        fail(TN_WRONG_TYPE, "the function is {}, not {}: {}", own.brief(), call.brief(),
             why_not_convertible(own, call, Rules::Call));
    return immortal<Adapters>().get(call, 0, {});
}

void check_shape(const Function& function, const Shape& call) {
    if (&function.callable.shape() != &call)
        fail(TN_WRONG_TYPE, "the function is {}, not {}", function.callable.shape().name,
             call.name);
}

} // namespace

const Shape& function_shape(tn_object* function) {
    return checked_function(function).callable.shape();
}

OwnedValue share_function(tn_object* function, const Shape& call) {
    if (function) check_shape(checked_function(function), call);
    return OwnedValue::share(TN_KIND_FUNCTION, function);
}

void hold_home_or_fail(const Function& function, const tn_frame& frame) {
    if (!function.weak_home)
        fail(TN_WRONG_STATE, "the {} that made this function is gone",
             tn_object_type_name(function.home.object));
    OwnedValue home = strong_reference(*function.weak_home);
    if (!home.handle() || function.revoked)
        fail(TN_WRONG_STATE, "the object whose start hook made this function is gone");
    hold_until_end_of(frame, *home.detach().as.object);
}

std::optional<OwnedValue> try_call_function(tn_object& object, const tn_value* arguments) {
    const Function& function = Function::of(object);
    const OwnedValue held =
        function.weak_home ? strong_reference(*function.weak_home) : OwnedValue();
    if (function.weak_home && !held.handle()) return std::nullopt;
    std::optional<Entry> at_home;
    if (function.home.object) at_home.emplace(*function.home.object);
    if (function.revoked) return std::nullopt;
    const Entry entry(object);
    return call_in_frame(function.callable, function.context, arguments);
}

OwnedValue hold_home(const tn_object& function) noexcept {
    const Function& state = Function::of(function);
    return state.weak_home ? strong_reference(*state.weak_home)
                           : OwnedValue::adopt(tn_object_retain(state.home.object));
}

} // namespace tenon::core

using namespace tenon::core;

tn_frame* tn_function_enter(tn_object* function, tn_shape shape, tn_fn* call, void** context,
                            tn_error** error) noexcept {
    tn_frame* frame = nullptr;
    guard(error, [&] {
        Function& state = checked_function(function);
        const bool fits = state.callable.shape().id == shape && !state.callable.is_dynamic();
        require(call, "the call") =
            fits ? state.callable.typed() : adapter_for(state, Shape::from_id(shape));
        require(context, "the context") =
            fits ? state.context : static_cast<BoundCallable*>(&state);
        tn_frame* const entered = enter(*function->gate, function);
        try {
            if (TN_UNLIKELY(state.weak_home || state.revoked)) hold_home_or_fail(state, *entered);
        } catch (...) {
            tn_leave(entered);
            throw;
        }
        frame = entered;
    });
    if (frame) tn_detail_mark_stack(frame);
    return frame;
}

tn_status tn_function_shape(tn_object* function, tn_shape* shape, tn_error** error) noexcept {
    return guard(error, [&] { require(shape, "the shape") = function_shape(function).id; });
}
