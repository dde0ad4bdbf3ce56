#include "value/format.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "lifetime/built_in.hpp"
#include "value/time_text.hpp"

namespace tenon::core {
namespace {

class ValueWriter {
public:
    // Enumerators inside structs, maps and variants are named even if `names_enumerators` is false.
    explicit ValueWriter(bool names_enumerators) noexcept : names_enumerators_(names_enumerators) {}

    // `declared` is the type of the field or the element that holds the value, or null.
    void value(tn_value value, const Shape* declared, std::size_t depth) {
        if (declared && declared->form == Shape::Form::Optional) declared = &declared->part();
        value = with_mark(value, declared);
        if (has_items(value)) check_nesting(++depth);
        const bool named_before = names_enumerators_;
        names_enumerators_ |= tn_value_kind(value) >= TN_KIND_STRUCT;
        switch (tn_value_kind(value)) {
        case TN_KIND_NONE: print("none"); break;
        case TN_KIND_BOOL: print("{}", value.as.u != 0); break;
        case TN_KIND_INT:
        case TN_KIND_UINT: integer(value); break;
        case TN_KIND_FLOAT:
            declared && declared->number == TN_F32 ? print("{}", static_cast<float>(value.as.f))
                                                   : print("{}", value.as.f);
            break;
        case TN_KIND_TIME: text_ += format_time(value); break;
        case TN_KIND_STRING: print("{:?}", text_of(value)); break;
        case TN_KIND_ARRAY:
        case TN_KIND_LIST: sequence(value, declared, depth); break;
        case TN_KIND_MAP: map(value, declared, depth); break;
        case TN_KIND_STRUCT:
        case TN_KIND_RECORD: fields(value, depth); break;
        case TN_KIND_VARIANT: variant(value, depth); break;
        case TN_KIND_OBJECT: print("<{}>", tn_object_type_name(value.as.object)); break;
        case TN_KIND_FUNCTION:
        case TN_KIND_BOXED:
            print("<{}>", static_cast<const BuiltInState*>(value.as.object->state)->describe());
            break;
        default: fail(TN_INVALID_ARGUMENT, "{} is not a kind of value", value.tag & 0xff);
        }
        names_enumerators_ = named_before;
    }

    std::string take() { return std::move(text_); }

private:
    template <class... Args> void print(fmt::format_string<Args...> format, Args&&... args) {
        fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
    }

    static const Shape* part_of(const Shape* declared, std::size_t index) noexcept {
        return declared && !declared->parts.empty()
                   ? declared->parts[index % declared->parts.size()]
                   : nullptr;
    }

    void integer(tn_value number) {
        const Shape* const shape =
            names_enumerators_ ? Shape::find(tn_value_shape(number)) : nullptr;
        if (const Shape::Label* const label = shape ? shape->enumerator(number.as.u) : nullptr)
            text_ += label->name == "none" ? "\"none\"" : label->name; // A bare none is no value.
        else if (tn_value_kind(number) == TN_KIND_INT)
            print("{}", number.as.i);
        else
            print("{}", number.as.u);
    }

    void sequence(tn_value items, const Shape* declared, std::size_t depth) {
        print("[");
        for (std::size_t i = 0; i < tn_value_size(items); ++i) {
            if (i > 0) print(", ");
            value(element_of(items, i), part_of(declared, i), depth);
        }
        print("]");
    }

    void map(tn_value entries, const Shape* declared, std::size_t depth) {
        const std::span<const tn_value> items = items_of(entries);
        print("{{");
        for (std::size_t i = 0; i < items.size(); ++i) {
            if (i > 0) text_ += i % 2 == 0 ? ", " : ": ";
            // A key that is a date is quoted, because it contains colons.
            if (i % 2 == 0 && tn_value_kind(items[i]) == TN_KIND_TIME)
                print("{:?}", format_time(items[i]));
            else
                value(items[i], part_of(declared, i), depth);
        }
        print("}}");
    }

    void fields(tn_value whole, std::size_t depth) {
        const Shape& shape = shape_of(whole);
        const auto* const bytes = static_cast<const char*>(whole.as.data);
        print("{}{{", shape.subject);
        for (std::size_t i = 0; i < shape.labels.size(); ++i) {
            print("{}{}: ", i > 0 ? ", " : "", shape.labels[i].name);
            value(shape.form == Shape::Form::Struct
                      ? load_plain(shape.part(i), bytes + shape.labels[i].value)
                      : items_of(whole)[i],
                  &shape.part(i), depth);
        }
        print("}}");
    }

    void variant(tn_value choice, std::size_t depth) {
        const std::span<const tn_value> items = items_of(choice);
        const Shape& shape = shape_of(choice);
        const std::string& name = shape.labels[items[0].as.u].name;
        name.find(',') == std::string::npos ? print("{{{}: ", name) : print("{{{:?}: ", name);
        value(items[1], &shape.part(items[0].as.u), depth);
        print("}}");
    }

    bool names_enumerators_;
    std::string text_;
};

} // namespace

std::string format(tn_value value, bool names_enumerators) {
    if (tn_value_kind(value) == TN_KIND_STRING) return std::string(text_of(value));
    ValueWriter writer(names_enumerators);
    writer.value(value, nullptr, 0);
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
    case TN_KIND_MAP: return "a map";
    case TN_KIND_STRUCT: return shape_of(value).name;
    case TN_KIND_RECORD:
    case TN_KIND_VARIANT: return shape_of(value).brief();
    default: return format(value);
    }
}

} // namespace tenon::core

tn_status tn_value_to_string(tn_value value, tn_value* text, tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(text, "the text");
        *text = OwnedValue::string(format(value, false)).detach();
    });
}

tn_status tn_value_to_text(tn_value value, tn_value* text, tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(text, "the text");
        *text = OwnedValue::string(format(value)).detach();
    });
}
