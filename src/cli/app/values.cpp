#include "cli/app/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/common/members.hpp"
#include "cli/common/output.hpp"

namespace tenon::cli {
namespace {

Value converted(const Value& value, tn_shape shape) {
    tn_value result{};
    checked(tn_value_convert, value.handle(), shape, &result);
    return Value::adopt(result);
}

// Formats a TOML table as the text of a struct, such as "{x: 1, y: 2}". Parsing text is the only
// way to make a struct whose type is known only at run time.
std::string as_fields(const toml::node& node) {
    if (const toml::table* const table = node.as_table()) {
        Words fields;
        for (const auto& [name, field] : *table) {
            if (name.str().find_first_of("{},: ") != std::string_view::npos)
                fail(TN_NOT_FOUND, "there is no field {}", name.str());
            fields.push_back(fmt::format("{}: {}", name.str(), as_fields(field)));
        }
        return fmt::format("{{{}}}", fmt::join(fields, ", "));
    }
    if (node.is_boolean()) return fmt::to_string(node.ref<bool>());
    if (node.is_integer()) return fmt::to_string(node.ref<std::int64_t>());
    if (node.is_floating_point()) return fmt::to_string(node.ref<double>());
    std::string name = node.value_or("");
    if (name.find_first_of("0123456789+-.") == 0 || name.empty() ||
        name.find_first_of("{},:") != std::string::npos)
        fail(TN_WRONG_TYPE, "a field is a bool, a number, an enumerator or a table");
    return name;
}

Value value_of(const toml::node& node, tn_shape shape, const AppFile& app) {
    const std::string_view type = tn_shape_text(shape);
    if (type.starts_with("opt<")) return value_of(node, tn_shape_part(shape, 0), app);
    if (node.is_boolean()) return node.ref<bool>();
    if (node.is_integer()) return node.ref<std::int64_t>();
    if (node.is_floating_point()) return node.ref<double>();
    if (node.is_string()) return node.ref<std::string>();
    if (const toml::array* const array = node.as_array()) {
        const tn_shape part = type.starts_with("list<") ? tn_shape_part(shape, 0) : shape;
        std::vector<Value> items;
        items.reserve(array->size());
        for (const toml::node& each : *array) items.push_back(value_of(each, part, app));
        return items;
    }
    const toml::table* const table = node.as_table();
    if (!table) fail(TN_WRONG_TYPE, "no property takes a date or a time; put it in quotes");
    if (type.starts_with("struct<")) return parse_value(as_fields(node), shape);
    if (const auto* const path = table->get_as<std::string>("path"); path && table->size() == 1)
        return app.locate(path->get());
    fail(TN_WRONG_TYPE, "expected {} but got a table", type);
}

template <class Read> Value checked_for(const MemberInfo& property, Read read) {
    const auto context = [&] { return "cannot set " + property.name; };
    return explain(context, [&] {
        if (!property.writable) fail(TN_INVALID_ARGUMENT, "it is read-only");
        const tn_shape shape = shape_of(property.signature);
        Value value = converted(read(shape), shape);
        checked(tn_value_check_range, value.handle(), shape, property.minimum.handle(),
                property.maximum.handle());
        return value;
    });
}

} // namespace

Value value_for(const MemberInfo& property, const toml::node& node, const AppFile& app) {
    return checked_for(property, [&](tn_shape shape) { return value_of(node, shape, app); });
}

Value value_for(const MemberInfo& property, const std::string& text) {
    return checked_for(property, [&](tn_shape shape) { return parse_value(text, shape); });
}

} // namespace tenon::cli
