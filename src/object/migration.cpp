#include "object/migration.hpp"

#include <unordered_map>

#include "object/class.hpp"
#include "object/entry.hpp"
#include "object/function.hpp"
#include "object/registry.hpp"
#include "object/value.hpp"

namespace tenon::core {
namespace {

struct PropertyPair {
    const Property* from;
    const Property* to;
};

bool can_move(const Definition& from, const Definition& to) {
    return from.reloadable && to.reloadable;
}

std::vector<PropertyPair> match_properties(const Definition& from, const Definition& to) {
    std::vector<PropertyPair> pairs;
    for (const Property& old : from.properties) {
        if (!old.stored) continue;
        const Property* const next = to.find_property(old.name);
        if (!next || !next->setter)
            fail(TN_MISMATCH,
                 "stored property {}.{} is {} the new code, so its value would be lost", from.name,
                 old.name, next ? "read-only in" : "missing from");
        if (next->shape != old.shape)
            fail(TN_MISMATCH, "stored property {}.{} is {} now and {} in the new code", from.name,
                 old.name, old.shape->name, next->shape->name);
        pairs.push_back({&old, next});
    }
    return pairs;
}

// The move of one class's objects. Each object has a spare state: the new one until commit(), and
// the old one after it.
class Move {
public:
    Move(Class& of, std::shared_ptr<const Definition> next, std::vector<Object*> objects)
        : class_(of), spare_definition_(std::move(next)),
          properties_(match_properties(of.definition(), *spare_definition_)),
          objects_(std::move(objects)) {
        require_no_closures(nullptr);
        spares_.reserve(objects_.size());
        for (Object* object : objects_) tn_object_retain(object);
    }
    Move(const Move&) = delete;
    Move& operator=(const Move&) = delete;
    ~Move() {
        for (Object* object : objects_) tn_object_release(object);
    }

    void construct() {
        explain([&] { return fmt::format("cannot create the new state of a {}", class_.name); },
                [&] {
                    for (Object* object : objects_) spares_.push_back(construct(*object));
                });
    }

    void copy_properties() const {
        for (std::size_t i = 0; i < objects_.size(); ++i) {
            const Entry entry(push_frame(&class_, objects_[i]));
            for (const PropertyPair& pair : properties_)
                explain(
                    [&] { return fmt::format("cannot copy {}.{}", class_.name, pair.to->name); },
                    [&] { copy(entry, pair, spares_[i]); });
        }
    }

    // Comes last, because the code that has run may have bound interfaces and made functions.
    void verify() {
        require_no_closures(&class_.owner());
        rebindings_ = class_.match_bindings(*spare_definition_);
    }

    std::size_t commit(Owner& incoming) noexcept {
        for (std::size_t i = 0; i < objects_.size(); ++i) std::swap(objects_[i]->state, spares_[i]);
        std::shared_ptr<const Definition> old = class_.shared_definition();
        class_.redefine(incoming, std::exchange(spare_definition_, std::move(old)), rebindings_);
        return objects_.size();
    }

    // Those that the old code did not make point at new states.
    void revoke_closures() const noexcept {
        for (const Object* object : objects_)
            if (Closures* closures = Closures::of(*object)) closures->revoke(&class_.owner());
    }

    void destroy_spares() noexcept {
        for (std::size_t i = 0; i < spares_.size(); ++i) {
            if (spare_definition_->destroy) spare_definition_->destroy(spares_[i]);
            Class::free_state(*objects_[i], spares_[i], *spare_definition_);
        }
        spares_.clear();
    }

private:
    void require_no_closures(const Owner* maker) const {
        for (const Object* object : objects_) {
            const Closures* const closures = Closures::of(*object);
            if (const Shape* survivor = closures ? closures->survivor(maker) : nullptr)
                fail(TN_WRONG_STATE,
                     "a function {} that a {} made is still alive, and may point at "
                     "its old state; release it first",
                     survivor->name, class_.name);
        }
    }

    void* construct(Object& object) const {
        const Entry entry(push_frame(&class_, &object));
        void* const state = class_.allocate_state(object, *spare_definition_);
        object.set_phase(Object::Phase::Building);
        if (spare_definition_->construct) spare_definition_->construct(state);
        object.set_phase(Object::Phase::Live);
        try {
            entry.check();
        } catch (...) {
            Class::free_state(object, state, *spare_definition_);
            throw;
        }
        return state;
    }

    static void copy(const Entry& entry, const PropertyPair& pair, void* next_state) {
        const OwnedValue value(pair.from->getter(entry.frame().object->state, nullptr));
        entry.check();
        const tn_value argument = value.get();
        pair.to->setter(next_state, &argument);
        entry.check();
    }

    Class& class_;
    std::shared_ptr<const Definition> spare_definition_;
    std::vector<PropertyPair> properties_;
    std::vector<Class::Rebinding> rebindings_;
    std::vector<Object*> objects_; // Retained.
    std::vector<void*> spares_;
};

class Migration {
public:
    Migration(Owner& outgoing, Owner& incoming) : outgoing_(outgoing), incoming_(incoming) {
        for (const auto& [gate, each] : incoming.classes())
            if (each->type) successors_.emplace(each->type, each.get());
    }

    // The gates must be closed.
    std::size_t run() {
        const Entry entry(push_frame(&incoming_.functions(), nullptr));
        this_thread->incoming = &successors_;
        try {
            prepare();
        } catch (...) {
            for (Move& move : moves_) move.destroy_spares();
            for (const Move& move : moves_) move.revoke_closures();
            this_thread->incoming = nullptr;
            throw;
        }
        this_thread->incoming = nullptr;
        std::size_t moved = 0;
        for (Move& move : moves_) moved += move.commit(incoming_);
        incoming_.runtime()->publish(&outgoing_, &incoming_);
        return moved;
    }

    // Cannot fail, as run() has pushed a frame at this depth.
    void destroy_old_states() noexcept {
        const Entry entry(push_frame(&outgoing_.functions(), nullptr));
        for (Move& move : moves_) move.destroy_spares();
    }

private:
    void prepare() {
        for (const auto& [gate, each] : outgoing_.classes()) {
            const auto successor = successors_.find(each->type);
            if (successor == successors_.end()) continue;
            const std::shared_ptr<const Definition>& next = successor->second->shared_definition();
            if (!can_move(each->definition(), *next)) continue;
            std::vector<Object*> objects = each->pool.live_objects();
            if (!objects.empty()) moves_.emplace_back(*each, next, std::move(objects));
        }
        // Constructors run first: one may call an old object, and change what is to be copied.
        for (Move& move : moves_) move.construct();
        for (const Move& move : moves_) move.copy_properties();
        for (Move& move : moves_) move.verify();
    }

    Owner& outgoing_;
    Owner& incoming_;
    std::unordered_map<const tn_type*, Class*> successors_;
    std::list<Move> moves_;
};

} // namespace

void check_migration(const Owner& outgoing, const Definitions& incoming) {
    std::unordered_map<std::string_view, const Definition*> by_name;
    for (const auto& definition : incoming) by_name.emplace(definition->name, definition.get());
    for (const auto& [gate, each] : outgoing.classes()) {
        const auto next = by_name.find(each->name);
        if (next == by_name.end() || !can_move(each->definition(), *next->second)) continue;
        if (each->pool.size() == 0) continue;
        match_properties(each->definition(), *next->second);
        each->match_bindings(*next->second);
    }
}

Migrated migrate(Owner& outgoing, Owner& incoming, Clock::time_point deadline) {
    std::vector<tn_gate*> gates;
    for (const auto& [gate, each] : outgoing.classes()) gates.push_back(each.get());
    Migration migration(outgoing, incoming);
    Migrated migrated;
    {
        const ClosedGates closed(std::move(gates), deadline, migrated.pause);
        migrated.objects = migration.run();
    }
    migration.destroy_old_states();
    return migrated;
}

} // namespace tenon::core
