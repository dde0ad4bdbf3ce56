#include "object/instances/migration.hpp"

#include <algorithm>
#include <unordered_map>

#include "object/instances/move.hpp"
#include "object/types/runtime.hpp"

namespace tenon::core {
namespace {

// Another binary's classes would go on running the old code, on states that the new code lays out.
void require_no_heirs(const Owner& outgoing) {
    for (const Holder& holder : outgoing.holders())
        if (holder.kind == TN_HOLDER_TYPE)
            fail(TN_WRONG_STATE, "{}, of another binary, inherits its code", holder.what);
    for (const auto& [gate, each] : outgoing.classes())
        if (const Layout* const built = each->peek(); built && built->is_extended())
            fail(TN_WRONG_STATE, "the host has added an interface to {}", each->name);
}

class Migration {
public:
    Migration(Owner& outgoing, Owner& incoming) : outgoing_(outgoing), incoming_(incoming) {
        for (const auto& [gate, each] : incoming.classes())
            if (each->type) successors_.emplace(each->type, each.get());
        for (const auto& [gate, each] : outgoing.classes())
            if (const auto found = successors_.find(each->type);
                found != successors_.end() && each->definition().reloadable &&
                found->second->definition().reloadable)
                candidates_.push_back(each.get());
    }

    // Builds the new classes, and refuses what it can, before any caller is held back.
    void rehearse() {
        for_each_mover(
            [](Class& each, const Class& successor) { Move::check(each, successor.layout()); });
    }

    // Of the objects that would move.
    std::size_t pending_work() const noexcept {
        std::size_t count = 0;
        for (const Class* each : candidates_) count += each->pending_work.load();
        return count;
    }

    // The gates must be closed.
    std::size_t run() {
        const Entry entry(push_frame(&incoming_.functions(), nullptr));
        this_thread->incoming = &successors_;
        try {
            prepare();
        } catch (...) {
            for (Move& move : moves_) move.destroy_spares(entry);
            this_thread->incoming = nullptr;
            throw;
        }
        this_thread->incoming = nullptr;
        std::size_t moved = 0;
        for (Move& move : moves_) moved += move.commit();
        incoming_.runtime()->publish(&outgoing_, &incoming_);
        return moved;
    }

    // Cannot fail, as run() has pushed a frame at this depth.
    void destroy_old_states() noexcept {
        const Entry entry(push_frame(&outgoing_.functions(), nullptr));
        for (Move& move : moves_) move.destroy_spares(entry);
    }

private:
    template <class Visit> void for_each_mover(Visit visit) {
        for (Class* each : candidates_) {
            if (!each->peek() || each->pool.size() == 0 || !Move::is_wanted_by(each->layout()))
                continue;
            Class& successor = *successors_.at(each->type);
            const Entry entry(push_frame(&successor, nullptr));
            if (Move::is_wanted_by(successor.build())) visit(*each, successor);
        }
    }

    void prepare() {
        require_no_heirs(outgoing_);
        for_each_mover([&](Class& each, const Class& successor) {
            moves_.emplace_back(each, successor, each.pool.live_objects());
        });
        // Constructors run first: one may call an old object, and change what is to be copied.
        for (Move& move : moves_) move.construct();
        for (const Move& move : moves_) move.copy_properties();
        for (Move& move : moves_) move.verify();
    }

    Owner& outgoing_;
    Owner& incoming_;
    std::unordered_map<const tn_type*, Class*> successors_;
    std::vector<Class*> candidates_; // Reloadable in both versions.
    std::list<Move> moves_;
};

using DefinitionsByName = std::unordered_map<std::string_view, const Definition*>;

// Between them, the levels of a live class that its own plugin defines must keep its stored
// properties.
void check_levels(const Layout& live, const DefinitionsByName& incoming) {
    std::vector<const Property*> stored;
    std::unordered_map<tn_quark, const Property*> offered;
    bool moves = Move::is_wanted_by(live) && incoming.at(live.name())->reloadable;
    for (const Layout* level = &live; level && &level->owner() == &live.owner();
         level = level->parent()) {
        const auto next = incoming.find(level->name());
        if (next == incoming.end()) return; // Building the new class will say what is missing.
        moves &= next->second->reloadable || !level->definition().reloadable;
        for (const Property& each : level->definition().properties)
            if (each.stored) stored.push_back(&each);
        for (const Property& each : next->second->properties) offered.emplace(each.name, &each);
    }
    if (moves)
        for (const Property* each : stored) check_carries(live.name(), *each, offered[each->name]);
}

DefinitionsByName index_by_name(const Definitions& definitions) {
    DefinitionsByName index;
    for (const auto& definition : definitions) index.emplace(definition->name, definition.get());
    return index;
}

} // namespace

void check_parents(const Owner& earlier, const Definitions& incoming) {
    const DefinitionsByName by_name = index_by_name(incoming);
    for (const auto& used : earlier.definitions_in_use())
        if (const auto next = by_name.find(used->name);
            next != by_name.end() && next->second->parent != used->parent)
            fail(TN_MISMATCH, "while objects use it, the parent of {} cannot change from {} to {}",
                 used->name, used->parent, next->second->parent);
}

void check_migration(const Owner& outgoing, const Definitions& incoming) {
    require_no_heirs(outgoing);
    const DefinitionsByName by_name = index_by_name(incoming);
    for (const auto& [gate, each] : outgoing.classes())
        if (each->type && each->peek() && each->pool.size() > 0 && by_name.contains(each->name))
            check_levels(each->layout(), by_name);
}

Migrated migrate(Owner& outgoing, Owner& incoming, Clock::time_point deadline) {
    std::vector<tn_gate*> gates;
    for (const auto& [gate, each] : outgoing.classes()) gates.push_back(each.get());
    Migration migration(outgoing, incoming);
    migration.rehearse();
    Migrated migrated;
    {
        const ClosedGates closed(
            std::move(gates), [&] { return migration.pending_work(); }, deadline, migrated.pause);
        migrated.objects = migration.run();
    }
    migration.destroy_old_states();
    return migrated;
}

} // namespace tenon::core
