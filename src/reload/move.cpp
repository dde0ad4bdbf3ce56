#include "reload/move.hpp"

#include "function/closures.hpp"
#include "object/start_stop.hpp"
#include "object/state.hpp"
#include "reload/refusals.hpp"
#include "type/allocation.hpp"

namespace tenon::core {

ClassMove::ClassMove(Class& of, Layout& next, const TypePlan& plan)
    : class_(of), spare_layout_(&next), carrier_(plan, of.layout(), next),
      objects_(of.pool.live_objects()) {
    for (const Object* object : objects_) check_no_closures(*object);
    spares_.reserve(objects_.size());
    started_levels_.resize(objects_.size());
    for (Object* object : objects_) tn_object_retain(object);
}

ClassMove::~ClassMove() {
    for (Object* object : objects_) tn_object_release(object);
}

void ClassMove::construct_new_states() {
    const Entry entry(push_frame(&class_, nullptr));
    for (Object* object : objects_) {
        void* const state = allocate_state(*object, spare_layout_->storage);
        const HomeScope scope(entry.frame(), {object, state}, HomeScope::Purpose::NewState,
                              spare_layout_->klass.get());
        try {
            explain([&] { return fmt::format("cannot create the new state of a {}", class_.name); },
                    [&] { construct_state(entry, *spare_layout_, state); });
        } catch (...) {
            free_spare(*object, state);
            throw;
        }
        spares_.push_back(state);
    }
}

void ClassMove::carry_data() const {
    for (std::size_t i = 0; i < objects_.size(); ++i) carrier_.carry(*objects_[i], spares_[i]);
}

void ClassMove::check() {
    for (const Object* object : objects_) {
        if (!SideTable::find(*object)) continue; // It has no functions, connections or links.
        check_no_closures(*object);
        check_object_fits(*object, *spare_layout_);
    }
    spare_slots_ = check_bindings(class_, *spare_layout_);
}

void ClassMove::swap() noexcept {
    for (std::size_t i = 0; i < objects_.size(); ++i) std::swap(objects_[i]->state, spares_[i]);
    class_.bindings.swap(spare_slots_);
    spare_layout_ = class_.replace_layout(*spare_layout_);
}

// The old code may have had no hooks, in which case the objects are not listed yet.
void ClassMove::start() {
    if (class_.layout().hooks.start_or_stop)
        for (Object* object : objects_) list_for_hooks(*object);
    resume_class(class_);
}

void ClassMove::confirm() noexcept {
    spare_layout_->owner().forget_name(class_);
    class_.bindings.confirm(class_.layout());
}

// The new states become the spares again. Those that have started are stopped with the gate open.
void ClassMove::undo() noexcept {
    swap();
    class_.bindings.confirm(class_.layout());
    for (std::size_t i = 0; i < objects_.size(); ++i)
        started_levels_[i] = take_started_levels(*objects_[i]);
}

void ClassMove::revoke_spares() const noexcept {
    for (std::size_t i = 0; i < spares_.size(); ++i) Closures::revoke(*objects_[i], spares_[i]);
}

void ClassMove::destroy_spares(const Entry& entry) noexcept {
    for (std::size_t i = 0; i < spares_.size(); ++i) {
        const HomeScope scope(entry.frame(), {objects_[i], spares_[i]},
                              HomeScope::Purpose::DyingState, spare_layout_->klass.get());
        stop_state(entry, *spare_layout_, spares_[i], started_levels_[i]);
        destroy_state(entry, *spare_layout_, spares_[i]);
        free_spare(*objects_[i], spares_[i]);
    }
    spares_.clear();
}

void ClassMove::free_spare(Object& object, void* state) const noexcept {
    Closures::revoke(object, state);
    free_state(object, state, spare_layout_->storage);
}

} // namespace tenon::core
