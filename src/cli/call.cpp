#include "cli/call.hpp"

#include <deque>

#include "cli/common/members.hpp"
#include "cli/common/output.hpp"
#include "cli/common/session.hpp"

namespace tenon::cli {
namespace {

constexpr std::uint32_t max_buffer_elements = 1U << 24;

// Parses the arguments of a C function from text, and owns the memory that they point to.
class ForeignArguments {
public:
    void add(const std::string& text, Shape shape) {
        if (shape.kind() == TN_SHAPE_OPTIONAL && text != "none") return add(text, shape.part());
        if (shape.kind() == TN_SHAPE_BUFFER) return add_buffer(text, shape);
        const bool is_bytes = shape == Shape::of<std::vector<std::uint8_t>>() ||
                              shape == Shape::of<std::vector<std::int8_t>>();
        if (is_bytes && !text.starts_with('[')) return keep(text);
        if (shape == Shape::parse(TN_I128_SIGNATURE) && !text.starts_with('{'))
            shape = text.starts_with('-') ? Shape::of<std::int64_t>() : Shape::of<std::uint64_t>();
        keep(parse_value(text, shape));
    }

    void show_buffers() const {
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (!(values[i].tag & TN_VALUE_WRITABLE)) continue;
            tn_value shown = values[i];
            if (tn_value_number(shown) == TN_U8) {
                const auto* const bytes = static_cast<const char*>(shown.as.data);
                const std::string_view all(bytes, tn_value_size(shown));
                shown = tn_value_string(bytes, all.find_last_not_of('\0') + 1);
            }
            tn_value text{};
            tn_value_to_string(shown, &text, nullptr);
            note(fmt::format("argument {}: {}", i + 1, Value::adopt(text).to_string()));
        }
    }

    std::vector<tn_value> values;

private:
    void keep(Value value) { values.push_back(kept_.emplace_back(std::move(value)).handle()); }

    // Adds a zeroed buffer for the function to write to. `text` gives the number of elements.
    void add_buffer(const std::string& text, Shape shape) {
        const auto count = Value::parse<std::uint32_t>(text);
        if (count > max_buffer_elements)
            fail(TN_LIMIT, "a buffer has {} elements at most", max_buffer_elements);
        values.push_back(tn_value_buffer(tn_shape_number(shape.part().handle()),
                                         buffers_.emplace_back(count).data(), count));
    }

    std::deque<Value> kept_;
    std::deque<std::vector<std::uint64_t>> buffers_;
};

} // namespace

int call(const std::string& plugin, const std::string& type, const std::string& method,
         const Words& arguments, const Words& settings) {
    Session session;
    {
        const Type found = session.load_with_neighbours(plugin).type(type);
        const Ref<> object = session.create(found, session.runtime.root(), "object", settings);
        session.call(object, method, arguments);
    }
    return session.finish();
}

int ffi(const std::string& library, const std::string& signature, const Words& arguments) {
    const Foreign function(Library(library), signature);
    std::size_t count = 0;
    while (tn_foreign_argument(function.handle(), count)) ++count;
    require_count(signature, count, arguments);

    ForeignArguments given;
    for (std::size_t i = 0; i < count; ++i)
        explain([&] { return fmt::format("argument {}", i + 1); },
                [&] { given.add(arguments[i], Shape(tn_foreign_argument(function.handle(), i))); });
    tn_value result{};
    checked(tn_foreign_call, function.handle(), given.values.data(), count, &result);
    if (const Value value = Value::adopt(result); value.kind() != TN_KIND_NONE) print_value(value);
    given.show_buffers();
    return 0;
}

} // namespace tenon::cli
