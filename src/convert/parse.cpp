#include "convert/parse.hpp"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cstring>
#include <optional>
#include <vector>

#include "base/failure.hpp"
#include "convert/convert.hpp"
#include "convert/format.hpp"

namespace tenon::core {
namespace {

using Form = Shape::Form;

constexpr std::string_view blanks = " \t\r\n";

std::string_view trim(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

tn_value as_string(std::string_view text) { return tn_value_string(text.data(), text.size()); }

std::optional<tn_value> read_bool(std::string_view word) {
    std::string lower(word.substr(0, 6));
    for (char& letter : lower) letter = static_cast<char>(letter | 0x20);
    if (lower == "true" || lower == "yes" || lower == "on" || word == "1")
        return tn_value_bool(true);
    if (lower == "false" || lower == "no" || lower == "off" || word == "0")
        return tn_value_bool(false);
    return std::nullopt;
}

enum class Wanted : std::uint8_t { Integer, Float, Either };

// Parses `word` as a decimal or hexadecimal number, or returns nothing if it is not a number. A
// leading zero does not mean octal. Where an integer is wanted, text such as "1e3" is accepted only
// if reading it as a double cannot have rounded it.
std::optional<tn_value> read_number(std::string_view word, Wanted wanted) {
    std::string_view digits = word;
    const bool negative = digits.starts_with('-');
    if (negative || digits.starts_with('+')) digits.remove_prefix(1);
    const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
    if (hex) digits.remove_prefix(2);
    if (digits.empty() || digits.starts_with('-')) return std::nullopt;

    std::uint64_t whole = 0;
    const auto as_integer = std::from_chars(digits.begin(), digits.end(), whole, hex ? 16 : 10);
    if (wanted != Wanted::Float && as_integer.ptr == digits.end() && as_integer.ec == std::errc()) {
        if (!negative) return tn_value_uint(whole);
        if (whole <= std::uint64_t{1} << 63)
            return tn_value_int(static_cast<std::int64_t>(0 - whole));
    }
    double real = 0;
    const auto as_float =
        std::from_chars(digits.begin(), digits.end(), real,
                        hex ? std::chars_format::hex : std::chars_format::general);
    if (as_float.ptr != digits.end()) return std::nullopt;
    const bool may_have_rounded = real >= 0x1p53 || digits.size() > DBL_DIG;
    if (as_float.ec != std::errc() || (wanted == Wanted::Integer && may_have_rounded))
        fail(TN_OUT_OF_RANGE, "{:.60} is out of range, or has too many digits", word);
    return tn_value_float(negative ? -real : real);
}

// Reads a value from text that has no brackets or quotes around it.
OwnedValue read_word(std::string_view word, const Shape& shape) {
    std::optional<tn_value> read;
    if (shape.form == Form::Bool) {
        read = read_bool(word);
    } else if (shape.form == Form::Number) {
        read = read_number(word, number_info[shape.number].kind == TN_KIND_FLOAT ? Wanted::Float
                                                                                 : Wanted::Integer);
    } else if (shape.form == Form::Enum) {
        if (std::ranges::count(shape.labels, word, &Shape::Label::name) == 0)
            read = read_number(word, Wanted::Integer);
    } else if (shape.form == Form::Any) {
        read =
            word == "true" || word == "false" ? read_bool(word) : read_number(word, Wanted::Either);
    }
    if (word == "none" && !read && conforms(tn_value_none(), shape)) read = tn_value_none();
    return convert(read.value_or(as_string(word)), shape);
}

// Parses lists and structs from text. Its recursion follows the expected type (the Shape), whose
// nesting is limited, so no input can overflow the stack.
class TextReader {
public:
    explicit TextReader(std::string_view text) : rest_(text) {}

    OwnedValue whole(const Shape& shape) {
        OwnedValue read = value(shape);
        if (!trim(rest_).empty()) expected("the end");
        return read;
    }

private:
    OwnedValue value(const Shape& shape) {
        if (shape.form == Form::List) return list(shape);
        if (shape.form == Form::Struct) return structure(shape);
        if (shape.form == Form::Optional) {
            const std::string_view before = rest_;
            if (word() == "none") return {};
            rest_ = before;
            return value(shape.part());
        }
        if (accept('"')) return convert(as_string(quoted()), shape);
        const std::string_view bare = word();
        if (bare.empty()) expected("a value");
        return read_word(bare, shape);
    }

    OwnedValue list(const Shape& shape) {
        std::vector<OwnedValue> owners;
        std::vector<tn_value> items;
        each_item('[', ']', [&] {
            explain([&] { return fmt::format("element {}", items.size()); },
                    [&] { items.push_back(owners.emplace_back(value(shape.part())).get()); });
        });
        return convert(tn_value_list(items.data(), items.size()), shape);
    }

    OwnedValue structure(const Shape& shape) {
        rest_ = trim(rest_);
        if (rest_.starts_with(shape.subject)) rest_.remove_prefix(shape.subject.size());
        std::vector<char> bytes(shape.size);
        std::vector<bool> given(shape.parts.size());
        each_item('{', '}', [&] {
            const std::string_view name = word(",}:");
            const auto label = std::ranges::find(shape.labels, name, &Shape::Label::name);
            if (label == shape.labels.end())
                fail(TN_NOT_FOUND, "{} has no field {:.60}", shape.subject, name);
            const auto index = static_cast<std::size_t>(label - shape.labels.begin());
            if (given[index]) fail(TN_INVALID_ARGUMENT, "field {} is given twice", name);
            given[index] = true;
            expect(':');
            const Shape& field = shape.part(index);
            explain([&] { return "field " + label->name; },
                    [&] { store_plain(field, value(field).get(), &bytes[label->value]); });
        });
        for (std::size_t i = 0; i < given.size(); ++i)
            if (!given[i]) fail(TN_INVALID_ARGUMENT, "field {} is missing", shape.labels[i].name);
        return OwnedValue::copy(tn_value_struct(shape.id, bytes.data()));
    }

    template <class Read> void each_item(char open, char close, Read read) {
        expect(open);
        while (!accept(close)) {
            read();
            if (!accept(',')) return expect(close);
        }
    }

    // Reads the rest of a string whose opening quote has been consumed.
    std::string quoted() {
        std::string text;
        for (char letter = next(); letter != '"'; letter = next()) {
            if (letter == '\\') letter = escaped();
            text += letter;
        }
        return text;
    }

    // Reads the rest of an escape whose backslash has been consumed.
    char escaped() {
        constexpr std::string_view escapes = "\"\\nrt";
        constexpr std::string_view meanings = "\"\\\n\r\t";
        const char letter = next();
        if (const std::size_t known = escapes.find(letter); known != std::string_view::npos)
            return meanings[known];
        unsigned char byte = 0;
        const std::string_view digits = rest_.substr(0, 2);
        if (letter != 'x' ||
            std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
            fail(TN_INVALID_ARGUMENT, R"(the escapes are \", \\, \n, \r, \t and \xHH)");
        rest_.remove_prefix(2);
        return static_cast<char>(byte);
    }

    char next() {
        if (rest_.empty()) expected("a closing quote");
        return std::exchange(rest_, rest_.substr(1)).front();
    }

    std::string_view word(std::string_view ends = ",]}") {
        const std::size_t size = std::min(rest_.find_first_of(ends), rest_.size());
        return trim(std::exchange(rest_, rest_.substr(size)).substr(0, size));
    }

    bool accept(char symbol) {
        rest_ = trim(rest_);
        if (!rest_.starts_with(symbol)) return false;
        rest_.remove_prefix(1);
        return true;
    }

    void expect(char symbol) {
        if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
    }

    [[noreturn]] void expected(std::string_view what) const {
        if (rest_.empty()) fail(TN_INVALID_ARGUMENT, "expected {} but the text ends", what);
        fail(TN_INVALID_ARGUMENT, "expected {} before {:?}", what, rest_.substr(0, 20));
    }

    std::string_view rest_;
};

} // namespace

OwnedValue parse(std::string_view text, const Shape& shape) {
    switch (shape.form) {
    case Form::String: return OwnedValue::string(text);
    case Form::Optional:
        return trim(text).empty() || trim(text) == "none" ? OwnedValue()
                                                          : parse(text, shape.part());
    case Form::List:
    case Form::Struct: return TextReader(trim(text)).whole(shape);
    default: return read_word(trim(text), shape);
    }
}

} // namespace tenon::core

tn_status tn_value_parse(const char* text, tn_shape shape, tn_value* value,
                         tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(value, "the value");
        *value = parse(&require(text, "the text"), Shape::from_id(shape)).detach();
    });
}
