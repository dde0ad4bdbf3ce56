#include "object/instances/move.hpp"

#include <algorithm>

#include "object/instances/extras.hpp"
#include "object/instances/saved.hpp"
#include "object/instances/state.hpp"

namespace tenon::core {

// Tells the code that runs in `entry` that it is on a spare state.
class Move::SpareScope {
public:
    SpareScope(const Entry& entry, Object& object, const void* state, const Layout& layout,
               bool is_dying = false) noexcept
        : spare_{&entry.frame(), {&object, state}, &layout, is_dying},
          outer_(std::exchange(this_thread->spare, &spare_)) {}
    SpareScope(const SpareScope&) = delete;
    SpareScope& operator=(const SpareScope&) = delete;
    ~SpareScope() { this_thread->spare = outer_; }

private:
    Spare spare_;
    const Spare* outer_;
};

bool carries(const Property& old, const Property* next) noexcept {
    return next && !next->is_link() && next->is_writable() && next->shape == old.shape;
}

void check_carries(const std::string& type, const Property& old, const Property* next) {
    if (carries(old, next)) return;
    const std::string& name = text_of(old.name);
    constexpr const char* remedy = "take it in a restore hook";
    if (!next || next->is_link() || !next->is_writable())
        fail(TN_MISMATCH,
             "stored property {}.{} is {} the new code, so its value would be lost; {}", type, name,
             next && !next->is_link() ? "read-only in" : "missing from", remedy);
    fail(TN_MISMATCH, "stored property {}.{} is {} now and {} in the new code; {}", type, name,
         old.shape->name, next->shape->name, remedy);
}

bool Move::is_wanted_by(const Layout& layout) noexcept {
    const std::vector<Level>& levels = layout.storage.levels;
    return layout.definition().reloadable && std::ranges::all_of(levels, [&](const Level& level) {
               return !level.definition->has_storage() ||
                      levels[level.built_by].definition->reloadable;
           });
}

std::vector<Move::Pair> Move::match_properties(const Layout& from, const Layout& to) {
    std::vector<Pair> pairs;
    for (const Members::BoundProperty& old : from.members.properties()) {
        if (!old.property->stored) continue;
        const Members::BoundProperty* const next = to.members.property(old.quark());
        const Property* const taker = next ? next->property : nullptr;
        if (!to.life.restore) check_carries(from.name(), *old.property, taker);
        pairs.push_back({&old, carries(*old.property, taker) ? next : nullptr});
    }
    return pairs;
}

std::vector<Class::Rebinding> Move::match_bindings(Class& of, const Layout& next) {
    if (of.ancestry().types != next.ancestry->types)
        fail(TN_MISMATCH, "{} has objects, and the new code gives it other ancestors", of.name);
    return explain(
        [&] {
            return fmt::format("while {} has objects, it must keep the interfaces that they have "
                               "been used through",
                               of.name);
        },
        [&] { return of.match_bindings(next); });
}

void Move::check(Class& of, const Layout& next) {
    match_bindings(of, next);
    match_properties(of.layout(), next);
}

Move::Move(Class& of, const Class& successor, std::vector<Object*> objects)
    : class_(of), spare_layout_(&successor.layout()),
      properties_(match_properties(of.layout(), *spare_layout_)), objects_(std::move(objects)) {
    require_no_closures();
    spares_.reserve(objects_.size());
    started_.resize(objects_.size());
    for (Object* object : objects_) tn_object_retain(object);
}

Move::~Move() {
    for (Object* object : objects_) tn_object_release(object);
}

void Move::construct() {
    const Entry entry(push_frame(&class_, nullptr));
    for (Object* object : objects_) {
        void* const state = class_.allocate_state(*object, spare_layout_->storage);
        const SpareScope scope(entry, *object, state, *spare_layout_);
        try {
            explain([&] { return fmt::format("cannot create the new state of a {}", class_.name); },
                    [&] { construct_state(entry, *spare_layout_, state); });
        } catch (...) {
            discard(*object, state);
            throw;
        }
        spares_.push_back(state);
    }
}

void Move::carry_state() const {
    for (std::size_t i = 0; i < objects_.size(); ++i) {
        const Entry entry(push_frame(&class_, objects_[i]));
        for (const Pair& pair : properties_)
            if (pair.to)
                explain(
                    [&] { return fmt::format("cannot copy {}.{}", class_.name, pair.to->name()); },
                    [&] { copy_property(entry, pair, i); });
        if (class_.layout().life.save || spare_layout_->life.restore) run_carry_hooks(entry, i);
    }
}

void Move::copy_property(const Entry& entry, const Pair& pair, std::size_t index) const {
    Object& object = *objects_[index];
    const OwnedValue value = read_property(*pair.from->property, pair.from->data(object.state));
    // The object's own code may have put it outside the range.
    if (is_in_range(*pair.from->property, value.get()))
        check_range(*pair.to->property, value.get());
    const SpareScope scope(entry, object, spares_[index], *spare_layout_);
    write_property(*pair.to->property, pair.to->data(spares_[index]), value.get());
}

void Move::run_carry_hooks(const Entry& entry, std::size_t index) const {
    Object& object = *objects_[index];
    tn_saved saved;
    const auto run_each = [&](const char* verb, CarryHook Definition::* hook, const Layout& layout,
                              void* state) {
        for (const Level& level : layout.storage.levels) {
            if (level.definition->*hook) (level.definition->*hook)(level.data(state), &saved);
            explain([&] { return fmt::format("cannot {} a {}", verb, class_.name); },
                    [&] { entry.check(); });
        }
    };
    run_each("save", &Definition::save, class_.layout(), object.state);
    for (const Pair& pair : properties_)
        if (!pair.to)
            saved.values.try_emplace(
                pair.from->name(),
                read_property(*pair.from->property, pair.from->data(object.state)));
    const SpareScope scope(entry, object, spares_[index], *spare_layout_);
    run_each("restore", &Definition::restore, *spare_layout_, spares_[index]);
    if (!saved.values.empty())
        fail(TN_MISMATCH, "no restore hook of {} has taken {}, so its value would be lost",
             class_.name, saved.values.begin()->first);
}

void Move::verify() {
    require_no_closures();
    for (const Object* object : objects_) {
        Extras* const extras = object->find_extras();
        if (!extras) continue;
        verify_connections(extras->handlers);
        verify_names(extras->node);
    }
    rebindings_ = match_bindings(class_, *spare_layout_);
}

void Move::verify_connections(Handlers& handlers) const {
    const Members& next = spare_layout_->members;
    const auto compare = [&](const char* kind, const char* use, tn_quark name, const Shape* now,
                             const Shape* then) {
        if (now != then)
            fail(TN_MISMATCH, "{} {}.{} {}, and is {} now and {} in the new code", kind,
                 class_.name, text_of(name), use, now->name, then ? then->name : "missing");
    };
    for (const auto& [name, shape] : handlers.connected_signals())
        compare("signal", "has handlers", name, shape,
                next.signal(name) ? next.signal(name)->signal->shape : nullptr);
    for (const auto& [name, shape] : handlers.connected_methods()) {
        const Shape* found = nullptr;
        try {
            found = &next.require_method(text_of(name)).callable.shape();
        } catch (const Failure&) {
            found = nullptr;
        }
        compare("method", "is connected to a signal", name, shape, found);
    }
}

void Move::verify_names(Node& node) const {
    const std::lock_guard lock(tree_mutex);
    // The place of a link that is not set is made again when it is needed.
    std::erase_if(node.slots, [](const auto& each) {
        const Node::Slot& slot = each.second;
        return slot.is_declared && (!slot.target || slot.target->is_expired());
    });
    for (const auto& [name, slot] : node.slots) {
        const Members::BoundProperty* const next =
            spare_layout_->members.property(find_quark(name));
        if (!slot.is_declared && next)
            fail(TN_MISMATCH,
                 "a {} has a child, link or property {} of its own, and the new code takes that "
                 "name",
                 class_.name, name);
        if (slot.is_declared &&
            (!next || next->property->kind != slot.kind || next->property->shape != slot.shape))
            fail(TN_MISMATCH, "link {}.{} is set, and the new code {} it; unset it first",
                 class_.name, name, next ? "changes" : "drops");
    }
}

void Move::commit() noexcept {
    for (std::size_t i = 0; i < objects_.size(); ++i) std::swap(objects_[i]->state, spares_[i]);
    spare_layout_ = class_.redefine(*spare_layout_, rebindings_);
}

void Move::start() {
    if (class_.layout().life.start_or_stop)
        for (Object* object : objects_) class_.roster.enrol(*object);
    class_.roster.resume();
}

void Move::confirm() noexcept {
    spare_layout_->owner().forget_name(class_);
    class_.end_trial();
}

void Move::undo() noexcept {
    commit();
    class_.end_trial();
    for (std::size_t i = 0; i < objects_.size(); ++i) {
        Extras* const extras = objects_[i]->find_extras();
        if (extras) started_[i] = std::exchange(extras->activity.started, 0);
    }
}

void Move::revoke_spares() const noexcept {
    for (std::size_t i = 0; i < spares_.size(); ++i)
        if (Extras* const extras = objects_[i]->find_extras()) extras->closures.revoke(spares_[i]);
}

void Move::destroy_spares(const Entry& entry) noexcept {
    for (std::size_t i = 0; i < spares_.size(); ++i) {
        const SpareScope scope(entry, *objects_[i], spares_[i], *spare_layout_, true);
        stop_state(entry, *spare_layout_, spares_[i], started_[i]);
        destroy_state(entry, *spare_layout_, spares_[i]);
        discard(*objects_[i], spares_[i]);
    }
    spares_.clear();
}

void Move::require_no_closures() const {
    for (const Object* object : objects_) {
        const Extras* const extras = object->find_extras();
        if (!extras) continue;
        if (const std::string survivor = extras->closures.survivor(object->state);
            !survivor.empty())
            fail(TN_WRONG_STATE,
                 "{} that a {} made is still alive, and may point at its old state; "
                 "release it first, or in a stop hook",
                 survivor, class_.name);
    }
}

void Move::discard(Object& object, void* state) const noexcept {
    if (Extras* const extras = object.find_extras()) extras->closures.revoke(state);
    Class::free_state(object, state, spare_layout_->storage);
}

} // namespace tenon::core
