#include "convert/arguments.hpp"

#include "base/failure.hpp"
#include "convert/convert.hpp"

namespace tenon::core {

bool conform(const Shape& call, const tn_value* arguments, std::size_t count) {
    if (count != call.arity || (count > 0 && !arguments)) return false;
    for (std::size_t i = 0; i < count; ++i)
        if (!conforms(arguments[i], call.part(i + 1))) return false;
    return true;
}

Arguments::Arguments(const Shape& call, const tn_value* given, std::size_t count,
                     tn_runtime* runtime) {
    if (count != call.arity)
        fail(TN_INVALID_ARGUMENT, "it is {} and takes {} argument{}, not {}", call.brief(),
             call.arity, call.arity == 1 ? "" : "s", count);
    if (count > 0) require(given, "the array of arguments");
    for (std::size_t i = 0; i < count; ++i) {
        values_[i] = given[i];
        if (conforms(given[i], call.part(i + 1))) continue;
        owners_[i] = explain([&] { return fmt::format("argument {}", i + 1); },
                             [&] { return convert(given[i], call.part(i + 1), runtime); });
        values_[i] = owners_[i].get();
    }
}

Arguments::Arguments(const Shape& from, const Shape& to, const tn_value* given) {
    for (std::size_t i = 0; i < to.arity; ++i) {
        values_[i] = given[i];
        if (&from.part(i + 1) == &to.part(i + 1) && !to.part(i + 1).needs_marks) continue;
        owners_[i] =
            explain([&] { return fmt::format("argument {}", i + 1); },
                    [&] {
                        return Converter(Rules::Call)
                            .to_value(Place::of_value(given[i], &from.part(i + 1)), to.part(i + 1));
                    });
        values_[i] = owners_[i].get();
    }
}

std::vector<OwnedValue> copy_arguments(const tn_value* arguments, std::size_t count) {
    if (count > limits::arguments)
        fail(TN_LIMIT, "a call takes {} arguments at most", limits::arguments);
    if (count > 0) require(arguments, "the array of arguments");
    std::vector<OwnedValue> copies;
    copies.reserve(count);
    for (const tn_value each : std::span(arguments, count))
        copies.push_back(OwnedValue::copy(each));
    return copies;
}

} // namespace tenon::core
