#include "object/arguments.hpp"

#include "convert/range.hpp"
#include "object/state_access.hpp"
#include "value/format.hpp"

namespace tenon::core {
namespace {

struct FirstArguments final : Attachment {
    static constexpr AttachmentKey key = AttachmentKey::FirstArguments;
    using Attachment::Attachment;

    // Only the thread that constructs a state for the object writes these, while no call can run.
    NamedValues values;
};

// Returns the readable property called `name`, or else the member called so, with or without a
// final underscore.
std::optional<StateItem> holder_of(const Layout& layout, tn_quark name) {
    if (const Members::BoundProperty* const found = layout.members.property(name);
        found && !found->property->is_link() && found->property->is_readable())
        return StateItem{found->property, layout.storage.levels[found->level].definition};
    const tn_quark with_underscore = find_quark(text_of(name) + '_');
    for (const StateItem& each : state_items(lineage_of(layout)))
        if (each.is(TN_MEMBER_CARRIED) && (each.is_called(name) || each.is_called(with_underscore)))
            return each;
    return std::nullopt;
}

// A member that has another type or value, such as `path_(path + ".log")`, means something else.
bool is_held(const Parameter& parameter, tn_value value, const Layout& layout, void* state) {
    const std::optional<StateItem> holder = holder_of(layout, parameter.name);
    if (!holder || holder->property) return holder.has_value();
    return holder->shape() == parameter.shape &&
           format(ItemAccess(*holder, &layout).read(state).get()) == format(value);
}

OwnedValue argument_for(const Parameter& parameter, const Layout& layout, Rules rules,
                        std::optional<OwnedValue> given) {
    const Members::BoundProperty* const namesake = layout.members.property(parameter.name);
    if (!given && namesake && namesake->property->default_value)
        given = OwnedValue::copy(namesake->property->default_value->get());
    if (!given && parameter.shape->form != Shape::Form::Optional)
        fail(TN_INVALID_ARGUMENT, "its constructor needs the argument {}, of type {}{}",
             text_of(parameter.name), parameter.shape->brief(),
             rules == Rules::State
                 ? "; make it a std::optional, or give a property of its name a default"
                 : "");
    const tn_value value = given ? given->get() : tn_value_none();
    return explain(
        [&] { return "argument " + text_of(parameter.name); },
        [&] {
            CheckingConverter converter(rules, layout.owner().runtime());
            OwnedValue converted = convert_for_state(converter, Place::of_value(value, nullptr),
                                                     *parameter.shape, parameter.native);
            if (rules != Rules::State && namesake && namesake->property->shape == parameter.shape)
                check_range(*namesake->property, converted.get());
            return converted;
        });
}

} // namespace

std::vector<const Parameter*> parameters_of(const Layout& layout) {
    std::vector<const Parameter*> all;
    const std::vector<Level>& levels = layout.storage.levels;
    for (std::size_t i = 0; i < levels.size(); ++i)
        // The type of a proxy lists its ancestors' arguments again.
        if (layout.definition().is_proxy ? i == layout.level() : levels[i].built_by == i)
            for (const Parameter& each : levels[i].definition->parameters) all.push_back(&each);
    return all;
}

NamedValues collect_arguments(const Layout& layout, Rules rules,
                              const std::function<std::optional<OwnedValue>(tn_quark)>& find) {
    NamedValues arguments;
    for (const Parameter* each : parameters_of(layout)) {
        const auto [entry, is_new] =
            arguments.try_emplace(each->name, argument_for(*each, layout, rules, find(each->name)));
        if (!is_new && !conforms(entry->second.get(), *each->shape))
            fail(TN_MISMATCH, "it and an ancestor have arguments called {}, of different types",
                 text_of(each->name));
    }
    return arguments;
}

NamedValues arguments_for_new_state(const Layout& next,
                                    const std::function<std::optional<OwnedValue>(tn_quark)>& old) {
    return collect_arguments(next, Rules::State, [&](tn_quark name) {
        std::optional<OwnedValue> value = old(name);
        for (const Definition* level : lineage_of(next))
            for (const auto& [renamed, old_name] : level->old_names)
                if (!value && (renamed == name || text_of(renamed) == text_of(name) + '_'))
                    value = old(old_name);
        return value;
    });
}

NamedValues arguments_to_remember(Object& object, const Layout& layout, void* state,
                                  const NamedValues& arguments) {
    NamedValues remembered;
    if (const FirstArguments* const first = find_attachment<FirstArguments>(object))
        for (const auto& [name, value] : first->values)
            if (!arguments.contains(name)) remembered[name] = OwnedValue::copy(value.get());
    for (const Parameter* each : parameters_of(layout))
        if (const tn_value value = arguments.at(each->name).get();
            !is_held(*each, value, layout, state))
            remembered[each->name] = OwnedValue::copy(value);
    if (!remembered.empty()) attachment<FirstArguments>(object);
    return remembered;
}

void swap_remembered_arguments(const Object& object, NamedValues& arguments) noexcept {
    if (FirstArguments* const first = find_attachment<FirstArguments>(object))
        first->values.swap(arguments);
}

std::optional<OwnedValue> current_argument(Object& object, const Layout& layout, tn_quark name) {
    const std::optional<StateItem> holder = holder_of(layout, name);
    const FirstArguments* const first = find_attachment<FirstArguments>(object);
    if (first && first->values.contains(name) && !(holder && holder->property))
        return OwnedValue::copy(first->values.at(name).get());
    if (holder) return ItemAccess(*holder, &layout).read(object.state);
    return std::nullopt;
}

void forget_arguments(const Object& object) noexcept {
    if (FirstArguments* const first = find_attachment<FirstArguments>(object))
        first->values.clear();
}

} // namespace tenon::core
