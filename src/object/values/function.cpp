#include "object/values/function.hpp"

#include <optional>

#include <tenon/function.h>

#include "base/descriptor.hpp"
#include "object/code/work.hpp"
#include "object/instances/extras.hpp"
#include "object/types/class.hpp"
#include "object/values/arguments.hpp"

namespace tenon::core {
namespace {

void destroy_function(void* state) {
    Function& function = *static_cast<Function*>(state);
    const auto weak = SharedPtr<tn_weak>::adopt(function.weak);
    Object* const home = function.home.object;
    auto* const extras = weak   ? static_cast<Extras*>(weak.get())
                         : home ? home->find_extras()
                                : nullptr;
    const OwnedValue held = weak ? weak->lock() : OwnedValue::adopt(home);
    if (!held.handle() && extras) extras->closures.remove(function);
    if (!held.handle()) function.home = {};
    if (function.destroy) function.destroy(function.context);
    if (held.handle()) extras->closures.remove(function);
    function.home = {};
}

bool is_function(const tn_object& object) noexcept {
    const Class& of = Class::of(object);
    return !of.type && &of == &of.owner().functions();
}

Function& function_of(tn_object* handle) {
    if (!is_function(require(handle, "the function")))
        fail(TN_WRONG_TYPE, "a {} is not a function", tn_object_type_name(handle));
    return *static_cast<Function*>(handle->state);
}

void check_shape(const Function& function, const Shape& call) {
    if (&function.callable.shape() != &call)
        fail(TN_WRONG_TYPE, "the function is {}, not {}", function.callable.shape().name,
             call.name);
}

Object& make_function(Owner& owner, const tn_function_desc& desc) {
    const Shape& shape = Shape::from_id(desc.shape);
    if (shape.form != Shape::Form::Call || !desc.call)
        fail(TN_INVALID_ARGUMENT, "a function needs code and the shape of a call");
    const Home home = desc.flags & TN_FUNCTION_DETACHED ? Home() : running_home();
    const bool is_starting = home.object && this_thread->starting == innermost_frame();
    const Entry entry(enter(owner.functions(), nullptr));
    Object& object = owner.functions().allocate_by_recipe();
    auto* const function = new (object.state)
        Function{{shape, desc.call, desc.invoke}, desc.context, desc.destroy, home};
    try {
        if (home.object) Extras::of(*home.object).closures.add(*function);
    } catch (...) {
        owner.functions().destroy(entry, object);
        throw;
    }
    if (is_starting)
        function->weak = tn_weak_retain(home.object->find_extras());
    else
        tn_object_retain(home.object);
    object.set_phase(Object::Phase::Live);
    return object;
}

} // namespace

Layout& function_layout() {
    static Layout& layout =
        Layout::built_in("function", {sizeof(Function), alignof(Function)}, destroy_function);
    return layout;
}

const Shape& function_shape(tn_object* function) { return function_of(function).callable.shape(); }

OwnedValue share_function(tn_object* function, const Shape& call) {
    if (function) check_shape(function_of(function), call);
    return OwnedValue::share(TN_KIND_FUNCTION, function);
}

void secure_home(const Function& function, const tn_frame& frame) {
    if (function.revoked && !function.weak)
        fail(TN_WRONG_STATE, "the {} that made this function is gone",
             tn_object_type_name(function.home.object));
    OwnedValue home = function.weak->lock();
    if (!home.handle() || function.revoked)
        fail(TN_WRONG_STATE, "the object whose start hook made this function is gone");
    hand_home_to(frame, *home.detach().as.object);
}

std::optional<OwnedValue> try_call_function(tn_object& object, const tn_value* arguments) {
    const Function& function = *static_cast<const Function*>(object.state);
    const OwnedValue held = function.weak ? function.weak->lock() : OwnedValue();
    if (function.weak && !held.handle()) return std::nullopt;
    std::optional<Entry> at_home;
    if (function.home.object) at_home.emplace(*function.home.object);
    if (function.revoked) return std::nullopt;
    const Entry entry(object);
    return run(function.callable, function.context, arguments);
}

OwnedValue hold_home(const tn_object& function) noexcept {
    const Function& state = *static_cast<const Function*>(function.state);
    return state.weak ? state.weak->lock() : OwnedValue::adopt(tn_object_retain(state.home.object));
}

Home home_of(const tn_object* function) noexcept {
    return function ? static_cast<const Function*>(function->state)->home : Home();
}

Home running_home() noexcept {
    const tn_frame* const frame = innermost_frame();
    if (!frame) return {};
    if (const Spare* const spare = this_thread->spare; spare && spare->frame == frame)
        return spare->home;
    if (const Errand* const errand = this_thread->errand; errand && &errand->entry.frame() == frame)
        return errand->home;
    tn_object* const object = frame->object;
    if (!object) return {};
    if (Class::of(frame->gate).type) return {static_cast<Object*>(object), object->state};
    return is_function(*object) ? home_of(object) : Home();
}

void Closures::add(Function& function) {
    const std::lock_guard lock(mutex_);
    has_had_any_ = true;
    function.position = functions_.insert(functions_.end(), &function);
}

void Closures::remove(Function& function) noexcept {
    const std::lock_guard lock(mutex_);
    if (!function.revoked) functions_.erase(function.position);
}

void Closures::revoke(const void* state) noexcept {
    const std::lock_guard lock(mutex_);
    functions_.remove_if([&](Function* each) { return each->revoked = each->home.state == state; });
}

std::string Closures::survivor(const void* state) const {
    const std::lock_guard lock(mutex_);
    for (const Function* each : functions_) {
        if (each->home.state != state) continue;
        const Object& object = Object::around(each);
        if (const std::optional<Holder> holder = Class::of(object).owner().holder_of(object))
            return holder->kind == TN_HOLDER_THREAD ? holder->what : "a handler of " + holder->what;
        return each->signal != 0 ? "a handler of the signal " + text_of(each->signal)
                                 : "a function " + each->callable.shape().name;
    }
    return {};
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_function_new(tn_module* module, const tn_function_desc* desc, tn_object** function,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(function, "the function");
        require_descriptor(desc, "the descriptor");
        *function = &make_function(Owner::of(module, desc->call), *desc);
    });
}

tn_frame* tn_function_enter(tn_object* function, tn_shape shape, tn_fn* call, void** context,
                            tn_error** error) noexcept {
    tn_frame* frame = nullptr;
    guard(error, [&] {
        const Function& state = function_of(function);
        if (state.callable.shape().id != shape) check_shape(state, Shape::from_id(shape));
        require(call, "the call") = state.callable.typed();
        require(context, "the context") = state.context;
        tn_frame* const entered = enter(*function->gate, function);
        try {
            if (TN_UNLIKELY(state.weak || state.revoked)) secure_home(state, *entered);
        } catch (...) {
            tn_leave(entered);
            throw;
        }
        frame = entered;
    });
    return frame;
}

tn_status tn_function_call(tn_object* function, const tn_value* arguments, size_t count,
                           tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] {
        const Shape& shape = function_shape(function);
        const Arguments converted = explain(
            [] { return "cannot call the function"; },
            [&] { return Arguments(shape, arguments, count, Class::of(*function).runtime); });
        hand_over(call_function(*function, converted.data()), result);
    });
}
