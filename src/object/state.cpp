#include "object/state.hpp"

#include "base/limits.hpp"
#include "function/error_handler.hpp"
#include "value/converter.hpp"
#include "value/format.hpp"

namespace tenon::core {
namespace {

void* field_of(const Property& property, void* data) noexcept {
    return static_cast<char*>(data) + property.field.value_or(0);
}

// Runs the destructors of the first `built` levels, last first. A level is the part of `state` that
// belongs to the type or to one ancestor. Then clears every property field that holds a tn_value.
void destroy_levels(const Entry& entry, const Layout& layout, void* state,
                    std::size_t built) noexcept {
    const std::vector<Level>& levels = layout.storage.levels;
    while (built-- > 0) {
        const Level& level = levels[built];
        if (level.built_by != built || !level.definition->destroy) continue;
        level.definition->destroy(level.data(state));
        report_raised(entry);
    }
    for (const Members::BoundProperty& each : layout.members.properties())
        if (each.property->field && !each.property->shape->plain())
            tn_value_clear(static_cast<tn_value*>(field_of(*each.property, each.data(state))));
    for (const Level& level : levels)
        for (const DataMember& each : level.definition->data_members)
            if (each.is_tn_value())
                tn_value_clear(reinterpret_cast<tn_value*>(static_cast<char*>(level.data(state)) +
                                                           each.offset));
}

// A default does not replace what the constructor has been given.
void set_defaults(const Level& level, void* state, const NamedValues& arguments) {
    for (const Property& property : level.definition->properties)
        if (property.default_value && !arguments.contains(property.name))
            explain([&] { return "the default of " + text_of(property.name); },
                    [&] {
                        write_property(property, level.data(state), property.default_value->get());
                    });
}

void run_constructor(const Definition& type, void* data, const NamedValues& arguments) {
    if (type.construct) type.construct(data);
    if (!type.constructor) return;
    std::array<tn_value, limits::arguments> values{};
    for (std::size_t i = 0; i < type.parameters.size(); ++i)
        values[i] = arguments.at(type.parameters[i].name).get();
    type.constructor(data, values.data());
}

void note_first_values(const Layout& layout, void* state) {
    for (const Level& level : layout.storage.levels)
        for (const DataMember& each : level.definition->data_members) {
            if (each.kind != TN_MEMBER_CARRIED || each.is_tn_value() ||
                each.shape->form == Shape::Form::Time)
                continue;
            const Place place{each.shape, each.native ? each.native->native : &plain_native,
                              static_cast<char*>(level.data(state)) + each.offset};
            if (!place.has_native_parts() &&
                (each.shape->plain() || each.shape->form == Shape::Form::String))
                layout.first_values[each.name] = format(place.load());
        }
}

} // namespace

void construct_state(const Entry& entry, const Layout& layout, void* state,
                     const NamedValues& arguments) {
    const std::vector<Level>& levels = layout.storage.levels;
    if (layout.definition().is_proxy) return;
    std::size_t built = 0;
    try {
        while (built < levels.size()) {
            // A C++ constructor also builds its base classes, so the constructor of level `last`
            // builds all the levels from `first` to `last`.
            const std::size_t first = built;
            const std::size_t last = levels[first].built_by;
            const Definition& type = *levels[last].definition;
            run_constructor(type, levels[last].data(state), arguments);
            entry.check();
            built = last + 1;
            for (std::size_t i = first; i <= last; ++i) set_defaults(levels[i], state, arguments);
            if (type.check_members) type.check_members(levels[last].data(state));
            entry.check();
        }
        if (arguments.empty() && !layout.is_noting_first_values &&
            !layout.is_noting_first_values.exchange(true))
            note_first_values(layout, state);
    } catch (...) {
        destroy_levels(entry, layout, state, built);
        throw;
    }
}

void destroy_state(const Entry& entry, const Layout& layout, void* state) noexcept {
    destroy_levels(entry, layout, state, layout.storage.levels.size());
}

OwnedValue read_property(const Property& property, void* data) {
    const Shape& shape = *property.shape;
    if (!property.field)
        return Converter::marked(call_in_frame(property.getter, data, nullptr), shape);
    const void* const field = field_of(property, data);
    if (shape.plain()) return OwnedValue::copy(load_plain(shape, field));
    const tn_value& value = *static_cast<const tn_value*>(field);
    if (tn_value_kind(value) != TN_KIND_NONE)
        return Converter::marked(OwnedValue::copy(value), shape);
    // A field that has never been set is still zeroed, and reads as an empty list or string.
    return Converter(Rules::State).to_value(Place::of_value(value, &shape), shape);
}

void write_property(const Property& property, void* data, tn_value value) {
    if (!property.field) {
        call_in_frame(property.setter, data, &value);
    } else if (property.shape->plain()) {
        store_plain(*property.shape, value, field_of(property, data));
    } else {
        tn_value& field = *static_cast<tn_value*>(field_of(property, data));
        const OwnedValue old(std::exchange(field, OwnedValue::copy(value).detach()));
    }
}

} // namespace tenon::core
