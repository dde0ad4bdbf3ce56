#include "reload/move.hpp"

#include "base/platform/memory.hpp"
#include "function/closures.hpp"
#include "function/proxy.hpp"
#include "function/started_threads.hpp"
#include "object/arguments.hpp"
#include "reload/hidden_pointers.hpp"
#include "reload/refusals.hpp"
#include "type/allocation.hpp"

namespace tenon::core {

ClassMove::ClassMove(Class& of, const TypePlan& plan, const OldCode& old_code, Keeper& keeper)
    : class_(of), carrier_(plan, &of.layout(), old_code), keeper_(keeper) {}

void ClassMove::index_objects() {
    for (std::size_t i = indices_.size(); i < objects_.size(); ++i) indices_[objects_[i]] = i;
}

bool ClassMove::add_objects() {
    if (!objects_.empty() && class_.pool.size() == objects_.size()) return false;
    index_objects();
    std::vector<Object*> found = class_.pool.live_objects();
    std::erase_if(found, [this](const Object* each) { return indices_.contains(each); });
    for (const Object* object : found) {
        check_no_closures(*object);
        carrier_.check_started_threads(*object);
    }
    spares_.reserve(objects_.size() + found.size());
    objects_.insert(objects_.end(), found.begin(), found.end());
    for (Object* object : found) tn_object_retain(object);
    return !found.empty();
}

ClassMove::~ClassMove() {
    for (Object* object : objects_) tn_object_release(object);
}

bool ClassMove::pack_data() {
    parcels_.reserve(objects_.size());
    while (parcels_.size() < objects_.size() && !keeper_.has_restarted()) {
        keeper_.note_progress();
        parcels_.push_back(carrier_.pack(*objects_[parcels_.size()]));
    }
    return !keeper_.has_restarted();
}

void ClassMove::set_destination(Layout& next, bool may_move, bool may_close) {
    if (may_close && !class_.is_proxy) search_.emplace();
    spare_layout_ = SharedPtr(&next);
    carrier_.set_destination(next, may_move);
    class_.bindings.expect(next);
}

NamedValues ClassMove::arguments_for(Object& object) const {
    const Entry entry(push_frame(&class_, &object));
    return arguments_for_new_state(*spare_layout_, [&](tn_quark name) {
        return current_argument(object, class_.layout(), name);
    });
}

void ClassMove::construct_new_states() {
    const Entry entry(push_frame(&class_, nullptr));
    const bool has_parameters = !class_.is_proxy && !parameters_of(*spare_layout_).empty();
    const auto creating = [&] {
        return fmt::format("cannot create the new state of a {}{}", class_.name,
                           has_parameters ? " from its arguments' current values" : "");
    };
    NamedValues arguments;
    FileProtection files(entry.frame(), spare_layout_->owner());
    files.record_constructors(file_usage_);
    for (Object* object : objects_) {
        keeper_.note_progress();
        if (has_parameters) arguments = explain(creating, [&] { return arguments_for(*object); });
        void* const state = allocate_state(*object, spare_layout_->storage);
        const HomeScope scope(entry.frame(), {object, state}, HomeScope::Purpose::NewState,
                              spare_layout_->klass.get());
        try {
            explain(creating, [&] { construct_state(entry, *spare_layout_, state, arguments); });
        } catch (...) {
            free_spare(*object, state);
            files.check_constructor(class_.name);
            throw;
        }
        spares_.push_back(state);
        files.check_constructor(class_.name);
        if (has_parameters)
            arguments_.push_back(arguments_to_remember(*object, *spare_layout_, state, arguments));
    }
}

bool ClassMove::carry_data() {
    if (!carrier_.has_work()) carried_ = objects_.size();
    for (; carried_ < objects_.size() && !keeper_.has_restarted(); ++carried_) {
        keeper_.note_progress();
        Object& object = *objects_[carried_];
        if (carrier_.needs_constructed_values())
            constructed_.push_back(carrier_.constructed_values(spares_[carried_]));
        const bool is_packed = carried_ < parcels_.size() && !stale_parcels_.contains(carried_);
        StateCarrier::Parcel parcel =
            is_packed ? std::move(parcels_[carried_]) : carrier_.pack(object);
        if (search_)
            descriptors_.push_back(
                carrier_.shared_descriptors(object, spares_[carried_], parcel, *search_));
        carrier_.carry(object, spares_[carried_], std::move(parcel));
    }
    return !keeper_.has_restarted();
}

void ClassMove::note_call(Object& object) {
    if (search_) search_->forget_descriptors();
    index_objects();
    const auto found = indices_.find(&object);
    if (found == indices_.end()) return;
    if (found->second >= carried_) {
        if (found->second < parcels_.size()) stale_parcels_.insert(found->second);
    } else if (const auto [entry, is_new] = data_before_call_.try_emplace(&object); is_new) {
        entry->second = carrier_.copied_data_as_text(object);
    }
}

void ClassMove::check_nothing_changed() {
    for (const auto& [object, before] : data_before_call_)
        if (carrier_.copied_data_as_text(*object) != before)
            fail(TN_WRONG_STATE,
                 "a hook has changed a {} whose data had already been carried over, and the change "
                 "would be lost; make that call in the start hook",
                 class_.name);
}

void ClassMove::check(const std::vector<linker::Extent>& departing, const NextLayout& next_of,
                      Backlog& backlog) {
    if (class_.pool.size() != objects_.size() &&
        class_.pool.live_objects().size() != objects_.size())
        fail(TN_WRONG_STATE, "a hook has created a {} on the old code, too late for it to move",
             class_.name);
    for (const Object* object : objects_) {
        // An object without a side table has no functions, connections or links to check.
        if (!SideTable::find(*object)) continue;
        check_no_closures(*object);
        check_connections(*object, next_of);
        backlog.add(*object, *spare_layout_);
        check_tree_members(*object, *spare_layout_);
    }
    if (!class_.is_proxy) check_unlisted_bytes(objects_, class_.layout(), *spare_layout_);
    spare_slots_ = check_bindings(class_, *spare_layout_, departing);
}

std::size_t ClassMove::count_dead() const noexcept {
    if (!class_.is_proxy) return 0;
    return static_cast<std::size_t>(std::ranges::count_if(objects_, [](const Object* each) {
        const bridge::SharedChannel channel = channel_of(*each);
        return channel && !channel->is_open();
    }));
}

std::vector<Remark> ClassMove::summarise() const {
    return core::summarise(carrier_.plan(), class_.layout().first_values,
                           spare_layout_->first_values);
}

void ClassMove::swap() noexcept {
    for (std::size_t i = 0; i < objects_.size(); ++i) {
        if (is_swapped_) std::swap(objects_[i]->state, spares_[i]);
        carrier_.exchange(objects_[i]->state, spares_[i]);
        if (!is_swapped_) std::swap(objects_[i]->state, spares_[i]);
    }
    for (std::size_t i = 0; i < arguments_.size(); ++i)
        swap_remembered_arguments(*objects_[i], arguments_[i]);
    is_swapped_ = !is_swapped_;
    class_.bindings.swap(spare_slots_);
    spare_layout_ = class_.replace_layout(*spare_layout_);
}

// After swap(), the spares are the old states, and hold what the new constructors have made.
void ClassMove::check_kept_handles() const {
    if (carrier_.plan().restores) return;
    for (const Transfer& kept : carrier_.exchanged()) {
        if (!kept.is_kept() || kept.to.shape()) continue;
        const auto holder = [size = kept.to.member->size](const ItemAccess& member, void* state,
                                                          const Layout& layout) {
            const auto start = reinterpret_cast<std::uintptr_t>(member.address(state));
            return HiddenPointers::Holder{extent_of(state, layout.storage), {start, start + size}};
        };
        HiddenPointers search(carrier_.plan().title_of(kept.from),
                              class_.layout().hooks.start_or_stop);
        for (std::size_t i = 0; i < objects_.size() && !search.is_exhausted(); ++i) {
            keeper_.note_progress();
            search.check(holder(kept.from, spares_[i], *spare_layout_),
                         holder(kept.to, objects_[i]->state, class_.layout()));
        }
    }
}

// Makes the move final. After swap(), `spare_layout_` is the old layout. If the class now belongs
// to a new generation, the old generation must stop finding it by name. A class that only inherits
// the replaced code has kept its owner.
void ClassMove::confirm() noexcept {
    if (&spare_layout_->owner() != &class_.owner()) spare_layout_->owner().forget_name(class_);
    class_.bindings.revoke_unfit(spare_slots_);
    class_.bindings.confirm(class_.layout());
}

void ClassMove::revoke_spares() const noexcept {
    class_.bindings.confirm(class_.layout());
    for (std::size_t i = 0; i < spares_.size(); ++i) Closures::revoke(*objects_[i], spares_[i]);
}

// A thread that the rejected code has detached may be using its state, which must then stay.
void ClassMove::destroy_spares(const Entry& entry, FileProtection& files) noexcept {
    const SparingHandles sparing(carrier_.shared_handles());
    for (std::size_t i = 0; i < spares_.size(); ++i) {
        if (StartedThreads* const threads =
                is_swapped_ ? nullptr : find_attachment<StartedThreads>(*objects_[i]);
            threads && !threads->wait_for_detached({}))
            continue;
        const HomeScope scope(entry.frame(), {objects_[i], spares_[i]},
                              HomeScope::Purpose::DyingState, spare_layout_->klass.get());
        SharedDescriptors shared =
            i < descriptors_.size() ? std::move(descriptors_[i]) : SharedDescriptors();
        files.begin_destructor(file_usage_);
        files.keep_open(std::move(shared.in_elements));
        if (i < constructed_.size())
            guard(nullptr, [&] {
                carrier_.put_back(std::exchange(constructed_[i], {}), spares_[i], is_swapped_);
            });
        files.keep_open(std::move(shared.in_state));
        destroy_state(entry, *spare_layout_, spares_[i]);
        files.keep_open({});
        free_spare(*objects_[i], spares_[i]);
    }
    spares_.clear();
}

void ClassMove::give_back_empty_rooms() const noexcept {
    std::span<char> run;
    for (Object* object : objects_) {
        const std::span<char> room = class_.pool.room_of(*object);
        if (object->state == room.data() + class_.layout().storage.prefix) continue;
        if (room.data() != run.data() + run.size())
            give_back_pages(std::exchange(run, room.first(0)));
        run = {run.data(), run.size() + room.size()};
    }
    give_back_pages(run);
}

void ClassMove::free_spare(Object& object, void* state) const noexcept {
    Closures::revoke(object, state);
    free_state(object, state, spare_layout_->storage);
}

} // namespace tenon::core
