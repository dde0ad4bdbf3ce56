#include "convert/format.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "convert/boxed.hpp"
#include "function/function.hpp"
#include "value/value.hpp"

namespace tenon::core {
namespace {

class Writer {
public:
    void value(tn_value value, std::size_t depth) {
        switch (tn_value_kind(value)) {
        case TN_KIND_NONE: print("none"); break;
        case TN_KIND_BOOL: print("{}", value.as.u != 0); break;
        case TN_KIND_INT: print("{}", value.as.i); break;
        case TN_KIND_UINT: print("{}", value.as.u); break;
        case TN_KIND_FLOAT: print("{}", value.as.f); break;
        case TN_KIND_STRING: print("{:?}", text_of(value)); break;
        case TN_KIND_ARRAY:
        case TN_KIND_LIST: sequence(value, depth + 1); break;
        case TN_KIND_STRUCT: plain(shape_of(value), value.as.data); break;
        case TN_KIND_OBJECT: print("<{}>", tn_object_type_name(value.as.object)); break;
        case TN_KIND_FUNCTION: print("<fn {}>", function_shape(value.as.object).name); break;
        case TN_KIND_BOXED: print("<box {}>", boxed_name(value.as.object)); break;
        default: fail(TN_INVALID_ARGUMENT, "{} is not a kind of value", value.tag & 0xff);
        }
    }

    std::string take() { return std::move(text_); }

private:
    template <class... Args> void print(fmt::format_string<Args...> format, Args&&... args) {
        fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    }

    void sequence(tn_value items, std::size_t depth) {
        if (tn_value_kind(items) == TN_KIND_LIST && depth > limits::nesting)
            fail(TN_LIMIT, "lists nest {} deep at most", limits::nesting);
        print("[");
        for (std::size_t i = 0; i < tn_value_size(items); ++i) {
            if (i > 0) print(", ");
            value(element_of(items, i), depth);
        }
        print("]");
    }

    void plain(const Shape& shape, const void* data) {
        if (shape.form != Shape::Form::Struct) {
            const tn_value scalar = load_plain(shape, data);
            const auto label = std::ranges::find(shape.labels, scalar.as.u, &Shape::Label::value);
            if (label == shape.labels.end())
                value(scalar, 0);
            else
                print("{}", label->name);
            return;
        }
        print("{}{{", shape.subject);
        for (std::size_t i = 0; i < shape.parts.size(); ++i) {
            print("{}{}: ", i > 0 ? ", " : "", shape.labels[i].name);
            plain(shape.part(i), static_cast<const char*>(data) + shape.labels[i].value);
        }
        print("}}");
    }

    std::string text_;
};

} // namespace

std::string format(tn_value value) {
    if (tn_value_kind(value) == TN_KIND_STRING) return std::string(text_of(value));
    Writer writer;
    writer.value(value, 0);
    return writer.take();
}

std::string describe(tn_value value) {
    constexpr std::size_t longest_quoted = 60;
    switch (tn_value_kind(value)) {
    case TN_KIND_STRING:
        if (tn_value_size(value) > longest_quoted) return "a long string";
        return fmt::format("the string {:?}", text_of(value));
    case TN_KIND_ARRAY: return fmt::format("list<{}>", number_info[tn_value_number(value)].name);
    case TN_KIND_LIST: return "a list";
    case TN_KIND_STRUCT: return shape_of(value).name;
    default: return format(value);
    }
}

} // namespace tenon::core

tn_status tn_value_to_string(tn_value value, tn_value* text, tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(text, "the text");
        *text = OwnedValue::string(format(value)).detach();
    });
}
