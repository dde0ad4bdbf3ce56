#include "cli/app/values.hpp"

#include <chrono>
#include <cstdlib>

#include <fmt/format.h>

#include "cli/common/members.hpp"
#include "cli/common/output.hpp"
#include "cli/common/shapes.hpp"

namespace tenon::cli {
namespace {

// Returns a copy of a value that borrows its contents.
Value owned(tn_value borrowed) {
    tn_value copy{};
    checked(tn_value_copy, borrowed, &copy);
    return Value::adopt(copy);
}

Value converted(const Value& value, Shape shape) {
    tn_value result{};
    checked(tn_value_convert, value.handle(), shape.handle(), &result);
    const Value borrowing = Value::adopt(result);
    return owned(borrowing.handle());
}

// Makes a map from keys that are each followed by their value.
Value map_of(const std::vector<Value>& entries) {
    std::vector<tn_value> lent;
    lent.reserve(entries.size());
    for (const Value& each : entries) lent.push_back(each.handle());
    return owned(tn_value_map(lent.data(), lent.size() / 2));
}

// Returns the shape of a field or an alternative, or a null shape if none has this name.
Shape part_named(Shape shape, std::string_view name) {
    for (std::size_t i = 0; shape.part(i); ++i)
        if (shape.label(i) == name) return shape.part(i);
    return {};
}

bool is_sequence(Shape shape) {
    return shape.kind() == TN_SHAPE_LIST || shape.kind() == TN_SHAPE_ARRAY ||
           shape.kind() == TN_SHAPE_SET;
}

// Returns the file's name if the node is `{ path = "..." }`, and otherwise null.
const toml::value<std::string>* path_in(const toml::node& node) {
    const toml::table* const table = node.as_table();
    return table && table->size() == 1 ? table->get_as<std::string>("path") : nullptr;
}

Value time_of(const toml::node& node, Shape shape) {
    if (shape.kind() == TN_SHAPE_STRING)
        fail(TN_WRONG_TYPE, "expected str but got a date or a time; put it in quotes");
    const toml::date_time given = node.value_or(toml::date_time());
    if (!given.offset)
        fail(TN_WRONG_TYPE,
             "a time needs a date, a time of day and an offset, as in 2026-03-01T12:00:00Z");
    const int offset = given.offset->minutes;
    const std::string text =
        fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", given.date.year, given.date.month,
                    given.date.day, given.time.hour, given.time.minute, given.time.second);
    const std::string zone = fmt::format("{}{:02}:{:02}", offset < 0 ? '-' : '+',
                                         std::abs(offset) / 60, std::abs(offset) % 60);
    // Nanoseconds reach only to the year 2262, so use them only for a time that needs them.
    if (given.time.nanosecond == 0)
        return parse_value(text + zone, Shape::of<std::chrono::sys_seconds>());
    return parse_value(fmt::format("{}.{:09}{}", text, given.time.nanosecond, zone),
                       Shape::of<std::chrono::sys_time<std::chrono::nanoseconds>>());
}

// Converts a TOML value from the inside out, so that an error belongs to the smallest wrong part.
class TomlReader {
public:
    explicit TomlReader(const AppFile& app) : app_(app) {}

    Value read(const toml::node& node, Shape shape) {
        const std::size_t outer_line = std::exchange(line, node.source().begin.line);
        Value value = converted(unconverted(node, shape), shape);
        line = outer_line;
        return value;
    }

    // After an error, this is the line of the part that was being read.
    std::size_t line = 0;

private:
    Value unconverted(const toml::node& node, Shape shape) {
        if (shape.kind() == TN_SHAPE_OPTIONAL) return unconverted(node, shape.part());
        if (node.is_boolean()) return node.ref<bool>();
        if (node.is_integer()) return node.ref<std::int64_t>();
        if (node.is_floating_point()) return node.ref<double>();
        if (node.is_string()) return node.ref<std::string>();
        if (node.is_value()) return time_of(node, shape);
        if (shape.kind() == TN_SHAPE_VARIANT) return variant(node, shape);
        if (const toml::array* const array = node.as_array())
            return shape.kind() == TN_SHAPE_MAP ? pairs(*array, shape) : elements(*array, shape);
        if (has_fields(shape)) return fields(*node.as_table(), shape);
        if (shape.kind() == TN_SHAPE_MAP)
            return entries(*node.as_table(), shape.part(0), shape.part(1));
        if (const auto* const path = path_in(node)) return app_.locate(path->get());
        if (shape != any_) fail(TN_WRONG_TYPE, "expected {} but got a table", brief(shape));
        return entries(*node.as_table(), Shape::of<std::string>(), any_);
    }

    template <class Name>
    Value part(const char* noun, const Name& name, const toml::node& node, Shape shape) {
        return explain([&] { return fmt::format("{} {}", noun, name); },
                       [&] { return read(node, shape); });
    }

    Value elements(const toml::array& array, Shape shape) {
        std::vector<Value> items;
        items.reserve(array.size());
        for (std::size_t i = 0; i < array.size(); ++i) {
            const Shape wanted = is_sequence(shape)               ? shape.part()
                                 : shape.kind() == TN_SHAPE_TUPLE ? shape.part(i)
                                                                  : Shape();
            items.push_back(part("element", i, array[i], wanted ? wanted : any_));
        }
        return items;
    }

    // Reads a map that is written as an array of [key, value].
    Value pairs(const toml::array& array, Shape shape) {
        std::vector<Value> items;
        for (std::size_t i = 0; i < array.size(); ++i) {
            const toml::array* const pair = array[i].as_array();
            if (!pair || pair->size() != 2) {
                line = array[i].source().begin.line;
                fail(TN_WRONG_TYPE, "element {}: expected [key, value]", i);
            }
            items.push_back(part("the key of element", i, (*pair)[0], shape.part(0)));
            items.push_back(part("key", items.back().to_text(), (*pair)[1], shape.part(1)));
        }
        return map_of(items);
    }

    // Reads a map that is written as a table. TOML's keys are strings, so each is parsed as text.
    Value entries(const toml::table& table, Shape key_shape, Shape value_shape) {
        const std::size_t table_line = line;
        std::vector<Value> items;
        for (const auto& entry : table) {
            const std::string key(entry.first.str());
            line = entry.first.source().begin.line;
            items.push_back(explain([&] { return "key " + key; },
                                    [&] {
                                        if (key_shape.kind() == TN_SHAPE_STRING) return Value(key);
                                        if (key.find('\0') != std::string::npos)
                                            fail(TN_WRONG_TYPE, "it holds a NUL");
                                        return parse_value(key, key_shape);
                                    }));
            items.push_back(part("key", key, entry.second, value_shape));
        }
        line = table_line;
        return map_of(items);
    }

    Value fields(const toml::table& table, Shape shape) {
        std::vector<Value> items;
        for (const auto& [key, node] : table) {
            const Shape field = part_named(shape, key.str());
            if (!field) {
                Words names;
                for (std::size_t i = 0; shape.part(i); ++i) names.emplace_back(shape.label(i));
                line = key.source().begin.line;
                fail(TN_NOT_FOUND, "{} has no field {}{}", shape.name(), key.str(),
                     suggest_names(key.str(), names));
            }
            items.emplace_back(std::string(key.str()));
            items.push_back(part("field", key.str(), node, field));
        }
        return map_of(items);
    }

    // Reads a table whose only key names an alternative, or else a table or an array that only one
    // alternative can take.
    Value variant(const toml::node& node, Shape shape) {
        const auto choose = [&](std::string_view name, const toml::node& content) {
            return map_of(
                {std::string(name), part("alternative", name, content, part_named(shape, name))});
        };
        if (const toml::table* const table = node.as_table(); table && table->size() == 1)
            for (const auto& [key, content] : *table)
                if (part_named(shape, key.str())) return choose(key.str(), content);
        const auto takes_node = [&](Shape each) {
            if (node.is_array()) return is_sequence(each) || each.kind() == TN_SHAPE_TUPLE;
            return has_fields(each) || each.kind() == TN_SHAPE_MAP;
        };
        std::vector<std::string_view> candidates;
        for (std::size_t i = 0; shape.part(i); ++i) {
            if (shape.part(i).kind() == TN_SHAPE_STRING && path_in(node))
                return choose(shape.label(i), node);
            if (takes_node(shape.part(i))) candidates.push_back(shape.label(i));
        }
        return candidates.size() == 1 ? choose(candidates[0], node) : unconverted(node, any_);
    }

    const AppFile& app_;
    const Shape any_ = Shape::of<Value>();
};

template <class Read> Value checked_for(const MemberInfo& property, Read read) {
    const auto context = [&] { return "cannot set " + property.name; };
    return explain(context, [&] {
        if (!property.writable) fail(TN_INVALID_ARGUMENT, "it is read-only");
        const Shape shape = Shape::parse(property.signature);
        Value value = read(shape);
        checked(tn_value_check_range, value.handle(), shape.handle(), property.minimum.handle(),
                property.maximum.handle());
        return value;
    });
}

} // namespace

Value value_for(const MemberInfo& property, const toml::node& node, const AppFile& app) {
    TomlReader reader(app);
    reader.line = node.source().begin.line;
    try {
        return checked_for(property, [&](Shape shape) { return reader.read(node, shape); });
    } catch (const std::exception& error) {
        throw ErrorAtLine(reader.line, error.what());
    }
}

Value value_for(const MemberInfo& property, const std::string& text) {
    return checked_for(property, [&](Shape shape) { return parse_value(text, shape); });
}

} // namespace tenon::cli
