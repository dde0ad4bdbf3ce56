#include "convert/parse.hpp"

#include <algorithm>
#include <cfloat>
#include <charconv>
#include <cstring>
#include <optional>
#include <vector>

#include "base/failure.hpp"
#include "convert/convert.hpp"
#include "value/format.hpp"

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

bool is_composite(const Shape& shape) noexcept {
    return shape.is_sequence() || shape.has_fields() || shape.form == Form::Map ||
           shape.form == Form::Tuple || shape.form == Form::Variant;
}

// Parses containers and structs from text. The expected type says how to read each word.
class TextReader {
public:
    explicit TextReader(std::string_view text) : rest_(text) {}

    OwnedValue whole(const Shape& shape) {
        const OwnedValue read = value(shape, "");
        if (!trim(rest_).empty()) expected("the end");
        return convert(read.get(), shape);
    }

private:
    // Holds the items of a list or a map while it is being read.
    struct Items {
        void add(OwnedValue item) { values.push_back(owners.emplace_back(std::move(item)).get()); }

        std::vector<OwnedValue> owners;
        std::vector<tn_value> values;
    };

    // Reads a value, which ends at one of `ends` if it is a bare word. Structs, records and
    // variants are read as maps, which whole() converts in one pass.
    OwnedValue value(const Shape& shape, std::string_view ends = ",]}") {
        const bool is_loose = shape.form == Form::Any;
        if (shape.form == Form::Optional) {
            const std::string_view before = rest_;
            if (trim(rest_).starts_with("none") && word(ends) == "none") return {};
            rest_ = before;
            return value(shape.part(), ends);
        }
        rest_ = trim(rest_);
        if (shape.form == Form::Variant) return variant(shape, ends);
        if (shape.has_fields() && rest_.starts_with(shape.subject))
            rest_.remove_prefix(shape.subject.size());
        if (shape.has_fields() || shape.form == Form::Map || (is_loose && rest_.starts_with('{')))
            return entries(shape);
        if (is_composite(shape) || (is_loose && rest_.starts_with('['))) return list(shape);
        if (accept('"')) return convert(as_string(quoted()), shape);
        const std::string_view bare = word(ends);
        if (bare.empty()) expected("a value");
        return read_word(bare, shape);
    }

    template <class Name> OwnedValue part(const Shape& shape, Name name) {
        constexpr std::size_t deepest_named = 8;
        check_nesting(++depth_);
        OwnedValue read =
            depth_ > deepest_named ? value(shape) : explain(name, [&] { return value(shape); });
        --depth_;
        return read;
    }

    static const Shape& part_or_any(const Shape& shape, std::size_t index) {
        return index < shape.parts.size() ? shape.part(index) : Shape::parse("any");
    }

    OwnedValue list(const Shape& shape) {
        Items items;
        each_item('[', ']', [&] {
            const std::size_t i = items.values.size();
            items.add(part(part_or_any(shape, shape.form == Form::Tuple ? i : 0),
                           [&] { return fmt::format("element {}", i); }));
        });
        return OwnedValue::copy(tn_value_list(items.values.data(), items.values.size()));
    }

    // Reads a map, or the labelled parts of a struct, a record or a variant.
    OwnedValue entries(const Shape& shape) {
        const bool is_map = shape.form == Form::Map;
        Items items;
        each_item('{', '}', [&] {
            check_nesting(++depth_);
            items.add(value(is_map ? shape.part() : Shape::parse("str"), ",}:"));
            --depth_;
            const std::string name = format(items.values.back());
            expect(':');
            items.add(part(part_or_any(shape, is_map ? 1 : shape.index_of(name)), [&] {
                return fmt::format("{} {:.60}", is_map ? "key" : "field", name);
            }));
        });
        return OwnedValue::copy(tn_value_map(items.values.data(), items.values.size() / 2));
    }

    // Reads "{name: value}", a struct with its name before it, or a bare value.
    OwnedValue variant(const Shape& shape, std::string_view ends) {
        const std::string_view before = rest_;
        const std::size_t named = shape.index_of(word("{,]}"));
        rest_ = before;
        if (named < shape.parts.size() && shape.part(named).has_fields())
            return convert(value(shape.part(named), ends).get(), shape.part(named));
        const bool is_labelled =
            accept('{') &&
            shape.index_of(accept('"') ? quoted() : std::string(word(",}:"))) < shape.parts.size();
        rest_ = before;
        return is_labelled ? entries(shape) : value(Shape::parse("any"), ends);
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

    std::string_view word(std::string_view ends) {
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
    std::size_t depth_ = 0;
};

} // namespace

OwnedValue parse(std::string_view text, const Shape& shape) {
    switch (shape.form) {
    case Form::String: return OwnedValue::string(text);
    case Form::Optional:
        return trim(text).empty() || trim(text) == "none" ? OwnedValue()
                                                          : parse(text, shape.part());
    default:
        return is_composite(shape) ? TextReader(trim(text)).whole(shape)
                                   : read_word(trim(text), shape);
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
