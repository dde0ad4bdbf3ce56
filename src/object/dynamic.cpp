#include "object/dynamic.hpp"

#include <array>

#include "base/limits.hpp"
#include "object/class.hpp"
#include "object/convert.hpp"

namespace tenon::core {
namespace {

const Definition& definition_of(const Entry& entry) noexcept {
    return Class::of(entry.frame().gate).definition();
}

// A borrowed result is copied while its code is still in place.
TN_INLINE OwnedValue run(const Entry& entry, const Callable& callable, const tn_value* arguments) {
    OwnedValue result(callable(entry.frame().object->state, arguments));
    entry.check();
    if (is_borrowed(result.get())) return OwnedValue::copy(result.get());
    return result;
}

OwnedValue convert_and_call(const Entry& entry, const Method& method,
                            std::span<const tn_value> arguments) {
    const Shape& shape = method.callable.shape();
    std::array<OwnedValue, limits::arguments> owners;
    std::array<tn_value, limits::arguments> converted{};
    const auto context = [&] {
        return fmt::format("cannot call {}.{}", definition_of(entry).name, method.name);
    };
    explain(context, [&] {
        const std::size_t needed = shape.parts.size() - 1;
        if (arguments.size() != needed)
            fail(TN_INVALID_ARGUMENT, "it is {} and takes {} argument{}, not {}", shape.name,
                 needed, needed == 1 ? "" : "s", arguments.size());
        for (std::size_t i = 0; i < needed; ++i) {
            converted[i] = arguments[i];
            if (conforms(arguments[i], shape.part(i + 1))) continue;
            owners[i] = explain([&] { return fmt::format("argument {}", i + 1); },
                                [&] { return convert(arguments[i], shape.part(i + 1)); });
            converted[i] = owners[i].get();
        }
    });
    return run(entry, method.callable, converted.data());
}

OwnedValue call(const Entry& entry, const Method& method, std::span<const tn_value> arguments) {
    const Shape& shape = method.callable.shape();
    bool exact = arguments.size() + 1 == shape.parts.size();
    for (std::size_t i = 0; exact && i < arguments.size(); ++i)
        exact = conforms(arguments[i], shape.part(i + 1));
    return exact ? run(entry, method.callable, arguments.data())
                 : convert_and_call(entry, method, arguments);
}

} // namespace

void set_property(const Entry& entry, const char* name, tn_value value) {
    const Definition& definition = definition_of(entry);
    const Property& property = definition.property(&require(name, "the property's name"));
    explain([&] { return fmt::format("cannot set {}.{}", definition.name, name); },
            [&] {
                if (!property.setter) fail(TN_INVALID_ARGUMENT, "it is read-only");
                OwnedValue converted;
                if (!conforms(value, *property.shape))
                    value = (converted = convert(value, *property.shape)).get();
                run(entry, property.setter, &value);
            });
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_call(tn_object* object, const char* method, const tn_value* arguments,
                         size_t count, tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] {
        if (count > 0) require(arguments, "the array of arguments");
        const Entry entry(Object::from(object));
        const Method& found = definition_of(entry).method(&require(method, "the method's name"));
        OwnedValue returned = call(entry, found, {arguments, count});
        if (result) *result = returned.detach();
    });
}

tn_status tn_object_get(tn_object* object, const char* property, tn_value* value,
                        tn_error** error) noexcept {
    return guard(error, [&] {
        require(value, "the value");
        const Entry entry(Object::from(object));
        const Definition& definition = definition_of(entry);
        const Property& found = definition.property(&require(property, "the property's name"));
        explain([&] { return fmt::format("cannot get {}.{}", definition.name, property); },
                [&] {
                    if (!found.getter) fail(TN_INVALID_ARGUMENT, "it is write-only");
                    *value = run(entry, found.getter, nullptr).detach();
                });
    });
}

tn_status tn_object_set(tn_object* object, const char* property, tn_value value,
                        tn_error** error) noexcept {
    return guard(error, [&] { set_property(Entry(Object::from(object)), property, value); });
}
