#include "type/storage.hpp"

#include <algorithm>
#include <numeric>

#include "base/align.hpp"
#include "base/failure.hpp"

namespace tenon::core {
namespace {

void check_fields(const Definition& definition, Extent within) {
    for (const DataMember& each : definition.data_members)
        if (each.offset > within.size || each.size > within.size - each.offset)
            fail(TN_INVALID_ARGUMENT, "the field {} lies outside its state", text_of(each.name));
    for (const Property& property : definition.properties) {
        if (!property.field) continue;
        const Shape& shape = *property.shape;
        const Extent field = shape.plain() ? Extent{shape.size, shape.alignment}
                                           : Extent{sizeof(tn_value), alignof(tn_value)};
        if (*property.field > within.size || field.size > within.size - *property.field)
            fail(TN_INVALID_ARGUMENT, "the field of property {} lies outside its state",
                 text_of(property.name));
        if (!shape.plain() &&
            (*property.field % field.alignment != 0 || within.alignment < field.alignment))
            fail(TN_INVALID_ARGUMENT, "the field of property {} is not aligned",
                 text_of(property.name));
    }
}

struct ListedField {
    std::string_view name;
    std::size_t offset;
    std::size_t size;
    const Shape* property_shape; // It is null for a data member.
};

std::vector<ListedField> listed_fields(const Definition& definition) {
    std::vector<ListedField> fields;
    fields.reserve(definition.data_members.size() + definition.properties.size());
    for (const DataMember& each : definition.data_members)
        fields.push_back({text_of(each.name), each.offset, each.size, nullptr});
    for (const Property& each : definition.properties)
        if (each.field)
            fields.push_back({text_of(each.name), *each.field,
                              each.shape->plain() ? each.shape->size : sizeof(tn_value),
                              each.shape});
    return fields;
}

// Returns true if `own` seems to be the ancestor's field `theirs`, or a part of it, listed again on
// purpose. A data member has its field's name, such as "base.count". A property may have any name,
// so it passes if its type fits, unless the child's TN_STATE would then add nothing to the state.
bool exposes(const ListedField& own, const ListedField& theirs, bool adds_state) {
    if (own.offset < theirs.offset || own.offset + own.size > theirs.offset + theirs.size)
        return false;
    const auto dotted = [](std::string_view name) { return '.' + std::string(name) + '.'; };
    if (dotted(own.name).find(dotted(theirs.name)) != std::string::npos) return true;
    const Shape* const whole = theirs.property_shape;
    return adds_state && own.property_shape && whole &&
           (own.property_shape == whole || whole->form == Shape::Form::Struct);
}

} // namespace

void check_overlap(const Definition& own, const Definition& ancestor) {
    // A type without TN_STATE has no field of its own in the state.
    if (own.state.size == 0 || ancestor.state.size == 0) return;
    const std::vector<ListedField> inherited = listed_fields(ancestor);
    for (const ListedField& field : listed_fields(own))
        for (const ListedField& theirs : inherited)
            if (field.offset < theirs.offset + theirs.size &&
                theirs.offset < field.offset + field.size &&
                !exposes(field, theirs, own.state.size > ancestor.state.size))
                fail(TN_INVALID_ARGUMENT,
                     "the field {} of {} overlaps the field {} of {}; rebuild it with that type's "
                     "present struct, or use a getter and a setter if they are the same field",
                     field.name, own.label, theirs.name, ancestor.label);
}

std::vector<std::size_t> check_every_field_is_listed(const Definition& own, std::size_t inherited,
                                                     bool may_have_shrunk) {
    const Extent whole = own.state.size > 0 ? own.state : own.private_data;
    if (!own.lists_every_field || own.saves || whole.size == 0) return {};
    if (own.state.size > 0 && own.private_data.size > 0)
        fail(TN_INVALID_ARGUMENT, "a reload would lose its private data, since only fields of its "
                                  "state can be listed; use one struct, or add a save hook");
    std::size_t end = own.state.size > 0 ? inherited : 0;
    std::vector<ListedField> fields = listed_fields(own);
    std::erase_if(fields, [end](const ListedField& each) { return each.offset < end; });
    std::ranges::sort(fields, {}, &ListedField::offset);
    fields.push_back({"", whole.size, 0, nullptr});
    if (may_have_shrunk && end > 0) end = fields.front().offset;

    std::vector<std::size_t> unlisted;
    std::string place = "at the start";
    for (const ListedField& each : fields) {
        // Padding is shorter than the alignment of what follows it, which divides that offset.
        if (each.offset >= end + std::gcd(each.offset, whole.alignment))
            fail(TN_INVALID_ARGUMENT,
                 "a reload would lose a field {} of its struct, at offset {} or soon after; list "
                 "that field with TN_CARRY, TN_KEEP or TN_FRESH",
                 place, end);
        for (std::size_t at = end; at < each.offset; ++at) unlisted.push_back(at);
        if (each.offset + each.size < end) continue;
        place = fmt::format("after the field {}", each.name);
        end = each.offset + each.size;
    }
    return unlisted;
}

void Storage::extend(const Definition& definition) {
    const Extent& state = definition.state;
    const Extent& own = definition.private_data;
    if (state.size != 0 && state.size < state_size_)
        fail(TN_INVALID_ARGUMENT, "its state has {} bytes, and its parent's {}", state.size,
             state_size_);
    state_size_ = std::max(state_size_, state.size);
    alignment = std::max({alignment, state.alignment, own.alignment});

    if (!definition.embedded_parent) inherited_private_size_ = private_size_;
    private_size_ = align_up(inherited_private_size_ + own.size, own.alignment);
    const auto private_offset = -static_cast<std::ptrdiff_t>(private_size_);
    if (definition.embedded_parent) embed_parent(definition, private_offset);
    const bool gets_private = state.size == 0 && own.size > 0;
    check_fields(definition, gets_private ? own : Extent{state_size_, alignment});
    levels.push_back(
        {&definition, gets_private ? private_offset : 0, private_offset, levels.size()});

    prefix = align_up(private_size_, alignment);
    size = prefix + state_size_;
}

// Handles a type whose parent is its C++ base class, so that the parent's data lies inside the
// type's own private data. `offset` is where that private data starts, relative to the state
// pointer. This shifts the offsets of the parent, and of the parent's own base classes, to match.
void Storage::embed_parent(const Definition& definition, std::ptrdiff_t offset) {
    const Level parent = levels.back();
    const std::size_t at = definition.embedded_parent.value_or(0);
    const std::size_t room = definition.private_data.size;
    if (parent.offset == 0 || at > room || parent.definition->private_data.size > room - at)
        fail(TN_INVALID_ARGUMENT, "its private data does not hold that of {}",
             parent.definition->name);
    const std::ptrdiff_t shift = offset + static_cast<std::ptrdiff_t>(at) - parent.offset;
    for (Level& level : levels) {
        if (level.built_by != parent.built_by) continue;
        level.offset += shift;
        level.private_offset += shift;
        level.built_by = levels.size();
    }
}

} // namespace tenon::core
