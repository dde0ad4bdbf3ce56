#include "object/state.hpp"

#include "convert/convert.hpp"
#include "convert/parse.hpp"
#include "function/error_handler.hpp"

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
}

void set_defaults(const Level& level, void* state) {
    for (const Property& property : level.definition->properties)
        if (property.default_value)
            explain([&] { return "the default of " + text_of(property.name); },
                    [&] {
                        write_property(property, level.data(state), property.default_value->get());
                    });
}

} // namespace

void construct_state(const Entry& entry, const Layout& layout, void* state) {
    const std::vector<Level>& levels = layout.storage.levels;
    std::size_t built = 0;
    try {
        while (built < levels.size()) {
            // A C++ constructor also builds its base classes, so the constructor of level `last`
            // builds all the levels from `first` to `last`.
            const std::size_t first = built;
            const std::size_t last = levels[first].built_by;
            if (const StateHook construct = levels[last].definition->construct)
                construct(levels[last].data(state));
            entry.check();
            built = last + 1;
            for (std::size_t i = first; i <= last; ++i) set_defaults(levels[i], state);
        }
    } catch (...) {
        destroy_levels(entry, layout, state, built);
        throw;
    }
}

void destroy_state(const Entry& entry, const Layout& layout, void* state) noexcept {
    destroy_levels(entry, layout, state, layout.storage.levels.size());
}

OwnedValue read_property(const Property& property, void* data) {
    if (!property.field) return call_in_frame(property.getter, data, nullptr);
    const Shape& shape = *property.shape;
    const void* const field = field_of(property, data);
    if (shape.plain()) return OwnedValue::copy(load_plain(shape, field));
    const tn_value value = *static_cast<const tn_value*>(field);
    if (tn_value_kind(value) != TN_KIND_NONE || conforms(value, shape))
        return OwnedValue::copy(value);
    // A field that has never been set is still zeroed, and reads as an empty list or string.
    return parse(shape.form == Shape::Form::List ? "[]" : "", shape);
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
