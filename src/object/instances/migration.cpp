#include "object/instances/migration.hpp"

#include <algorithm>
#include <unordered_map>

#include "object/instances/create.hpp"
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
    Migration(Owner& outgoing, Owner& incoming)
        : outgoing_(outgoing), incoming_(incoming), successors_(classes_by_type(incoming)) {
        for (const auto& [gate, each] : outgoing.classes())
            if (const auto found = successors_.find(each->type);
                found != successors_.end() && each->definition().reloadable &&
                found->second->definition().reloadable)
                candidates_.push_back(each.get());
    }
    Migration(const Migration&) = delete;
    Migration& operator=(const Migration&) = delete;

    // The gates must be open: a stop hook or a destructor may wait for any thread. Pushing the
    // frame cannot fail, as run() has pushed one at this depth.
    ~Migration() { // NOLINT(*-exception-escape)
        if (!moves_.empty()) {
            const Entry entry(push_frame(&(is_done_ ? outgoing_ : incoming_).functions(), nullptr));
            for (Move& move : moves_) move.destroy_spares(entry);
        }
        for (Class* each : candidates_) each->roster.resume_anyway();
    }

    // Builds the new classes, and refuses what it can, before any object is disturbed.
    void rehearse() {
        const Preview preview(successors_);
        std::erase_if(candidates_, [&](Class* each) {
            if (!has_objects(*each)) return false;
            if (!moves(*each)) return true;
            Move::check(*each, successor_of(*each).layout());
            return false;
        });
    }

    void stop() {
        for (Class* each : candidates_) each->roster.pause();
    }

    // Of the objects that would move.
    std::size_t pending_work() const noexcept {
        std::size_t count = 0;
        for (const Class* each : candidates_) count += each->pending_work.load();
        return count;
    }

    // The gates must be closed.
    void run(std::string_view plugin, Migrated& migrated) {
        const Entry entry(push_frame(&incoming_.functions(), nullptr));
        const Preview preview(successors_);
        try {
            prepare();
            std::map<std::string, std::size_t> counts;
            for (const Move& move : moves_) {
                migrated.objects += move.size();
                if (move.size() > 0) counts[move.type_name()] += move.size();
            }
            migrated.by_type.assign(counts.begin(), counts.end());
            try_new_code();
        } catch (...) {
            for (const Move& move : moves_) move.revoke_spares();
            throw;
        }
        for (Move& move : moves_) move.confirm();
        incoming_.runtime()->publish(plugin, &outgoing_, &incoming_);
        is_done_ = true;
    }

private:
    Class& successor_of(const Class& old) const { return *successors_.at(old.type); }

    static bool has_objects(const Class& old) noexcept { return old.peek() && old.pool.size() > 0; }

    bool moves(const Class& old) const {
        if (!Move::is_wanted_by(old.layout())) return false;
        const Entry entry(push_frame(&successor_of(old), nullptr));
        return Move::is_wanted_by(successor_of(old).build());
    }

    void prepare() {
        require_no_heirs(outgoing_);
        for (Class* each : candidates_)
            if (has_objects(*each) && moves(*each))
                moves_.emplace_back(*each, successor_of(*each), each->pool.live_objects());
        // Constructors run first: one may call an old object, and change what is to be copied.
        for (Move& move : moves_) move.construct();
        for (const Move& move : moves_) move.carry_state();
        for (Move& move : moves_) move.verify();
    }

    // Start hooks run after the swap, so that what they do to other objects reaches the new states.
    void try_new_code() {
        for (Move& move : moves_) move.commit();
        try {
            for (Move& move : moves_) move.start();
        } catch (...) {
            for (Move& move : moves_) move.undo();
            throw;
        }
    }

    Owner& outgoing_;
    Owner& incoming_;
    const ClassesByType successors_;
    std::vector<Class*> candidates_; // Reloadable in both versions.
    std::list<Move> moves_;
    bool is_done_ = false;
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
        // Building the new class will say what is missing, and a restore hook may take anything.
        if (next == incoming.end() || next->second->restores) return;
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

Migrated migrate(std::string_view plugin, Owner& outgoing, Owner& incoming,
                 Clock::time_point deadline) {
    // The new code's gates too: its functions may be handed out before the reload is certain.
    std::vector<tn_gate*> gates;
    for (const Owner* owner : {&outgoing, &incoming})
        for (const auto& [gate, each] : owner->classes())
            if (gate != &owner->threads()) gates.push_back(each.get());

    Migrated migrated;
    Migration migration(outgoing, incoming);
    migration.rehearse();
    migration.stop();
    {
        const ClosedGates closed(
            std::move(gates), [&] { return migration.pending_work(); }, deadline, migrated.pause);
        migration.run(plugin, migrated);
    }
    return migrated;
}

} // namespace tenon::core
