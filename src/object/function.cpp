#include "object/function.hpp"

#include <tenon/function.h>

#include "base/descriptor.hpp"
#include "object/class.hpp"
#include "object/entry.hpp"

namespace tenon::core {

// The state of a function object.
struct Closures::Function {
    const Owner* maker;
    const Shape* shape;
    tn_fn call;
    void* context;
    void (*destroy)(void*);
    Object* home = nullptr; // Retained.
    std::list<Function*>::iterator position{};
    std::atomic<bool> revoked = false;
};

namespace {

using Function = Closures::Function;

void destroy_function(void* state) {
    Function& function = *static_cast<Function*>(state);
    if (function.destroy) function.destroy(function.context);
    if (Object* const home = std::exchange(function.home, nullptr)) {
        Closures::of(*home)->remove(function);
        tn_object_release(home);
    }
}

bool is_function(const tn_object& object) noexcept {
    const Class& of = Class::of(object);
    return !of.type && &of == &of.owner().functions();
}

Function& state_of(tn_object* handle) {
    if (!is_function(require(handle, "the function")))
        fail(TN_WRONG_TYPE, "a {} is not a function", tn_object_type_name(handle));
    return *static_cast<Function*>(handle->state);
}

Object& make_function(Owner& owner, const tn_function_desc& desc) {
    const Shape& shape = Shape::from_id(desc.shape);
    if (shape.form != Shape::Form::Call || !desc.call)
        fail(TN_INVALID_ARGUMENT, "a function needs code and the shape of a call");
    Object* const home = desc.flags & TN_FUNCTION_DETACHED ? nullptr : running_object();
    const Entry entry(enter(owner.functions(), nullptr));
    Object& object = owner.functions().allocate();
    auto* const function =
        new (object.state) Function{&owner, &shape, desc.call, desc.context, desc.destroy};
    try {
        if (home) Closures::add(*home, *function);
    } catch (...) {
        owner.functions().destroy(object);
        throw;
    }
    object.set_phase(Object::Phase::Live);
    return object;
}

} // namespace

const std::shared_ptr<const Definition>& function_definition() {
    static const auto& definition = Definition::built_in<Function>("function", destroy_function);
    return definition;
}

const Shape& function_shape(tn_object* function) { return *state_of(function).shape; }

Object* running_object() noexcept {
    const tn_frame* const frame = innermost_frame();
    if (!frame || !frame->object) return nullptr;
    if (is_function(*frame->object)) return static_cast<Function*>(frame->object->state)->home;
    return Class::of(frame->gate).type ? static_cast<Object*>(frame->object) : nullptr;
}

void Closures::add(Object& home, Function& function) {
    if (!of(home)) {
        auto* const made = new Closures;
        Closures* none = nullptr;
        if (!__atomic_compare_exchange_n(&home.closures, &none, made, false, __ATOMIC_ACQ_REL,
                                         __ATOMIC_ACQUIRE))
            delete made;
    }
    Closures& closures = *of(home);
    const std::lock_guard lock(closures.mutex_);
    function.position = closures.functions_.insert(closures.functions_.end(), &function);
    function.home = static_cast<Object*>(tn_object_retain(&home));
}

void Closures::remove(Function& function) noexcept {
    const std::lock_guard lock(mutex_);
    if (!function.revoked) functions_.erase(function.position);
}

void Closures::revoke(const Owner* spared) noexcept {
    const std::lock_guard lock(mutex_);
    functions_.remove_if([&](Function* each) { return each->revoked = each->maker != spared; });
}

const Shape* Closures::survivor(const Owner* maker) const noexcept {
    const std::lock_guard lock(mutex_);
    for (const Function* each : functions_)
        if (!maker || each->maker == maker) return each->shape;
    return nullptr;
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_function_new(tn_module* module, const tn_function_desc* desc, tn_object** function,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(function, "the function");
        *function = &make_function(Owner::of(module), require_descriptor(desc, "the descriptor"));
    });
}

tn_frame* tn_function_enter(tn_object* function, tn_shape shape, tn_fn* call, void** context,
                            tn_error** error) noexcept {
    tn_frame* frame = nullptr;
    guard(error, [&] {
        const Function& state = state_of(function);
        if (state.shape->id != shape)
            fail(TN_WRONG_TYPE, "the function is {}, not {}", state.shape->name,
                 Shape::from_id(shape).name);
        require(call, "the call") = state.call;
        require(context, "the context") = state.context;
        tn_frame* const entered = enter(*function->gate, function);
        if (TN_UNLIKELY(state.revoked)) {
            const Entry leave(entered);
            fail(TN_WRONG_STATE, "the {} that made this function is gone",
                 tn_object_type_name(state.home));
        }
        frame = entered;
    });
    return frame;
}
