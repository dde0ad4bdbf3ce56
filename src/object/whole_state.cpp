#include "object/whole_state.hpp"

#include <algorithm>

#include <tenon/source.h>
#include <tenon/state.h>

#include "function/proxy.hpp"
#include "object/arguments.hpp"
#include "object/saved.hpp"
#include "object/state_access.hpp"
#include "type/class.hpp"

namespace tenon::core {
namespace {

// A source in a state calls the object that the state came from, so a new object keeps its own. It
// also keeps its own queue or the like, if that in the state belongs to another process.
class NewObjectConverter final : public CheckingConverter {
public:
    NewObjectConverter() noexcept : CheckingConverter(Rules::State) {}

private:
    bool keeps_handle(const Place& from, const Place& to) const override {
        return to.shape->subject == TN_TYPE_SOURCE || is_foreign_dispatch_object(from, to);
    }
};

// Reads a state's members, holding the mutexes of each struct in it while it reads that struct.
class LockingConverter final : public Converter {
public:
    LockingConverter() noexcept : Converter(Rules::State) {}

private:
    void read_record(const Place& record, const std::function<void()>& read) const override {
        const LockedMembers locked(fresh_fields_of(record));
        read();
    }
};

// A state has no connections, and its sources are another object's.
bool holds_only_handles(const Shape& shape) noexcept {
    if (shape.is_sequence() || shape.form == Shape::Form::Map ||
        shape.form == Shape::Form::Optional)
        return holds_only_handles(*shape.parts.back());
    return shape.form == Shape::Form::Handle || shape.subject == TN_TYPE_SOURCE;
}

void check_reloadable(const Layout& layout) {
    if (!layout.parent || !is_reloadable(lineage_of(layout), true))
        fail(TN_WRONG_TYPE, "{} is not reloadable, so Tenon does not know all of its state",
             layout.name());
}

// Returns the carried items under the names that they have in a state. If an ancestor in another
// binary has a member of the same name, the derived type's is called "type.member".
std::vector<std::pair<std::string, ItemAccess>> named_items(const Layout& layout) {
    std::vector<std::pair<std::string, ItemAccess>> named;
    for (const StateItem& each : state_items(lineage_of(layout))) {
        if (!each.is(TN_MEMBER_CARRIED)) continue;
        std::string name = text_of(each.name());
        if (std::ranges::count(named, name, &std::pair<std::string, ItemAccess>::first) > 0)
            name = fmt::format("{}.{}",
                               (each.property ? each.property_type : each.member_type)->name, name);
        named.emplace_back(name, ItemAccess(each, &layout));
    }
    return named;
}

// Getters may take the object's mutexes themselves, so they run before this does.
std::vector<OwnedValue> read_items(const std::vector<std::pair<std::string, ItemAccess>>& items,
                                   const Layout& layout, void* state) {
    std::vector<OwnedValue> values(items.size());
    const auto read_all = [&](bool are_in_memory) {
        for (std::size_t i = 0; i < items.size(); ++i) {
            const ItemAccess& item = items[i].second;
            if (item.is_in_memory() != are_in_memory) continue;
            values[i] = explain([&] { return "cannot read " + items[i].first; },
                                [&] {
                                    return are_in_memory ? LockingConverter().to_value(
                                                               item.place(state), *item.shape())
                                                         : item.read(state);
                                });
        }
    };
    read_all(false);
    std::vector<FreshMember> fresh;
    for (const StateItem& each : state_items(lineage_of(layout)))
        if (each.member && each.member->fresh)
            fresh.push_back(ItemAccess(each, &layout).fresh(state));
    explain([&] { return "cannot read the state of a " + layout.name(); },
            [&] {
                const LockedMembers locked(std::move(fresh));
                read_all(true);
            });
    return values;
}

OwnedValue read_whole_state(const Entry& entry) {
    Object& object = Object::from(entry.frame().object);
    const Layout& layout = layout_or_empty(entry);
    check_reloadable(layout);
    tn_saved saved;
    run_save_hooks(entry, layout, object.state, saved);

    MapBuilder entries;
    const auto items = named_items(layout);
    for (const Parameter* each : parameters_of(layout)) {
        const std::string& name = text_of(each->name);
        if (std::ranges::count(items, name, &std::pair<std::string, ItemAccess>::first) == 0 &&
            !saved.values.contains(name))
            entries.add(name, current_argument(object, layout, each->name).value_or(OwnedValue()));
    }
    std::vector<OwnedValue> values = read_items(items, layout, object.state);
    for (std::size_t i = 0; i < items.size(); ++i)
        entries.add(items[i].first, std::move(values[i]));
    // A saved value comes after a member of the same name, if there is one.
    for (auto& [name, value] : saved.values) entries.add(name, std::move(value));
    return entries.build();
}

} // namespace

void check_whole_state(const Layout& layout, tn_value state) {
    check_reloadable(layout);
    if (!conforms(state, Shape::parse("map<str,any>")))
        fail(TN_WRONG_TYPE, "the state is not a map from names to values");
}

void apply_whole_state(const Entry& entry, tn_value state, const NamedValues& arguments) {
    void* const data = entry.frame().object->state;
    const Layout& layout = layout_of(entry);
    const Lineage lineage = lineage_of(layout);
    auto items = named_items(layout);
    NewObjectConverter converter;
    tn_saved rest;
    const std::span<const tn_value> entries = items_of(state);
    for (std::size_t i = 0; i < entries.size(); i += 2) {
        const std::string name(text_of(entries[i]));
        const tn_quark quark = find_quark(name);
        auto item = std::ranges::find(items, name, &std::pair<std::string, ItemAccess>::first);
        if (item == items.end())
            item = std::ranges::find_if(items, [&](const auto& each) {
                return each.second.is_called(quark) || was_called(lineage, each.second, quark);
            });
        if (item == items.end()) {
            rest.values[name] = OwnedValue::copy(entries[i + 1]);
            continue;
        }
        if (!holds_only_handles(*item->second.shape()))
            explain([&] { return std::string_view(name); },
                    [&] {
                        item->second.write(converter, Place::of_value(entries[i + 1], nullptr),
                                           data, true);
                    });
        items.erase(item);
    }
    run_restore_hooks(entry, layout, data, rest);
    const std::vector<StateItem> all = state_items(lineage);
    for (const auto& [name, value] : rest.values) {
        const tn_quark quark = find_quark(name);
        const auto is_fresh = [&](const StateItem& each) {
            return each.is(TN_MEMBER_FRESH) && each.is_called(quark);
        };
        if (!arguments.contains(quark) && !drops(lineage, quark) &&
            std::ranges::none_of(all, is_fresh))
            fail(TN_MISMATCH,
                 "it has no member {0:.60}, so that value would be lost; add "
                 "TENON_DROPPED({0:.60}), or take it in a restore hook",
                 name);
    }
}

} // namespace tenon::core

tn_status tn_object_state(tn_object* object, tn_value* state, tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(state, "the state");
        const Entry entry(Object::from(object));
        hand_over(is_proxy(*object) ? ask(*object, Operation::State) : read_whole_state(entry),
                  state);
    });
}
