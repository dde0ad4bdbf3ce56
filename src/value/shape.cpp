#include "value/shape.hpp"

#include <algorithm>
#include <charconv>
#include <list>

#include "base/align.hpp"
#include "base/descriptor.hpp"
#include "base/limits.hpp"
#include "base/mutex.hpp"

namespace tenon::core {
namespace {

using Form = Shape::Form;

struct Shapes {
    Mutex mutex;
    std::list<Shape> all TENON_GUARDED_BY(mutex);

    // These two indexes of `all` are written under the mutex, and read without it.
    HashIndex<const Shape> by_text;
    GrowArray<const Shape> by_id;
};

tn_sieve quick_check_for(const Shape& shape) {
    const NumberInfo& info = number_info[shape.number];
    const auto min = static_cast<std::uint64_t>(info.min);
    if (shape.form == Form::Bool) return {TN_KIND_BOOL, 0, 1};
    if (shape.form == Form::String) return {TN_KIND_STRING, 0, UINT64_MAX};
    if (shape.form != Form::Number || shape.number == TN_F32) return rejects_all;
    return {info.kind, min, shape.number == TN_F64 ? UINT64_MAX : info.max - min};
}

const Shape& intern_shape(Shape shape) {
    shape.quick_check = quick_check_for(shape);
    if (shape.form == Form::Call)
        for (std::size_t i = 1; i < shape.parts.size(); ++i)
            shape.argument_checks.push_back(shape.part(i).quick_check);
    shape.arity = shape.argument_checks.size();
    Shapes& shapes = immortal<Shapes>();
    shape.hash = hash_name(shape.name);
    const Lock lock(shapes.mutex);
    if (const Shape* known = find_named(shapes.by_text, shape.name)) return *known;
    shape.id = static_cast<tn_shape>(shapes.all.size() + 1);
    const Shape& added = shapes.all.emplace_back(std::move(shape));
    shapes.by_id.set(added.id, &added);
    shapes.by_text.insert(added);
    return added;
}

class Parser {
public:
    explicit Parser(Scanner& in) : in_(in) {}

    const Shape& type_or_call() {
        const std::size_t start = in_.taken().size();
        const Shape& result = type(true);
        if (!in_.accept('(')) return result;
        Shape call;
        call.form = Form::Call;
        call.parts = {&result};
        if (!in_.accept(')')) {
            do {
                if (call.parts.size() > limits::arguments)
                    fail(TN_LIMIT, "a call takes {} arguments at most", limits::arguments);
                call.parts.push_back(&type());
            } while (in_.accept(','));
            in_.expect(')');
        }
        return finish(std::move(call), start);
    }

    const Shape& type(bool may_be_void = false) {
        if (++depth_ > limits::nesting)
            fail(TN_LIMIT, "types nest {} deep at most", limits::nesting);
        const std::size_t start = in_.taken().size();
        Shape shape;
        const std::size_t column = in_.column();
        const std::string_view keyword = in_.word("a type");
        if (!(may_be_void && keyword == "void") && !simple(keyword, shape) &&
            !compound(keyword, shape))
            Scanner::expected_at(column, expected_for(keyword));
        --depth_;
        return finish(std::move(shape), start);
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

    static bool simple(std::string_view keyword, Shape& shape) {
        const auto* info = std::ranges::find(number_info, keyword, &NumberInfo::name);
        if (info != std::end(number_info)) {
            shape.form = Form::Number;
            shape.number = static_cast<tn_number>(info - number_info);
            shape.size = shape.alignment = info->size;
        } else if (keyword == "bool") {
            shape.form = Form::Bool;
            shape.size = 1;
        } else if (keyword == "str") {
            shape.form = Form::String;
        } else if (keyword == "any") {
            shape.form = Form::Any;
        }
        return shape.form != Form::Void;
    }

    bool compound(std::string_view keyword, Shape& shape) {
        if (keyword == "ref") {
            shape.form = Form::Ref;
            if (in_.peek() == '<') shape.subject = subject();
        } else if (keyword == "box") {
            shape.form = Form::Box;
            shape.subject = subject();
        } else if (keyword == "list") {
            wrapper(shape, Form::List);
        } else if (keyword == "opt") {
            wrapper(shape, Form::Optional);
        } else if (keyword == "buffer") {
            if (wrapper(shape, Form::Buffer).form != Form::Number)
                in_.expected("a buffer of numbers");
        } else if (keyword == "fn") {
            if (wrapper(shape, Form::Function).form != Form::Call) in_.expected("a call");
        } else if (keyword == "struct") {
            structure(shape);
        } else if (keyword == "enum") {
            enumeration(shape);
        }
        return shape.form != Form::Void;
    }

    const Shape& wrapper(Shape& shape, Form form) {
        shape.form = form;
        in_.expect('<');
        shape.parts = {form == Form::Function ? &type_or_call() : &type()};
        in_.expect('>');
        return shape.part();
    }

    void structure(Shape& shape) {
        shape.form = Form::Struct;
        shape.subject = subject();
        in_.expect('{');
        do {
            const std::string_view name = in_.word("a field");
            in_.expect(':');
            const Shape& field = type();
            if (!field.plain())
                in_.expected("a field that is a bool, a number, an enum or a struct");
            shape.size = align_up(shape.size, field.alignment);
            shape.labels.push_back({std::string(name), shape.size});
            shape.parts.push_back(&field);
            shape.size += field.size;
            shape.alignment = std::max(shape.alignment, field.alignment);
        } while (in_.accept(','));
        in_.expect('}');
        shape.size = align_up(shape.size, shape.alignment);
    }

    void enumeration(Shape& shape) {
        shape.subject = subject();
        in_.expect(':');
        simple(in_.word("an integer type"), shape);
        const NumberInfo& info = number_info[shape.number];
        if (shape.form != Form::Number || info.kind == TN_KIND_FLOAT)
            in_.expected("an integer type");
        shape.form = Form::Enum;
        in_.expect('{');
        do {
            const std::string_view name = in_.word("an enumerator");
            in_.expect('=');
            const std::uint64_t value = info.kind == TN_KIND_INT
                                            ? integer(info.min, static_cast<std::int64_t>(info.max))
                                            : integer(std::uint64_t{0}, info.max);
            shape.labels.push_back({std::string(name), value});
        } while (in_.accept(','));
        in_.expect('}');
    }

    template <class T> std::uint64_t integer(T min, T max) {
        const std::string_view digits = in_.word("a number");
        T value = 0;
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
        if (error != std::errc() || end != digits.end() || value < min || value > max)
            in_.expected("a number in the enum's range");
        return static_cast<std::uint64_t>(value);
    }

    std::string subject() {
        in_.expect('<');
        const std::string_view name = in_.word("a name", " <>");
        in_.expect('>');
        return std::string(name);
    }

    const Shape& finish(Shape shape, std::size_t start) const {
        shape.name = in_.taken().substr(start);
        return intern_shape(std::move(shape));
    }

    Scanner& in_;
    std::size_t depth_ = 0;
};

} // namespace

const Shape& Shape::parse(std::string_view text) {
    if (const Shape* known = find_named(immortal<Shapes>().by_text, text)) return *known;
    return scan_signature(text, [](Scanner& in) -> const Shape& {
        const Shape& shape = Parser(in).type_or_call();
        in.expect_end();
        return shape;
    });
}

const Shape& Shape::read(Scanner& in) { return Parser(in).type(); }

const Shape& Shape::parse_call(const char* text) {
    const Shape& shape = parse(require_name(text, "the signature"));
    if (shape.form != Form::Call)
        fail(TN_INVALID_ARGUMENT, "{} is not the signature of a call", shape.name);
    return shape;
}

const Shape& Shape::parse_value(const char* text) {
    const Shape& shape = parse(require_name(text, "the signature"));
    if (shape.form == Form::Call || shape.form == Form::Void)
        fail(TN_INVALID_ARGUMENT, "{} is not the signature of a value", shape.name);
    return shape;
}

const Shape& Shape::of_link(const char* target) {
    return parse(target && *target ? fmt::format("ref<{}>", target) : "ref");
}

const Shape* Shape::find(tn_shape id) noexcept { return immortal<Shapes>().by_id.get(id); }

const Shape& Shape::from_id(tn_shape id) {
    const Shape* shape = find(id);
    if (!shape) fail(TN_INVALID_ARGUMENT, "{} is not a shape", id);
    return *shape;
}

} // namespace tenon::core

tn_status tn_shape_parse(const char* signature, tn_shape* shape, tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(shape, "the shape") = Shape::parse(&require(signature, "the signature")).id;
    });
}

const char* tn_shape_text(tn_shape shape) noexcept {
    const tenon::core::Shape* const found = tenon::core::Shape::find(shape);
    return found ? found->name.c_str() : "";
}

tn_shape tn_shape_part(tn_shape shape, size_t index) noexcept {
    const tenon::core::Shape* const found = tenon::core::Shape::find(shape);
    return found && index < found->parts.size() ? found->part(index).id : 0;
}
