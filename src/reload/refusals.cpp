#include "reload/refusals.hpp"

#include <algorithm>

#include "convert/boxed.hpp"
#include "function/closures.hpp"
#include "reload/plan.hpp"
#include "tree/node.hpp"

namespace tenon::core {
namespace {

// Returns the owner's definitions that are in use: those of its classes that have objects, and of
// those classes' ancestors up to the first that has another owner.
Definitions definitions_in_use(const Owner& owner) {
    Definitions used;
    const Lock lock(owners_mutex);
    for (const auto& [gate, arena] : owner.arenas())
        if (const Class* const each = Class::find(gate); each && each->pool.size() > 0)
            for (const Layout* level = each->peek(); level && &level->owner() == &owner;
                 level = level->parent)
                used.push_back(level->shared_definition());
    return used;
}

// Fails if the new code changes the parent of a type that objects of the generation `earlier` use.
// All generations share one handle for a type, so it can have only one parent.
void check_parents(const Owner& earlier, const DefinitionsByName& incoming) {
    for (const auto& used : definitions_in_use(earlier))
        if (const auto next = incoming.find(used->name);
            next != incoming.end() && next->second->parent != used->parent)
            fail(TN_MISMATCH, "while objects use it, the parent of {} cannot change from {} to {}",
                 used->name, used->parent, next->second->parent);
}

// Fails if the new manifest's types, `incoming`, would lose part of the state of the class `live`.
// The manifest has only the plugin's own types, so ancestors in other binaries are taken from
// `live`.
void check_state_survives(const Layout& live, const DefinitionsByName& incoming,
                          const std::vector<tn_plugin*>& together) {
    const auto found = incoming.find(live.name());
    if (found == incoming.end()) return;
    Lineage next = lineage_within(*found->second, incoming);
    const Layout* foreign = &live;
    while (foreign && &foreign->owner() == &live.owner()) foreign = foreign->parent;
    // If the new code names another first ancestor outside the plugin, `live` cannot supply the new
    // ancestors. The reload checks the properties later, once the new file is open.
    if (next.back()->parent != (foreign ? foreign->name() : "")) return;
    for (; foreign; foreign = foreign->parent) {
        // If this ancestor's plugin is replaced in the same reload, its new definition is not known
        // yet. The reload checks the properties later, once all the new files are open.
        if (std::ranges::count(together, foreign->owner().plugin(), &tn_plugin::name) > 0) return;
        next.push_back(&foreign->definition());
    }
    TypePlan(lineage_of(live), next).check_nothing_is_lost();
}

// Describes a function for an error message, for example as "a handler of the signal tick".
std::string describe_function(const Function& function) {
    const Object& object = Object::around(&function);
    if (const std::optional<Holder> holder = Owner::of(Arena::of(object)).holder_of(object))
        return holder->kind == TN_HOLDER_THREAD ? holder->what : "a handler of " + holder->what;
    return function.signal != 0 ? "a handler of the signal " + text_of(function.signal)
                                : "a function " + function.callable.shape().name;
}

void check_members(Node& node, const Layout& next) {
    const Lock lock(tree_mutex);
    // Drop the entries of links that the type declares but that have no target, so that the new
    // code may remove or change those links. Setting a link creates its entry again.
    for (auto each = node.members.begin(); each != node.members.end();) {
        const auto& [name, member] = *each++;
        if (member.is_declared && (!member.target || member.target->table.is_expired()))
            node.remove(name);
    }
    for (const auto& [name, member] : node.members) {
        const Members::BoundProperty* const declared = next.members.property(find_quark(name));
        if (!member.is_declared && declared)
            fail(TN_MISMATCH,
                 "a {} has a child, link or property {} of its own, and the new code takes that "
                 "name",
                 next.name(), name);
        if (member.is_declared && (!declared || declared->property->kind != member.kind ||
                                   declared->property->shape != member.shape))
            fail(TN_MISMATCH, "link {}.{} is set, and the new code {} it; unset it first",
                 next.name(), name, declared ? "changes" : "drops");
    }
}

} // namespace

void check_manifest(tn_plugin& plugin, const Manifest& next,
                    const std::vector<tn_plugin*>& together) {
    const DefinitionsByName incoming = index_by_name(next.types);
    for (const SharedPtr<Generation>& each : plugin.generations.mapped())
        check_parents(*each, incoming);
    const SharedPtr<Generation> old = plugin.current();
    for (const Class* each : classes_of(*old))
        if (each->peek() && each->pool.size() > 0)
            check_state_survives(each->layout(), incoming, together);
    plan_statics(plugin.name, old->statics(), next.statics).check_nothing_is_lost();
}

void check_boxes(const Generation& old, const Manifest& next,
                 const std::vector<linker::Extent>& departing) {
    for (const auto& each : next.boxes) {
        const std::string& name = each.first;
        if (old.image().manifest.boxes.contains(each)) continue;
        const auto refuse_unless_known = [&](std::uint64_t layout, const std::string& why) {
            if (layout != 0 && !next.boxes.contains({name, layout}))
                fail(TN_MISMATCH,
                     "the new code lays the boxed type {} out differently, and {}; give it a new "
                     "name in "
                     "TENON_BOXED, or use it without a box, so that Tenon can convert it",
                     name, why);
        };
        for (const Object* box : old.boxes().pool.live_objects())
            if (const auto [its_name, layout] = name_and_deep_layout(*box); its_name == name)
                refuse_unless_known(layout, "the old code's boxes still exist");
        for (const auto& user : users_of_boxes(name))
            if (std::ranges::none_of(
                    departing, [&](linker::Extent code) { return code.contains(user.first); }))
                refuse_unless_known(user.second, "code that stays uses it too");
    }
}

void check_ancestors(const Class& of, const Layout& next) {
    if (of.ancestry().types != next.ancestry->types)
        fail(TN_MISMATCH, "{} has objects, and the new code gives it other ancestors", of.name);
}

std::vector<Bindings::Replacement> check_bindings(Class& of, const Layout& next,
                                                  const std::vector<linker::Extent>& departing) {
    check_ancestors(of, next);
    return explain(
        [&] {
            return fmt::format(
                "while {} has objects, it must keep the interfaces that they have "
                "been used through, unless their users are reloaded together with it",
                of.name);
        },
        [&] { return of.bindings.match(next, departing); });
}

void check_no_closures(const Object& object) {
    const Closures* const closures = find_attachment<Closures>(object);
    if (!closures) return;
    closures->visit_one(object.state, [&](const Closure& survivor) {
        fail(TN_WRONG_STATE,
             "{} that a {} made is still alive, and may point at its old state; "
             "release it first or in a stop hook, or let it name a method, as "
             "on_event<&T::method>() does",
             describe_function(static_cast<const Function&>(survivor)), Class::of(object).name);
    });
}

// A state starts zeroed, so its padding is zero.
void check_unlisted_bytes(std::span<Object* const> objects, const Layout& old, const Layout& next) {
    for (std::size_t i = 0; i < old.storage.levels.size(); ++i) {
        const Level& level = old.storage.levels[i];
        for (const std::size_t offset : level.unlisted_bytes) {
            if (!std::ranges::binary_search(next.storage.levels.at(i).unlisted_bytes, offset))
                continue;
            for (const Object* each : objects)
                if (static_cast<const char*>(level.data(each->state))[offset] != 0)
                    fail(TN_MISMATCH,
                         "a {} has a value at offset {} of its struct, which would be lost; list "
                         "that field "
                         "with TN_CARRY, TN_KEEP or TN_FRESH, or if that is padding, declare and "
                         "list a field for it",
                         level.definition->name, offset);
        }
    }
}

void check_tree_members(const Object& object, const Layout& next) {
    if (Node* const node = find_attachment<Node>(object)) check_members(*node, next);
}

} // namespace tenon::core
