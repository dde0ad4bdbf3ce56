#include "type/storage.hpp"

#include <algorithm>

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

} // namespace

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
