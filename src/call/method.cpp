#include "call/method.hpp"

#include "convert/arguments.hpp"
#include "function/proxy.hpp"
#include "type/class.hpp"
#include "value/converter.hpp"

namespace tenon::core {
namespace {

// Calls a method by name on the slow path, converting the arguments if necessary. `spell` returns
// the method's name as text. It is used only if the quark `name` does not identify exactly one
// method, as for a name that is qualified, ambiguous or wrong.
template <class Spell>
void call_in_full(tn_object* object, tn_quark name, Spell spell, const tn_value* arguments,
                  std::size_t count, tn_value* result) {
    const Entry entry(Object::from(object));
    const Arena& of = Arena::of(*object);
    const Layout& layout = layout_or_empty(entry);
    const Members::BoundMethod* const known = layout.members.method(name);
    // Another process's type may have changed since it was described, unless it is of an isolated
    // plugin. So the other process looks the method up.
    if (layout.definition().is_proxy && layout.owner().is_host()) {
        if (count > 0) require(arguments, "the array of arguments");
        return hand_over(ask(*object, Operation::Call, spell(), {arguments, count}), result);
    }
    const Members::BoundMethod method =
        known && !known->ambiguous ? *known : layout.require_method(spell());
    const CodeNote note(entry.frame(), reinterpret_cast<const void*>(method.callable.typed()));
    const auto call = [&](const tn_value* given) {
        void* const state = static_cast<char*>(object->state) + method.offset;
        hand_over(Converter::marked(call_in_frame(method.callable, state, given),
                                    method.callable.shape().part()),
                  result);
    };
    if (conform(method.callable.shape(), arguments, count)) return call(arguments);
    call(explain([&] { return fmt::format("cannot call {}.{}", of.name, method.name()); },
                 [&] { return Arguments(method.callable.shape(), arguments, count, of.runtime); })
             .data());
}

} // namespace

OwnedValue call_method(tn_object& target, tn_quark method, const tn_value* arguments,
                       std::size_t count) {
    tn_value returned = tn_value_none();
    tn_error* error = nullptr;
    if (tn_object_call_quark(&target, method, arguments, count, &returned, &error) != TN_OK)
        throw Failure(error);
    return OwnedValue(returned);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_shortcut_leave_slow(tn_frame* frame, tn_value returned, tn_value* result,
                                 tn_error** error) noexcept {
    if (tn_error* const raised = tn_leave_with(frame, &returned))
        return guard(error, [&] { throw Failure(raised); });
    hand_over(OwnedValue(returned), result);
    return TN_OK;
}

tn_status tn_object_call_quark_slow(tn_object* object, tn_quark method, const tn_value* arguments,
                                    size_t count, tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] {
        call_in_full(
            object, method, [&] { return std::string_view(text_of(method)); }, arguments, count,
            result);
    });
}

tn_status tn_object_call(tn_object* object, const char* method, const tn_value* arguments,
                         size_t count, tn_value* result, tn_error** error) noexcept {
    if (const tn_quark name = method ? find_quark(method) : 0; TN_LIKELY(name != 0))
        return tn_object_call_quark(object, name, arguments, count, result, error);
    return guard(error, [&] {
        call_in_full(
            object, 0, [&] { return &require(method, "the method's name"); }, arguments, count,
            result);
    });
}

tn_status tn_function_call(tn_object* function, const tn_value* arguments, size_t count,
                           tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] {
        const Shape& shape = function_shape(function);
        const Arguments converted = explain(
            [] { return "cannot call the function"; },
            [&] { return Arguments(shape, arguments, count, Arena::of(*function).runtime); });
        hand_over(Converter::marked(call_function(*function, converted.data()), shape.part()),
                  result);
    });
}
