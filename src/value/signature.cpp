#include "value/signature.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <set>

#include "base/align.hpp"
#include "base/limits.hpp"

namespace tenon::core {
namespace {

using Form = Shape::Form;

constexpr std::pair<std::string_view, Form> keywords[] = {
    {"void", Form::Void},        {"bool", Form::Bool},         {"enum", Form::Enum},
    {"str", Form::String},       {"any", Form::Any},           {"list", Form::List},
    {"buffer", Form::Buffer},    {"opt", Form::Optional},      {"struct", Form::Struct},
    {"ref", Form::Ref},          {"box", Form::Box},           {"fn", Form::Function},
    {"record", Form::Record},    {"array", Form::Array},       {"set", Form::Set},
    {"map", Form::Map},          {"tuple", Form::Tuple},       {"variant", Form::Variant},
    {"expected", Form::Variant}, {"duration", Form::Duration}, {"time", Form::Time},
    {"handle", Form::Handle},    {"path", Form::String}};

void check_depth(std::size_t depth) {
    if (depth > limits::nesting) fail(TN_LIMIT, "types nest {} deep at most", limits::nesting);
}

class SignatureWriter {
public:
    explicit SignatureWriter(bool is_brief) noexcept : is_brief_(is_brief) {}

    void write(const Shape& shape) {
        if (shape.form == Form::Call) {
            write(shape.part());
            return write_parts(shape, "(", ")", 1);
        }
        check_depth(++depth_);
        if (is_brief_ && (shape.has_fields() || shape.form == Form::Enum))
            text += shape.subject;
        else
            write_type(shape);
        --depth_;
    }

    std::string text;

private:
    template <class... Args> void print(fmt::format_string<Args...> format, Args&&... args) {
        fmt::format_to(std::back_inserter(text), format, std::forward<Args>(args)...);
    }

    void write_type(const Shape& shape) {
        const std::string_view number = number_info[shape.number].name;
        const bool is_path = shape.form == Form::String && !shape.subject.empty();
        if (shape.form == Form::Number)
            text += number;
        else if (shape.form == Form::Variant || is_path)
            text += shape.subject;
        else
            text +=
                std::ranges::find(keywords, shape.form, &std::pair<std::string_view, Form>::second)
                    ->first;

        if (shape.has_fields()) {
            write_fields(shape);
        } else if (shape.form == Form::Enum) {
            write_enumerators(shape);
        } else if (shape.is_time()) {
            print("<{}{}{},{}/{}>", shape.subject, shape.subject.empty() ? "" : ",", number,
                  shape.tick.numerator, shape.tick.denominator);
        } else if (shape.form == Form::Array) {
            write_parts(shape, "<", "");
            print(",{}>", shape.length);
        } else if (!shape.parts.empty() || shape.form == Form::Tuple) {
            write_parts(shape, "<", ">");
        } else if (!shape.subject.empty() && !is_path) {
            print("<{}>", shape.subject);
        }
    }

    void write_parts(const Shape& shape, const char* open, const char* close,
                     std::size_t first = 0) {
        text += open;
        for (std::size_t i = first; i < shape.parts.size(); ++i) {
            if (i > first) text += ',';
            write(shape.part(i));
            if (shape.form == Form::Variant && shape.labels[i].value != 0)
                print("={}", shape.labels[i].name.substr(0, shape.labels[i].name.find('#')));
        }
        text += close;
    }

    // Different records of one name are told apart as "Name", "Name#2" and so on.
    void write_fields(const Shape& shape) {
        std::size_t number = 1;
        bool is_new = true;
        if (shape.form == Form::Record) {
            const auto [entry, added] = numbers_.try_emplace(&shape);
            if (added) entry->second = ++namesakes_[shape.subject];
            number = entry->second;
            is_new = added;
        }
        number == 1 ? print("<{}>", shape.subject) : print("<{}#{}>", shape.subject, number);
        if (!is_new) return;
        text += '{';
        const char* separator = "";
        for (std::size_t i = 0; i < shape.parts.size(); ++i) {
            const Shape::Label& label = shape.labels[i];
            print("{}{}{}{}:", std::exchange(separator, ","), label.name,
                  label.old_name.empty() ? "" : "|", label.old_name);
            write(shape.part(i));
        }
        for (const std::string& each : shape.dropped)
            print("{}{}:dropped", std::exchange(separator, ","), each);
        text += '}';
    }

    void write_enumerators(const Shape& shape) {
        const NumberInfo& info = number_info[shape.number];
        print("<{}>:{}", shape.subject, info.name);
        char separator = '{';
        for (const Shape::Label& each : shape.labels) {
            print("{}{}=", std::exchange(separator, ','), each.name);
            info.kind == TN_KIND_INT ? print("{}", static_cast<std::int64_t>(each.value))
                                     : print("{}", each.value);
        }
        text += shape.is_open ? ",...}" : "}";
    }

    const bool is_brief_;
    std::size_t depth_ = 0;
    std::map<const Shape*, std::size_t> numbers_;
    std::map<std::string_view, std::size_t> namesakes_;
};

class SignatureReader {
public:
    SignatureReader(Scanner& in, std::deque<Shape>& made) : in_(in), made_(made) {}

    const Shape& type_or_call() {
        const Shape& result = type(true);
        if (!in_.accept('(')) return result;
        Shape& call = made_.emplace_back();
        call.form = Form::Call;
        call.parts = {&result};
        if (in_.accept(')')) return call;
        do {
            if (call.parts.size() > limits::arguments)
                fail(TN_LIMIT, "a call takes {} arguments at most", limits::arguments);
            call.parts.push_back(&type());
        } while (in_.accept(','));
        in_.expect(')');
        return call;
    }

    const Shape& type(bool may_be_void = false) {
        check_depth(++depth_);
        const std::size_t column = in_.column();
        const std::string_view keyword = in_.word("a type");
        const auto* const known =
            std::ranges::find(keywords, keyword, &std::pair<std::string_view, Form>::first);
        Shape& shape = made_.emplace_back();
        if (known != std::end(keywords) && (may_be_void || known->second != Form::Void))
            shape.form = known->second;
        else if (read_number(keyword, shape))
            shape.form = Form::Number;
        else
            Scanner::expected_at(column, expected_for(keyword));
        const Shape& read = shape.form == Form::Record ? record(shape) : details(keyword, shape);
        --depth_;
        return read;
    }

private:
    // Returns what to say was expected in place of the unknown type `keyword`. For a C name such as
    // "int", the text also gives Tenon's name for that type.
    static std::string expected_for(std::string_view keyword) {
        constexpr std::pair<std::string_view, std::string_view> spellings[] = {
            {"int", "i32"},   {"unsigned", "u32"}, {"long", "i64"},  {"size_t", "u64"},
            {"float", "f32"}, {"double", "f64"},   {"string", "str"}};
        for (const auto& [theirs, ours] : spellings)
            if (keyword == theirs) return fmt::format("a type, such as {} for {},", ours, theirs);
        return "a type";
    }

    static bool read_number(std::string_view keyword, Shape& shape) {
        const auto* const info = std::ranges::find(number_info, keyword, &NumberInfo::name);
        if (info == std::end(number_info)) return false;
        shape.number = static_cast<tn_number>(info - number_info);
        shape.size = shape.alignment = info->size;
        return true;
    }

    // Reads what follows the keyword of any type but a record.
    const Shape& details(std::string_view keyword, Shape& shape) {
        switch (shape.form) {
        case Form::Void:
        case Form::Number:
        case Form::Any: break;
        case Form::String: shape.subject = keyword == "path" ? keyword : ""; break;
        case Form::Bool: shape.size = 1; break;
        case Form::Ref:
            if (in_.peek() == '<') shape.subject = subject();
            break;
        case Form::Box:
        case Form::Handle: shape.subject = subject(); break;
        case Form::Struct:
            shape.subject = subject();
            fields(shape);
            break;
        case Form::Enum: enumeration(shape); break;
        case Form::Duration:
        case Form::Time: time(shape); break;
        default: container(keyword, shape);
        }
        return shape;
    }

    void container(std::string_view keyword, Shape& shape) {
        in_.expect('<');
        if (shape.form == Form::Tuple && in_.accept('>')) return;
        shape.parts = {shape.form == Form::Function ? &type_or_call() : &type()};
        const bool has_two = shape.form == Form::Map || keyword == "expected";
        if (has_two || shape.form == Form::Array) in_.expect(',');
        if (has_two) shape.parts.push_back(&type());
        if (shape.form == Form::Array)
            shape.length = integer<std::uint32_t>(0, UINT32_MAX, "a length");
        std::vector<std::string_view> full_names;
        while (shape.form == Form::Tuple || keyword == "variant") {
            full_names.push_back(keyword == "variant" && in_.accept('=') ? in_.word("a name") : "");
            if (!in_.accept(',')) break;
            shape.parts.push_back(&type());
        }
        in_.expect('>');

        if (shape.form == Form::Buffer && shape.part().form != Form::Number)
            in_.expected("a buffer of numbers");
        if (shape.form == Form::Function && shape.part().form != Form::Call) in_.expected("a call");
        if (shape.form == Form::Variant)
            name_alternatives(keyword, full_names, shape);
        else
            shape.needs_marks = std::ranges::any_of(shape.parts, &Shape::needs_marks);
    }

    // An alternative of a variant is named after its type. If several would get one name, each
    // takes its entry of `full_names`, or else a number.
    static void name_alternatives(std::string_view keyword,
                                  const std::vector<std::string_view>& full_names, Shape& shape) {
        shape.subject = keyword;
        if (keyword == "expected") {
            shape.labels = {{"value"}, {"error"}};
            return;
        }
        std::map<std::string, std::size_t> namesakes;
        for (const Shape* each : shape.parts)
            ++namesakes[shape.labels.emplace_back(Shape::Label{write_brief_signature(*each)}).name];
        std::map<std::string, std::size_t> counts;
        for (std::size_t i = 0; i < shape.parts.size(); ++i) {
            Shape::Label& label = shape.labels[i];
            if (namesakes[label.name] > 1 && !full_names[i].empty())
                label = {std::string(full_names[i]), 1};
            if (const std::size_t number = ++counts[label.name]; number > 1)
                label.name += fmt::format("#{}", number);
        }
    }

    // Without fields, a record stands for the latest one of that name. A record that is spelled out
    // twice is one shape.
    const Shape& record(Shape& shape) {
        const std::string name = subject();
        const Shape*& latest = records_[name];
        if (in_.peek() != '{') {
            if (!latest) in_.expected(fmt::format("the fields of {:.60}", name));
            return *latest;
        }
        shape.subject = name.substr(0, name.find('#', 1));
        const Shape* const earlier = std::exchange(latest, &shape);
        fields(shape);
        if (earlier && write_signature(*earlier) == write_signature(shape)) latest = earlier;
        return latest == earlier ? *earlier : shape;
    }

    void fields(Shape& shape) {
        in_.expect('{');
        if (shape.form == Form::Record && in_.accept('}')) return;
        std::set<std::string_view> names;
        do {
            const std::string_view both = in_.word("a field");
            const std::string_view name = both.substr(0, both.find('|', 1));
            if (!names.insert(name).second && shape.form == Form::Record)
                fail(TN_INVALID_ARGUMENT, "the field {:.60} is listed twice", name);
            in_.expect(':');
            if (in_.accept("dropped"))
                shape.dropped.emplace_back(name);
            else
                add_field(shape, name, both.substr(std::min(name.size() + 1, both.size())));
        } while (in_.accept(','));
        if (shape.form == Form::Struct && shape.parts.empty()) in_.expected("a field");
        in_.expect('}');
        shape.size = align_up(shape.size, shape.alignment);
    }

    void add_field(Shape& shape, std::string_view name, std::string_view old_name) {
        const Shape& field = type();
        std::size_t offset = 0;
        if (shape.form == Form::Struct) {
            if (!field.plain())
                in_.expected("a field that is a bool, a number, an enum or a struct; use a record "
                             "for others,");
            offset = align_up(shape.size, field.alignment);
            shape.size = offset + field.size;
            shape.alignment = std::max(shape.alignment, field.alignment);
        }
        shape.labels.push_back({std::string(name), offset, std::string(old_name)});
        shape.parts.push_back(&field);
    }

    void enumeration(Shape& shape) {
        shape.subject = subject();
        shape.needs_marks = true;
        in_.expect(':');
        if (!read_number(in_.word("an integer type"), shape) ||
            number_info[shape.number].kind == TN_KIND_FLOAT)
            in_.expected("an integer type");
        const NumberInfo& info = number_info[shape.number];
        constexpr const char* in_range = "a number in the enum's range";
        in_.expect('{');
        do {
            shape.is_open = !shape.labels.empty() && in_.accept("...");
            if (shape.is_open) break;
            const std::string_view name = in_.word("an enumerator");
            in_.expect('=');
            const std::uint64_t value =
                info.kind == TN_KIND_INT
                    ? integer(info.min, static_cast<std::int64_t>(info.max), in_range)
                    : integer(std::uint64_t{0}, info.max, in_range);
            shape.labels.push_back({std::string(name), value});
        } while (in_.accept(','));
        in_.expect('}');
    }

    void time(Shape& shape) {
        shape.needs_marks = true;
        in_.expect('<');
        if (shape.form == Form::Time) {
            shape.subject = in_.word("a clock");
            in_.expect(',');
        }
        if (!read_number(in_.word("a type of number"), shape)) in_.expected("a type of number");
        in_.expect(',');
        constexpr const char* fraction = "a fraction of a second, such as 1/1000,";
        const std::uint64_t numerator = integer<std::int64_t>(1, INT64_MAX, fraction);
        in_.expect('/');
        const std::uint64_t denominator = integer<std::int64_t>(1, INT64_MAX, fraction);
        const std::uint64_t common = std::gcd(numerator, denominator);
        shape.tick = {numerator / common, denominator / common};
        in_.expect('>');
    }

    template <class T> std::uint64_t integer(T min, T max, const char* what) {
        const std::string_view digits = in_.word("a number", " \t<>(){},:=/");
        T value = 0;
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
        if (error != std::errc() || end != digits.end() || value < min || value > max)
            in_.expected(what);
        return static_cast<std::uint64_t>(value);
    }

    std::string subject() {
        in_.expect('<');
        const std::string_view name = in_.word("a name", " <>");
        in_.expect('>');
        return std::string(name);
    }

    Scanner& in_;
    std::deque<Shape>& made_;
    std::map<std::string, const Shape*> records_;
    std::size_t depth_ = 0;
};

std::string written(const Shape& shape, bool is_brief) {
    SignatureWriter writer(is_brief);
    writer.write(shape);
    return std::move(writer.text);
}

} // namespace

const Shape& read_signature(Scanner& in, bool may_be_call, std::deque<Shape>& made) {
    SignatureReader reader(in, made);
    return may_be_call ? reader.type_or_call() : reader.type();
}

std::string write_signature(const Shape& shape) { return written(shape, false); }

std::string write_brief_signature(const Shape& shape) { return written(shape, true); }

} // namespace tenon::core
