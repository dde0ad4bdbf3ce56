#include "value/converter.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/ranges.h>

#include "base/suggest.hpp"
#include "value/enumerators.hpp"
#include "value/format.hpp"
#include "value/fresh_members.hpp"
#include "value/numbers.hpp"
#include "value/time_text.hpp"

namespace tenon::core {
namespace {

using Form = Shape::Form;

bool may_be_none(const Shape& shape) noexcept {
    return shape.form == Form::Ref || shape.form == Form::Box || shape.form == Form::Function ||
           shape.form == Form::Handle || shape.form == Form::Optional || shape.form == Form::Any ||
           shape.form == Form::Void;
}

// Returns a tag for a value of the type `shape` with `count` parts, and the size of its data.
std::pair<tn_value, std::size_t> outline_of(const Shape& shape, std::size_t count) noexcept {
    const std::size_t bytes = count * sizeof(tn_value);
    switch (shape.form) {
    case Form::Struct: return {tn_value_struct(shape.id, nullptr), shape.size};
    case Form::Record: return {tn_value_record(shape.id, nullptr), bytes};
    case Form::Map: return {tn_value_map(nullptr, count / 2), bytes};
    case Form::Variant: return {tn_value_variant(shape.id, nullptr), 2 * sizeof(tn_value)};
    default: break;
    }
    if (!shape.is_sequence() || shape.part().form != Form::Number)
        return {tn_value_list(nullptr, count), bytes};
    return {tn_value_array(shape.part().number, nullptr, count), count * shape.part().size};
}

// Says how well a value of this kind suits an alternative of a variant. Zero means not at all.
int suitability(tn_kind kind, const Shape& shape) noexcept {
    const bool is_float = number_info[shape.number].kind == TN_KIND_FLOAT;
    switch (kind) {
    case TN_KIND_NONE:
        return may_be_none(shape) || (shape.form == Form::Tuple && shape.parts.empty());
    case TN_KIND_BOOL: return shape.form == Form::Bool;
    case TN_KIND_INT:
    case TN_KIND_UINT: return shape.form != Form::Number ? 0 : is_float ? 1 : 2;
    case TN_KIND_FLOAT: return shape.form == Form::Number && is_float;
    case TN_KIND_TIME: return shape.is_time();
    case TN_KIND_STRING:
        return shape.form == Form::String ? 2 : shape.form == Form::Enum || shape.is_time();
    case TN_KIND_ARRAY:
    case TN_KIND_LIST: return shape.is_sequence() || shape.form == Form::Tuple;
    case TN_KIND_MAP: return shape.form == Form::Map || shape.has_fields();
    case TN_KIND_OBJECT: return shape.form == Form::Ref;
    case TN_KIND_FUNCTION: return shape.form == Form::Function;
    case TN_KIND_BOXED: return shape.form == Form::Box;
    default: return 0;
    }
}

constexpr std::size_t most_in_small_record = 16;

// Returns true for a C++ record with few fields, none of which is fresh.
TN_INLINE bool is_small_record(const Place& place) noexcept {
    return place.is(TN_NATIVE_PARTS) && place.shape->form == Form::Record && !place.native->fresh &&
           place.shape->parts.size() <= most_in_small_record;
}

// Copies a plain value, a string or a vector of numbers between two C++ objects of one shape.
// Returns false for anything else. Most fields are such, and this is much quicker than convert().
TN_INLINE bool copy_directly(const Place& from, const Place& to) {
    if (from.shape != to.shape || !from.native || !to.native ||
        from.native->form != to.native->form)
        return false;
    if (from.native->form == TN_NATIVE_PLAIN) {
        const std::size_t size = to.shape->size;
        size == 8   ? std::memcpy(to.data, from.data, 8)
        : size == 4 ? std::memcpy(to.data, from.data, 4)
                    : std::memcpy(to.data, from.data, size);
        return true;
    }
    if (from.native->form != TN_NATIVE_WHOLE ||
        (to.shape->form != Form::String && to.shape->form != Form::List))
        return false;
    check_native(to.native->set(to.data, from.native->get(from.data)));
    return true;
}

std::string describe_key(const Place& key) {
    return fmt::format(
        "{:.60}",
        format(key.native ? Converter(Rules::Call).to_value(key, *key.shape).get() : key.load()));
}

} // namespace

bool Converter::Reading::is_sequence() const noexcept {
    if (has_native_parts()) return shape->is_sequence() || shape->form == Form::Tuple;
    return tn_value_kind(value) == TN_KIND_LIST || tn_value_kind(value) == TN_KIND_ARRAY;
}

std::size_t Converter::Reading::alternative() const {
    const std::size_t index = has_native_parts() ? native->count(data) : items_of(value)[0].as.u;
    if (index >= shape->parts.size()) fail(TN_WRONG_STATE, "the variant has no value");
    return index;
}

Parts Converter::Reading::parts() const {
    if (!has_native_parts()) return {value, shape};
    if (shape->form == Form::Variant) alternative(); // This fails if the variant has no value.
    return Parts(*this);
}

void Converter::wrong_type(const Reading& from, const Shape& to) {
    const bool look_alike = from.shape && from.shape->brief() == to.brief();
    fail(TN_WRONG_TYPE, "expected {} but got {}",
         look_alike || (to.plain() && from.holds(Form::Struct, TN_KIND_STRUCT)) ? to.name
                                                                                : to.brief(),
         from.has_native_parts() ? from.shape->brief() : describe(from.value));
}

// Converts a field or an element. Only the outer levels of a deep value are named in an error.
template <class Name>
TN_INLINE void Converter::convert_part(const Place& from, const Place& to, Name name) {
    constexpr std::size_t deepest_named = 8;
    if (copy_directly(from, to)) return;
    if (depth_ > deepest_named) return convert(from, to);
    explain(name, [&] { convert(from, to); });
}

// Gives `to` room for `count` parts, or the alternative of that index, and calls `fill` with them.
template <class Fill> void Converter::build(const Place& to, std::size_t count, Fill fill) {
    check_nesting(++depth_);
    if (to.has_native_parts()) {
        if (to.native->prepare) check_native(to.native->prepare(to.data, count));
        containers_ += to.native->prepare ? 1 : 0;
        fill(Parts(to));
        containers_ -= to.native->prepare ? 1 : 0;
    } else if (to.is(TN_NATIVE_PLAIN)) {
        fill(Parts(to.load(), to.shape));
    } else {
        const auto [like, bytes] = outline_of(*to.shape, count);
        const OwnedValue made = OwnedValue::zeroed(like, bytes);
        if (to.shape->form == Form::Variant)
            *static_cast<tn_value*>(const_cast<void*>(made.get().as.data)) = tn_value_uint(count);
        fill(Parts(made.get(), to.shape));
        if (has_items(like)) made.seal();
        to.store(made.get());
    }
    --depth_;
}

// Does what write_fields() does, in the commonest case. A map may have very many such records.
void Converter::write_small_record(const Place& from, const Place& to) {
    if (!last_matching_ || &last_matching_->from != from.shape || &last_matching_->to != to.shape)
        last_matching_ = &Matching::of(*from.shape, *to.shape);
    const Matching& matching = *last_matching_;
    matching.check_fields(rules_);
    check_nesting(++depth_);
    std::array<const void*, most_in_small_record>
        given; // NOLINT(*-member-init): locate() fills it.
    std::array<const void*, most_in_small_record> fields; // NOLINT(*-member-init)
    from.native->locate(from.data, given.data());
    to.native->locate(to.data, fields.data());
    for (std::size_t i = 0; i < matching.sources.size(); ++i)
        if (const std::uint32_t at = matching.sources[i]; at != Matching::none)
            convert_part(
                {from.shape->parts[at], from.native->parts[at], const_cast<void*>(given[at])},
                {to.shape->parts[i], to.native->parts[i], const_cast<void*>(fields[i])},
                [&] { return "field " + to.shape->labels[i].name; });
    --depth_;
}

void Converter::convert(const Place& from, const Place& to) {
    if (is_small_record(from) && is_small_record(to)) return write_small_record(from, to);
    if (copy_directly(from, to)) return;
    if (from.is(TN_NATIVE_PACKED)) {
        const Temporary packed(from.shape, *from.native->parts[0]);
        check_native(from.native->pack(from.data, packed.place().data));
        convert(packed.place(), to);
    } else if (from.has_native_parts()) {
        const Reading reading{from, tn_value_none()};
        if (from.shape->form != Form::Optional) return write(reading, to);
        const Parts content = reading.parts();
        content.size() > 0 ? convert(content[0], to) : write({{}, tn_value_none()}, to);
    } else {
        Reading reading{from, from.load()};
        const Shape*& shape = reading.shape;
        // A field of a C state that has never been set is still zeroed.
        if (reading.is_none() && shape && !may_be_none(*shape) && rules_ == Rules::State)
            return write_zero(to);
        while (shape && shape->form == Form::Optional) shape = &shape->part();
        reading.value = with_mark(reading.value, shape);
        if (tn_value_shape(reading.value) != 0) shape = &shape_of(reading.value);
        if (reading.is_none() || (shape && shape->form == Form::Any)) shape = nullptr;
        write(reading, to);
    }
}

OwnedValue Converter::to_value(const Place& from, const Shape& shape) {
    OwnedValue result;
    static_assert(sizeof result == sizeof(tn_value));
    convert(from, {&shape, nullptr, &result});
    return result;
}

void Converter::write(const Reading& from, const Place& to) {
    if (to.is(TN_NATIVE_PACKED)) {
        const Temporary packed(to.shape, *to.native->parts[0]);
        write(from, packed.place());
        return check_native(to.native->unpack(to.data, packed.place().data));
    }
    if (rules_ == Rules::Dynamic && !from.has_native_parts())
        if (OwnedValue made; transform(from.value, *to.shape, made))
            return to.has_native_parts() ? convert(Place::of_value(made.get(), to.shape), to)
                                         : to.store(made.get());
    switch (to.shape->form) {
    case Form::Any: return write_any(from, to);
    case Form::Optional: return write_optional(from, to);
    case Form::List:
    case Form::Array:
    case Form::Set:
    case Form::Tuple: return write_sequence(from, to);
    case Form::Map: return write_map(from, to);
    case Form::Struct:
    case Form::Record: return write_record(from, to);
    case Form::Variant: return write_variant(from, to);
    case Form::Ref:
    case Form::Box:
    case Form::Function:
    case Form::Handle: return write_handle(from, to);
    default: return to.store(scalar(from, *to.shape));
    }
}

tn_value Converter::scalar(const Reading& from, const Shape& to) const {
    const tn_value value = from.value;
    const tn_kind kind = tn_value_kind(value);
    std::optional<tn_value> fitted;
    if (to.form == Form::Enum) return enumerator(from, to);
    if (to.form == Form::Number && is_number(value)) {
        fitted = fit_number(value, to.number, rules_ != Rules::State);
    } else if (to.is_time() && kind == TN_KIND_STRING) {
        return parse_time(text_of(value), to);
    } else if (to.is_time() && is_number(value)) {
        fitted = fit_time(value, to.tick, to);
    } else if (kind == TN_KIND_TIME && from.shape->form == to.form &&
               from.shape->subject == to.subject) {
        fitted = fit_time(ticks_of(value), from.shape->tick, to);
        if (fitted && rules_ == Rules::State &&
            !is_same_time(ticks_of(value), from.shape->tick, *fitted, to))
            fitted.reset();
    } else if ((to.form == Form::Bool && kind == TN_KIND_BOOL && value.as.u <= 1) ||
               (to.form == Form::String && kind == TN_KIND_STRING) ||
               (to.form == Form::Void && from.is_none())) {
        return value;
    } else {
        wrong_type(from, to);
    }
    if (!fitted) fail(TN_OUT_OF_RANGE, "{} does not fit {}", format(value), to.name);
    return *fitted;
}

tn_value Converter::enumerator(const Reading& from, const Shape& to) const {
    if (tn_value_kind(from.value) == TN_KIND_STRING)
        return enumerator_named(text_of(from.value), to);
    if (!is_number(from.value)) wrong_type(from, to);
    if (from.shape && from.shape != &to && from.shape->form == Form::Enum)
        return translate_enumerator(from.value, to);
    const std::optional<tn_value> number = fit_number(from.value, to.number, false);
    if (!number)
        fail(TN_OUT_OF_RANGE, "{} does not fit {}", format(from.value),
             number_info[to.number].name);
    const bool is_trusted = to.is_open || (from.shape == &to && rules_ != Rules::Dynamic);
    if (!is_trusted && !to.enumerator(number->as.u)) no_enumerator(format(from.value), to);
    return tn_value_enumerator(to.id, *number);
}

void Converter::write_any(const Reading& from, const Place& to) {
    const bool is_complete = !from.has_native_parts() && (!from.shape || !from.shape->needs_marks);
    to.store(is_complete ? from.value : to_value(from, *from.shape).get());
}

void Converter::write_optional(const Reading& from, const Place& to) {
    if (!to.has_native_parts())
        return from.is_none() ? to.store(from.value)
                              : write(from, {&to.shape->part(), nullptr, to.data});
    check_native(to.native->prepare(to.data, from.is_none() ? 0 : 1));
    if (!from.is_none()) write(from, Parts(to)[0]);
}

// A connection or another C++ handle has no tn_value, so it is copied only between C++ objects.
void Converter::write_handle(const Reading& from, const Place& to) const {
    const Form form = to.shape->form;
    if (form == Form::Handle) {
        if (!from.is_none() && from.shape != to.shape) wrong_type(from, *to.shape);
        if (from.native && !to.native) omit_handle(from);
        if (from.native && to.native && !from.is_none() && !keeps_handle(from, to))
            check_native(to.native->unpack(to.data, from.data));
        return;
    }
    const tn_kind kind = form == Form::Ref   ? TN_KIND_OBJECT
                         : form == Form::Box ? TN_KIND_BOXED
                                             : TN_KIND_FUNCTION;
    if (from.is_none()) return to.store(from.value);
    if (tn_value_kind(from.value) != kind || !accepts(from.value, *to.shape))
        wrong_type(from, *to.shape);
    if (!keeps_handle(from, to)) to.store(from.value);
}

// Has `write_key` make a key, adds it to the C++ set or map `to`, and returns the address of the
// key's new value. `name` says which key it is.
template <class Write, class Name>
void* Converter::insert(const Place& to, Write write_key, Name name) {
    const Temporary key(&to.shape->part(), *to.native->parts[0]);
    write_key(key.place());
    void* added = nullptr;
    check_native(to.native->insert(to.data, key.place().data, &added));
    if (!added) fail(TN_ALREADY_EXISTS, "the {} occurs twice", name());
    return added;
}

// Gives the sequence `to` that many elements, and calls `write_one` with each index and place.
// `name` names the element of an index.
template <class Write, class Name>
void Converter::write_elements(const Place& to, std::size_t count, Write write_one, Name name) {
    if (!to.native || !to.native->insert)
        return build(to, count, [&](const Parts& places) {
            for (std::size_t i = 0; i < count; ++i) write_one(i, places[i]);
        });
    check_nesting(++depth_);
    check_native(to.native->prepare(to.data, count));
    ++containers_;
    for (std::size_t i = 0; i < count; ++i)
        insert(to, [&](const Place& key) { write_one(i, key); }, [&] { return name(i); });
    --containers_;
    --depth_;
}

void Converter::write_entries_as_pairs(const Reading& from, const Place& to) {
    const Parts entries = from.parts();
    const auto name = [&](std::size_t i) { return "key " + describe_key(entries[2 * i]); };
    const auto write_pair = [&](std::size_t i, const Place& pair) {
        build(pair, 2, [&](const Parts& halves) {
            for (std::size_t half = 0; half < 2; ++half)
                convert_part(entries[2 * i + half], halves[half], [&] { return name(i); });
        });
    };
    const Shape& shape = *to.shape;
    if (shape.form == Form::Array && shape.length != entries.size() / 2)
        fail(TN_OUT_OF_RANGE, "expected {} elements but got {}", shape.length, entries.size() / 2);
    if (to.has_native_parts() && to.native->parts[0]->form != TN_NATIVE_PACKED)
        return write_elements(to, entries.size() / 2, write_pair, name);
    OwnedValue pairs;
    write_elements({&shape, nullptr, &pairs}, entries.size() / 2, write_pair, name);
    convert(Place::of_value(pairs.get(), &shape), to);
}

void Converter::write_sequence(const Reading& from, const Place& to) {
    const Shape& shape = *to.shape;
    if (from.holds(Form::Map, TN_KIND_MAP) && shape.is_sequence() &&
        shape.part().form == Form::Tuple && shape.part().parts.size() == 2)
        return write_entries_as_pairs(from, to);
    if (from.is_none() && shape.parts.empty()) return write_zero(to);
    if (!from.is_sequence()) wrong_type(from, shape);
    const Parts items = from.parts();
    const std::size_t wanted = shape.form == Form::Array   ? shape.length
                               : shape.form == Form::Tuple ? shape.parts.size()
                                                           : items.size();
    if (items.size() != wanted)
        fail(TN_OUT_OF_RANGE, "expected {} element{} but got {}", wanted, wanted == 1 ? "" : "s",
             items.size());

    const tn_value numbers = items.as_array();
    const bool is_same_array =
        shape.is_sequence() && numbers.as.data && items[0].shape == &shape.part();
    if (is_same_array && !to.has_native_parts()) return to.store(numbers);
    const bool is_set = to.native && to.native->insert;
    if (is_same_array && to.is(TN_NATIVE_CONTIGUOUS) &&
        to.native->parts[0]->form == TN_NATIVE_PLAIN)
        return build(to, items.size(), [&](const Parts& places) {
            std::memcpy(places[0].data, numbers.as.data, items.size() * shape.part().size);
        });
    const auto name = [&](std::size_t i) {
        return is_set ? "key " + describe_key(items[i]) : fmt::format("element {}", i);
    };
    const auto write_one = [&](std::size_t i, const Place& place) {
        convert_part(items[i], place, [&] { return name(i); });
    };
    write_elements(to, items.size(), write_one, name);
}

// `entries` has the place of each key, followed by that of its value.
template <class Entries> void Converter::write_entries(const Entries& entries, const Place& to) {
    const auto name = [&](std::size_t i) { return "key " + describe_key(entries[i - i % 2]); };
    const auto write_half = [&](std::size_t i, const Place& place) {
        convert_part(entries[i], place, [&] { return name(i); });
    };
    if (!to.has_native_parts())
        return build(to, entries.size(), [&](const Parts& places) {
            for (std::size_t i = 0; i < entries.size(); ++i) write_half(i, places[i]);
        });
    check_nesting(++depth_);
    check_native(to.native->prepare(to.data, entries.size() / 2));
    ++containers_;
    for (std::size_t i = 0; i < entries.size(); i += 2) {
        void* const value =
            insert(to, [&](const Place& key) { write_half(i, key); }, [&] { return name(i); });
        write_half(i + 1, {&to.shape->part(1), to.native->parts[1], value});
    }
    --containers_;
    --depth_;
}

void Converter::write_map(const Reading& from, const Place& to) {
    if (from.holds(Form::Map, TN_KIND_MAP)) return write_entries(from.parts(), to);
    if (!from.is_sequence()) wrong_type(from, *to.shape);
    // C++ pairs are read where they are, since a tn_value cannot hold every handle.
    const bool has_native_pairs = from.has_native_parts() && from.shape->is_sequence() &&
                                  from.shape->part().form == Form::Tuple &&
                                  from.shape->part().parts.size() == 2 &&
                                  from.native->parts[0]->form == TN_NATIVE_PARTS;
    const Shape& any_pairs = Shape::parse("list<tuple<any,any>>");
    const OwnedValue copy = has_native_pairs ? OwnedValue() : to_value(from, any_pairs);
    const Parts pairs = has_native_pairs ? from.parts() : Parts(copy.get(), &any_pairs);
    std::vector<Place> entries;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const Parts halves =
            has_native_pairs ? Parts(pairs[i]) : Parts(pairs[i].load(), pairs[i].shape);
        entries.insert(entries.end(), {halves[0], halves[1]});
    }
    write_entries(entries, to);
}

// Writes a struct or a record, and minds the fresh fields that either side may have.
void Converter::write_record(const Reading& from, const Place& to) {
    const auto has_fresh = [](const Place& place) { return place.native && place.native->fresh; };
    if (TN_LIKELY(!has_fresh(from) && !has_fresh(to))) return write_fields(from, to);
    std::vector<Place> fields;
    std::vector<InnerPointers> pointers;
    if (has_fresh(to)) {
        const Parts parts(to);
        for (std::size_t i = 0; i < parts.size(); ++i) fields.push_back(parts[i]);
        for (const FreshMember& each : fresh_fields_of(to))
            if (each.native->any_pointer) pointers.emplace_back(fields, *each.native, each.owner);
    }
    has_fresh(from) ? read_record(from, [&] { write_fields(from, to); }) : write_fields(from, to);
    for (const InnerPointers& each : pointers)
        if (each.dangle(fields, false))
            fail(TN_MISMATCH,
                 "the fresh field {} of {} points into another field, whose contents are replaced; "
                 "store an index or a key instead",
                 each.name(), to.shape->subject);
}

void Converter::write_fields(const Reading& from, const Place& to) {
    const Shape& shape = *to.shape;
    if (from.holds(Form::Map, TN_KIND_MAP)) {
        const OwnedValue map = from.has_native_parts() ? to_value(from, *from.shape) : OwnedValue();
        const Parts entries(from.has_native_parts() ? map.get() : from.value, from.shape);
        return build(to, shape.parts.size(),
                     [&](const Parts& fields) { write_named_fields(entries, shape, fields); });
    }
    const bool has_fields =
        from.holds(Form::Record, TN_KIND_RECORD) || tn_value_kind(from.value) == TN_KIND_STRUCT;
    if (!has_fields ||
        (from.shape->plain() && shape.plain() && from.shape->subject != shape.subject))
        wrong_type(from, shape);
    const Parts given = from.parts();
    const Matching& matching = Matching::of(*from.shape, shape);
    matching.check_fields(rules_);
    build(to, shape.parts.size(), [&](const Parts& fields) {
        for (std::size_t i = 0; i < fields.size(); ++i) {
            if (matching.sources[i] != Matching::none)
                convert_part(given[matching.sources[i]], fields[i],
                             [&] { return "field " + shape.labels[i].name; });
            else if (!fields[i].native)
                write_zero(fields[i]);
        }
    });
}

// Fills the fields of a struct or a record from a map whose keys are their names.
void Converter::write_named_fields(const Parts& entries, const Shape& shape, const Parts& fields) {
    std::vector<bool> is_given(fields.size());
    for (std::size_t at = 0; at < entries.size(); at += 2) {
        const std::string name = format(entries[at].load());
        const std::size_t i = shape.index_of(name);
        if (i == fields.size()) {
            std::vector<std::string_view> names;
            names.reserve(shape.labels.size());
            for (const Shape::Label& each : shape.labels) names.emplace_back(each.name);
            fail(TN_NOT_FOUND, "{} has no field {:.60}{}", shape.subject, name,
                 suggest(name, names));
        }
        if (is_given[i]) fail(TN_INVALID_ARGUMENT, "field {} is given twice", name);
        is_given[i] = true;
        convert_part(entries[at + 1], fields[i], [&] { return "field " + name; });
    }
    for (std::size_t i = 0; i < fields.size(); ++i)
        if (!is_given[i] && shape.part(i).form != Form::Optional)
            fail(TN_INVALID_ARGUMENT, "field {} is missing", shape.labels[i].name);
}

// Returns the index of the alternative that a value which is no variant belongs in.
std::size_t Converter::choose_alternative(const Reading& from, const Shape& variant) {
    std::vector<int> scores;
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < variant.parts.size(); ++i) {
        const Shape& part = variant.part(i);
        const bool has_its_name = from.shape && from.shape->brief() == part.brief();
        scores.push_back(has_its_name              ? 3
                         : from.has_native_parts() ? 0
                                                   : suitability(tn_value_kind(from.value), part));
        names.emplace_back(variant.labels[i].name);
    }
    const auto best = std::ranges::max_element(scores);
    if (*best == 0) wrong_type(from, variant);
    if (std::ranges::count(scores, *best) > 1 && variant.subject != "expected")
        fail(TN_AMBIGUOUS, "say which of {} it is, as in {{{}: ...}}",
             fmt::to_string(fmt::join(names, ", ")),
             names[static_cast<std::size_t>(best - scores.begin())]);
    return static_cast<std::size_t>(best - scores.begin());
}

// Besides a variant, this takes a map whose only key names an alternative, or a bare value.
void Converter::write_variant(const Reading& from, const Place& to) {
    const Shape& shape = *to.shape;
    const auto write_alternative = [&](std::size_t index, const Place& content) {
        build(to, index, [&](const Parts& chosen) {
            convert_part(content, chosen[0],
                         [&] { return "alternative " + shape.labels[index].name; });
        });
    };
    if (from.holds(Form::Variant, TN_KIND_VARIANT)) {
        const std::uint32_t index = Matching::of(*from.shape, shape).targets[from.alternative()];
        if (index == Matching::none)
            fail(TN_OUT_OF_RANGE, "{} has no alternative {}", shape.brief(),
                 from.shape->labels[from.alternative()].name);
        return write_alternative(index, from.parts()[0]);
    }
    if (tn_value_kind(from.value) == TN_KIND_MAP && tn_value_size(from.value) == 1)
        if (const std::size_t index = shape.index_of(format(items_of(from.value)[0]));
            index < shape.parts.size())
            return write_alternative(index, from.parts()[1]);
    const std::size_t index = choose_alternative(from, shape);
    build(to, index, [&](const Parts& chosen) { write(from, chosen[0]); });
}

// Writes the value that C code would get from zeroed memory: zero, none or an empty container.
void Converter::write_zero(const Place& to) {
    const Shape& shape = *to.shape;
    if (to.native || may_be_none(shape)) return;
    if (shape.form == Form::String) return to.store(tn_value_string("", 0));
    if (shape.plain()) return to.store(load_plain(shape, std::vector<char>(shape.size).data()));
    const bool has_fixed_parts = shape.form == Form::Record || shape.form == Form::Tuple;
    build(to, has_fixed_parts ? shape.parts.size() : shape.length, [&](const Parts& places) {
        for (std::size_t i = 0; i < places.size(); ++i) write_zero(places[i]);
    });
}

} // namespace tenon::core
