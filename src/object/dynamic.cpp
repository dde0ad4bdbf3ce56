// Calling methods by name.
#include "object/arguments.hpp"
#include "object/class.hpp"
#include "object/state.hpp"

namespace tenon::core {
namespace {

__attribute__((noinline)) OwnedValue convert_and_call(const Entry& entry, std::string_view name,
                                                      const tn_value* arguments,
                                                      std::size_t count) {
    const Class& of = Class::of(entry.frame().gate);
    const Members::BoundMethod method = of.layout().members.require_method(name);
    const Arguments converted =
        explain([&] { return fmt::format("cannot call {}.{}", of.name, method.name()); },
                [&] { return Arguments(method.callable.shape(), arguments, count, of.runtime); });
    return run(entry, method.callable,
               static_cast<char*>(entry.frame().object->state) + method.offset, converted.data());
}

// `text` gives the method's name, which only the slow path needs.
template <class Text>
TN_INLINE void call_method(tn_object* object, tn_quark name, Text text, const tn_value* arguments,
                           std::size_t count, tn_value* result) {
    const Entry entry(Object::from(object));
    const Members::BoundMethod* const method = Class::of(*object).layout().members.method(name);
    if (TN_LIKELY(method && !method->ambiguous &&
                  pass_sieves(method->callable.shape(), arguments, count)))
        hand_over(run(entry, method->callable, static_cast<char*>(object->state) + method->offset,
                      arguments),
                  result);
    else
        hand_over(convert_and_call(entry, text(), arguments, count), result);
}

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_call(tn_object* object, const char* method, const tn_value* arguments,
                         size_t count, tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] {
        const tn_quark name = find_quark(&require(method, "the method's name"));
        call_method(object, name, [&] { return method; }, arguments, count, result);
    });
}

tn_status tn_object_invoke(tn_object* object, tn_quark method, const tn_value* arguments,
                           size_t count, tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] {
        call_method(
            object, method, [&] { return std::string_view(text_of(method)); }, arguments, count,
            result);
    });
}
