#include "reload/classes.hpp"

#include <algorithm>

#include "export/host.hpp"
#include "plugin/plugin_table.hpp"
#include "type/registry.hpp"

namespace tenon::core {

AffectedClasses::AffectedClasses(tn_runtime& runtime, const Replacements& replacements,
                                 Clock::time_point deadline,
                                 const std::function<bool(const Class&)>& may_move)
    : runtime_(runtime), replacements_(replacements) {
    for (const Replacements::Member& each : replacements) {
        std::ranges::copy(classes_of(*each.old), std::back_inserter(old_));
        successors_.merge(classes_by_type(*each.next));
    }
    find_heirs(deadline);
    old_.insert(old_.end(), heirs_.begin(), heirs_.end());
    heirs_successors_.reserve(heirs_.size());
    published_.reserve(heirs_.size());
    for (Class* heir : heirs_) {
        Class*& successor = successors_[&heir->type];
        if (successor) continue;
        successor = &Class::of(&heir->owner().add(std::make_unique<Class>(
            heir->owner(), heir->shared_definition(), heir->type, heir->deleter)));
        heirs_successors_.push_back(successor);
    }
    for (Class* each : old_)
        if (successors_.contains(&each->type) && early_plan(*each).moves &&
            (!may_move || may_move(*each)))
            moving_.push_back(each);
    std::ranges::sort(moving_, std::less<>());
    collect_gates();
}

// The constructor made a second class for each type that inherits from the replaced plugins.
// Whichever of the two classes does not serve the type now is removed if it is unused, because it
// would keep the code that it was built on mapped.
AffectedClasses::~AffectedClasses() {
    if (heirs_.empty()) return;
    heavy_barrier();
    for (const std::vector<Class*>* classes : {&heirs_, &heirs_successors_})
        for (const Class* each : *classes) {
            Arena* const current = each->type.current.load();
            if (current == each) continue;
            if (current && &Owner::of(*current) == &each->owner()) each->owner().prefer(*current);
            each->owner().remove_if_unused(*each);
        }
}

// Returns the other plugins' generations, and the host, if they have types that inherit from the
// replaced plugins, however indirectly.
std::vector<SharedPtr<Owner>> AffectedClasses::inheriting_owners() const {
    std::vector<SharedPtr<Owner>> all;
    for (tn_plugin* plugin : replacements_.plugins())
        for (const SharedPtr<Generation>& each : plugin->generations.mapped())
            all.emplace_back(each.get());
    for (std::size_t i = 0; i < all.size(); ++i)
        for (SharedPtr<Owner>& heir : all[i]->heirs())
            if (std::ranges::count(all, heir.get(), &SharedPtr<Owner>::get) == 0)
                all.push_back(std::move(heir));
    std::erase_if(
        all, [this](const SharedPtr<Owner>& each) { return replacements_.has(each->plugin()); });
    return all;
}

// Returns the plugin that `owner` is a generation of, or null if `owner` is the host.
tn_plugin* AffectedClasses::plugin_of(const Owner& owner) const {
    return owner.is_host() ? nullptr
                           : &runtime_.get<PluginTable>().named(std::string(owner.plugin()));
}

void AffectedClasses::find_heirs(Clock::time_point deadline) {
    for (SharedPtr<Owner>& heir : inheriting_owners()) {
        tn_plugin* const plugin = plugin_of(*heir);
        if (!plugin && !host_turn_.emplace(runtime_.get<Host>().changing, deadline))
            fail(TN_TIMED_OUT, "another reload is changing the host's types");
        if (plugin && std::ranges::count(heirs_plugins_, plugin) == 0) {
            explain([&] { return "plugin " + plugin->name + " inherits from it"; },
                    [&] { heirs_changes_.emplace_back(*plugin, deadline); });
            heirs_plugins_.push_back(plugin);
        }
        if (!plugin || plugin->current().get() == heir.get())
            heirs_owners_.push_back(std::move(heir));
    }
    for (const SharedPtr<Owner>& owner : heirs_owners_)
        for (Class* each : classes_of(*owner))
            if (each->peek() && inherits_old_code(*each->peek())) heirs_.push_back(each);
}

bool AffectedClasses::has_missed_an_heir() {
    inherits_.clear();
    for (const SharedPtr<Owner>& owner : inheriting_owners()) {
        if (const tn_plugin* const plugin = plugin_of(*owner);
            plugin && plugin->current().get() != owner.get())
            continue;
        for (Class* each : classes_of(*owner))
            if (!has_gate(each) && each->peek() && inherits_old_code(*each->peek())) return true;
    }
    return false;
}

bool AffectedClasses::has_gate(const tn_gate* gate) const noexcept {
    return std::ranges::binary_search(gates_, gate, std::less<const tn_gate*>());
}

bool AffectedClasses::inherits_old_code(Layout& layout) {
    if (replacements_.has(layout.owner().plugin())) return true;
    if (const auto known = inherits_.find(&layout); known != inherits_.end()) return known->second;
    const std::vector<Layout*> bases = bases_with_code(layout);
    const bool inherits =
        std::ranges::any_of(bases, [this](Layout* base) { return inherits_old_code(*base); });
    return inherits_[&layout] = inherits;
}

// Lists the gates to close, and the arenas whose pending work must end. The new code's gates close
// too, since its functions may be handed out before the reload is certain. So do those of
// inheriting plugins' functions and tasks, which may point into states that move.
void AffectedClasses::collect_gates() {
    gates_.assign(heirs_.begin(), heirs_.end());
    gates_.insert(gates_.end(), heirs_successors_.begin(), heirs_successors_.end());
    for (const SharedPtr<Owner>& each : heirs_owners_)
        if (!each->is_host()) gates_.insert(gates_.end(), {&each->functions(), &each->tasks()});
    const Lock lock(owners_mutex);
    for (const Replacements::Member& member : replacements_)
        for (const Owner* owner : {member.old.get(), member.next.get()})
            for (const auto& [gate, arena] : owner->arenas())
                if (arena->kind != Arena::Kind::Threads) gates_.push_back(arena.get());
    std::ranges::sort(gates_, std::less<>());
    gates_.erase(std::ranges::unique(gates_).begin(), gates_.end());

    with_work_.assign(moving_.begin(), moving_.end());
    if (moving_.empty()) return;
    for (const tn_gate* gate : gates_)
        if (const Arena& each = Arena::of(gate);
            each.kind == Arena::Kind::Tasks || each.kind == Arena::Kind::Functions)
            with_work_.push_back(&each);
}

bool AffectedClasses::is_moving(const tn_gate* gate) const noexcept {
    return std::ranges::binary_search(moving_, gate, std::less<const tn_gate*>(),
                                      [](const tn_gate* each) { return each; });
}

// Returns the definition that `level`'s type will have after the reload. Even a type that this
// reload does not replace may have a newer one, if its plugin was reloaded earlier while these
// objects stayed on its old code.
const Definition& AffectedClasses::next_definition(const Layout& level) const {
    const tn_type& type = *level.ancestry->types.back();
    if (const auto found = successors_.find(&type); found != successors_.end())
        return found->second->definition();
    std::shared_ptr<const Definition> current;
    if (const Lock lock(types_mutex); type.current.load()) current = type.definition;
    if (!current || current == level.shared_definition()) return level.definition();
    return *later_ancestors_.emplace_back(std::move(current));
}

// Returns the definitions that `old` and its ancestors will have after the reload. It follows the
// present ancestors, because a reload may not give other ancestors to a class that has objects.
Lineage AffectedClasses::next_lineage(const Class& old) const {
    Lineage next;
    for (const Layout* level = &old.layout(); level; level = level->parent)
        next.push_back(&next_definition(*level));
    return next;
}

TypePlan AffectedClasses::early_plan(const Class& old) const {
    if (!old.peek()) return {{&old.definition()}, {&successors_.at(&old.type)->definition()}};
    return {lineage_of(old.layout()), next_lineage(old)};
}

Layout& AffectedClasses::build_successor(const Class& old) {
    Class& successor = *successors_.at(&old.type);
    const Entry entry(push_frame(&successor, nullptr));
    return build(successor);
}

// Gives the class that replaces `old` each interface that was added to `old` after registration and
// that it lacks. An interface that a replaced plugin added is old code, and is left out.
void AffectedClasses::add_missing_interfaces(const Class& old) {
    for (const Addition& each : additions_to(old.layout())) {
        if (!each.is_by_host && replacements_.has(old.owner().plugin())) continue;
        Class& successor = *successors_.at(&old.type);
        const tn_quark interface = each.definition->implementations.front().interface;
        if (build_successor(old).members.table(interface)) continue;
        const SharedPtr<Owner> author =
            each.is_by_host ? runtime_.get<Host>().owner() : SharedPtr(&successor.owner());
        const Entry entry(push_frame(&successor, nullptr));
        explain(
            [&] {
                return fmt::format("cannot add {} to the new {}", text_of(interface), old.name);
            },
            [&] { add_interface(successor, each.definition, *author); });
        additions_.emplace_back(&successor, interface);
    }
}

// Gives the new classes the interfaces that were added to the old classes after registration.
// Derived classes go first: adding an interface to an ancestor also gives it to the descendants
// that lack it, which could then not get their own implementations.
void AffectedClasses::carry_additions() {
    std::vector<const Class*> built;
    for (const Class* each : old_)
        if (each->peek() && successors_.contains(&each->type)) built.push_back(each);
    std::ranges::sort(built, std::greater<>(),
                      [](const Class* each) { return each->layout().level(); });
    for (const Class* each : built) add_missing_interfaces(*each);
}

void AffectedClasses::note_additions() const noexcept {
    guard(nullptr, [&] {
        for (const auto& [successor, interface] : additions_) {
            std::list<tn_quark> added = {interface};
            Registry::note_added(successor->type, successor->definition(), added);
        }
    });
}

bool AffectedClasses::has_objects_that_stay(const Generation& old) const noexcept {
    return std::ranges::any_of(old_, [&](const Class* each) {
        if (is_moving(each) || !has_objects(*each)) return false;
        const Layout* level = &each->layout();
        while (level && &level->owner() != &old) level = level->parent;
        return level != nullptr;
    });
}

std::vector<linker::Extent> AffectedClasses::departing_code() const {
    std::vector<linker::Extent> extents;
    for (const Replacements::Member& each : replacements_)
        if (!has_objects_that_stay(*each.old)) extents.push_back(each.old->extent());
    return extents;
}

void AffectedClasses::publish_heirs() noexcept {
    for (Class* successor : heirs_successors_) {
        const Arena* const current = successor->type.current.load();
        if (!current || (successor->peek() && Class::of(current).peek() == successor->peek()))
            continue;
        successor->owner().prefer(*successor);
        published_.push_back(successor);
    }
    runtime_.get<Registry>().publish(published_);
}

} // namespace tenon::core
