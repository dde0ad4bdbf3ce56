// The table of all interned shapes, and the C API that takes them apart.
#include <algorithm>
#include <list>
#include <map>

#include "base/descriptor.hpp"
#include "base/limits.hpp"
#include "base/mutex.hpp"
#include "value/signature.hpp"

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

// Interns a shape that has just been parsed, and all its parts.
class Interner {
public:
    const Shape& intern(const Shape& parsed) {
        collect(parsed);
        Shapes& shapes = immortal<Shapes>();
        const Lock lock(shapes.mutex);
        std::list<Shape> added;
        std::map<std::string_view, const Shape*> by_text;
        for (const Shape* each : order_) {
            const std::string& text = texts_[each];
            const Shape*& interned = by_text[text];
            if (!interned) interned = find_named(shapes.by_text, text);
            if (interned) continue;
            Shape& copy = added.emplace_back(*each);
            static_cast<Named&>(copy) = Named(text);
            copy.id = static_cast<tn_shape>(shapes.all.size() + added.size());
            copy.quick_check = quick_check_for(copy);
            interned = &copy;
        }
        for (Shape& each : added) {
            for (const Shape*& part : each.parts) part = by_text[texts_[part]];
            for (std::size_t i = 1; each.form == Form::Call && i < each.parts.size(); ++i)
                each.argument_checks.push_back(each.part(i).quick_check);
            each.arity = each.argument_checks.size();
        }
        // Everything that can fail comes before the first shape is published.
        shapes.by_text.make_room_for(added.size());
        if (!added.empty()) shapes.by_id.set(added.back().id, nullptr);
        for (const Shape& each : added) shapes.by_id.set(each.id, &each);
        for (const Shape& each : added) shapes.by_text.insert(each);
        shapes.all.splice(shapes.all.end(), added);
        return *by_text[texts_[&parsed]];
    }

private:
    void collect(const Shape& shape) {
        const auto [entry, is_new] = texts_.try_emplace(&shape);
        if (!is_new) return;
        entry->second = write_signature(shape);
        bytes_ += entry->second.size();
        if (bytes_ > limits::signature_bytes) fail(TN_LIMIT, "it is too long");
        for (const Shape* part : shape.parts) collect(*part);
        order_.push_back(&shape);
    }

    std::map<const Shape*, std::string> texts_;
    std::vector<const Shape*> order_;
    std::size_t bytes_ = 0;
};

} // namespace

const Shape& Shape::parse(std::string_view text) {
    if (const Shape* known = find_named(immortal<Shapes>().by_text, text)) return *known;
    return scan_signature(text, [](Scanner& in) -> const Shape& {
        std::deque<Shape> made;
        const Shape& shape = read_signature(in, true, made);
        in.expect_end();
        return Interner().intern(shape);
    });
}

const Shape& Shape::read(Scanner& in) {
    std::deque<Shape> made;
    return Interner().intern(read_signature(in, false, made));
}

const Shape& Shape::of_number(tn_number number) {
    if (number > TN_F64) fail(TN_INVALID_ARGUMENT, "{} is not a tn_number", int{number});
    return parse(number_info[number].name);
}

std::size_t Shape::index_of(std::string_view wanted) const noexcept {
    return static_cast<std::size_t>(std::ranges::find(labels, wanted, &Label::name) -
                                    labels.begin());
}

const Shape::Label* Shape::enumerator(std::uint64_t value) const noexcept {
    const auto found = std::ranges::find(labels, value, &Label::value);
    return found == labels.end() ? nullptr : &*found;
}

std::string Shape::brief() const { return write_brief_signature(*this); }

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

using namespace tenon::core;

namespace {

// Returns the shape with this id, or a shape of nothing if there is none.
const Shape& shape_or_void(tn_shape id) noexcept {
    const Shape* const found = Shape::find(id);
    return found ? *found : immortal<const Shape>();
}

} // namespace

tn_status tn_shape_parse(const char* signature, tn_shape* shape, tn_error** error) noexcept {
    return guard(error, [&] {
        require(shape, "the shape") = Shape::parse(&require(signature, "the signature")).id;
    });
}

const char* tn_shape_text(tn_shape shape) noexcept { return shape_or_void(shape).name.c_str(); }

tn_shape tn_shape_part(tn_shape shape, size_t index) noexcept {
    const Shape& found = shape_or_void(shape);
    return index < found.parts.size() ? found.part(index).id : 0;
}

tn_shape_kind tn_shape_kind_of(tn_shape shape) noexcept {
    return static_cast<tn_shape_kind>(shape_or_void(shape).form);
}

const char* tn_shape_name(tn_shape shape) noexcept { return shape_or_void(shape).subject.c_str(); }

const char* tn_shape_label(tn_shape shape, size_t index) noexcept {
    const Shape& found = shape_or_void(shape);
    return index < found.labels.size() ? found.labels[index].name.c_str() : nullptr;
}

tn_value tn_shape_enumerator(tn_shape shape, size_t index) noexcept {
    const Shape& found = shape_or_void(shape);
    if (found.form != Shape::Form::Enum || index >= found.labels.size()) return tn_value_none();
    return tn_value_enumerator(
        shape, {number_info[found.number].kind, tn_value_uint(found.labels[index].value).as});
}

size_t tn_shape_offset(tn_shape shape, size_t index) noexcept {
    const Shape& found = shape_or_void(shape);
    return found.form == Shape::Form::Struct && index < found.labels.size()
               ? found.labels[index].value
               : 0;
}

tn_number tn_shape_number(tn_shape shape) noexcept { return shape_or_void(shape).number; }

size_t tn_shape_length(tn_shape shape) noexcept { return shape_or_void(shape).length; }

bool tn_shape_tick(tn_shape shape, uint64_t* numerator, uint64_t* denominator) noexcept {
    const Shape& found = shape_or_void(shape);
    if (!found.is_time()) return false;
    if (numerator) *numerator = found.tick.numerator;
    if (denominator) *denominator = found.tick.denominator;
    return true;
}
