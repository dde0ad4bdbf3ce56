// Calling methods by name.
#include "object/instances/dynamic.hpp"

#include "object/instances/state.hpp"
#include "object/values/arguments.hpp"

namespace tenon::core {

// The frame may have been popped already, if the result is not borrowed.
tn_status leave_with_care(tn_frame* frame, tn_value returned, tn_value* result,
                          tn_error** error) noexcept {
    tn_error* const raised = tn_leave_with(frame, &returned);
    if (raised) return guard(error, [&] { throw Failure(raised); });
    hand_over(OwnedValue(returned), result);
    return TN_OK;
}

namespace {

// The method is `text`, or if that is null `name`.
__attribute__((noinline)) tn_status call_in_full(tn_object* object, tn_quark name,
                                                 const tn_value* arguments, std::size_t count,
                                                 tn_value* result, tn_error** error,
                                                 const char* text) noexcept {
    return guard(error, [&] {
        if (name == 0) require(text, "the method's name");
        const Entry entry(Object::from(object));
        const Class& of = Class::of(*object);
        const Members& members = of.layout().members;
        const Members::BoundMethod* const known = members.method(name);
        const Members::BoundMethod method =
            known && !known->ambiguous ? *known
                                       : members.require_method(text ? text : text_of(name));
        const auto call = [&](const tn_value* given) {
            hand_over(
                run(method.callable, static_cast<char*>(object->state) + method.offset, given),
                result);
        };
        if (conform(method.callable.shape(), arguments, count)) return call(arguments);
        call(explain(
                 [&] { return fmt::format("cannot call {}.{}", of.name, method.name()); },
                 [&] { return Arguments(method.callable.shape(), arguments, count, of.runtime); })
                 .data());
    });
}

TN_INLINE tn_status call_method(tn_object* object, tn_quark name, const tn_value* arguments,
                                std::size_t count, tn_value* result, tn_error** error,
                                const char* text) noexcept {
    if (tn_frame* const frame = try_enter(object); TN_LIKELY(frame)) {
        if (const Shortcut* const found =
                Class::of(*object).shortcuts.methods.find(name, arguments, count);
            TN_LIKELY(found))
            return call_and_leave(frame, *found, object->state, arguments, result, error,
                                  std::identity());
        tn_leave(frame);
    }
    return call_in_full(object, name, arguments, count, result, error, text);
}

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_call(tn_object* object, const char* method, const tn_value* arguments,
                         size_t count, tn_value* result, tn_error** error) noexcept {
    return call_method(object, method ? find_quark(method) : 0, arguments, count, result, error,
                       method);
}

tn_status tn_object_invoke(tn_object* object, tn_quark method, const tn_value* arguments,
                           size_t count, tn_value* result, tn_error** error) noexcept {
    return call_method(object, method, arguments, count, result, error, nullptr);
}
