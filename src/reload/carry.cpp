#include "reload/carry.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "function/home.hpp"
#include "function/started_threads.hpp"
#include "type/allocation.hpp"
#include "value/format.hpp"

namespace tenon::core {

using Fate = StatePlan::Fate;

namespace {

std::vector<Place> places_of(const std::vector<ItemAccess>& items, void* state) {
    std::vector<Place> places;
    places.reserve(items.size());
    for (const ItemAccess& each : items) places.push_back(each.place(state));
    return places;
}

void add_if_it_allocates(std::vector<ItemAccess>& items, const ItemAccess& item) {
    if (item.is_in_memory() && item.shape() && !item.shape()->plain()) items.push_back(item);
}

void overwrite(const ItemAccess& item, tn_value value, void* state) {
    Converter converter(Rules::State);
    item.write(converter, Place::of_value(value, item.shape()), state, false);
}

bool is_fresh_pointer(const StateItem& item) noexcept {
    return item.member && item.member->fresh && item.member->fresh->any_pointer;
}

// A destructor may use a carried number as the size of memory that a fresh member points to. This
// returns true if the state has such a member, or may have one that it does not list.
bool may_have_fresh_pointer(const Lineage& lineage) {
    return std::ranges::any_of(lineage, &Definition::saves) ||
           std::ranges::any_of(state_items(lineage), [](const StateItem& each) {
               if (!each.member)
                   return each.property->field && !each.property_type->lists_every_field;
               const bool is_fresh_in_c = each.is(TN_MEMBER_FRESH) && each.member->size > 0;
               return is_fresh_pointer(each) ||
                      (is_fresh_in_c && each.member->size >= sizeof(void*));
           });
}

bool is_one_handle(const Shape& shape) noexcept {
    using enum Shape::Form;
    return std::ranges::count(std::array{Any, Ref, Box, Function, Handle}, shape.form) > 0;
}

// Returns true if no value of the shape holds one of Tenon's handles, or a fresh field.
bool is_only_data(const Shape& shape, std::set<const Shape*>& seen) {
    if (is_one_handle(shape) || !shape.dropped.empty()) return false;
    return !seen.insert(&shape).second || std::ranges::all_of(shape.parts, [&](const Shape* each) {
        return is_only_data(*each, seen);
    });
}

bool is_only_data(const Shape& shape) {
    std::set<const Shape*> seen;
    return is_only_data(shape, seen);
}

} // namespace

StateCarrier::StateCarrier(TypePlan plan, const Layout* from, const OldCode& old_code)
    : plan_(std::move(plan)), from_(from), old_code_(old_code) {
    for (const StatePlan::Route& each : plan_.routes) {
        const ItemAccess item(each.from, from);
        if (each.fate != Fate::Dropped && !item.is_in_memory()) with_getters_.push_back(item);
        if (each.fate == Fate::Lost) lost_.emplace_back(item, &each.problem);
    }
    for (const StateItem& each : state_items(plan_.old_lineage)) {
        if (!each.member || !each.member->fresh) continue;
        if (each.member->fresh->is_running) threads_.emplace_back(each, from);
        if (each.member->fresh->contains) pools_.emplace_back(each, from);
    }
}

// Setters go first, so that what they do to other members is then overwritten with those members'
// own values.
void StateCarrier::set_destination(const Layout& to, bool may_move) {
    to_ = &to;
    using Exchange = Transfer::Exchange;
    const Exchange exchange = !from_                        ? Exchange::None
                              : may_move && !plan_.restores ? Exchange::All
                                                            : Exchange::Kept;
    auto first_member = copied_.end();
    for (const StatePlan::Route& each : plan_.routes) {
        if (each.fate > Fate::Kept) {
            add_if_it_allocates(left_behind_, {each.from, from_});
            continue;
        }
        const Transfer transfer(each, from_, &to, exchange);
        add_if_it_allocates(replaced_, transfer.to);
        if (!transfer.is_exchanged()) {
            add_if_it_allocates(left_behind_, transfer.from);
            add_if_it_allocates(overwritten_, transfer.to);
        }
        if (transfer.is_exchanged())
            exchanged_.push_back(transfer);
        else if (transfer.to.needs_setter())
            copied_.insert(first_member, transfer);
        else if (const auto added = copied_.insert(copied_.end(), transfer);
                 first_member == copied_.end())
            first_member = added;
    }
    for (const StateItem& each : state_items(plan_.next_lineage))
        if (is_fresh_pointer(each) && !replaced_.empty()) fresh_.emplace_back(each, &to);
    if (exchange == Exchange::Kept) find_copied_for_hooks();
    has_work_ = plan_.saves || plan_.restores || !copied_.empty() || !threads_.empty() ||
                !fresh_.empty() || std::ranges::any_of(exchanged_, &Transfer::is_kept);
}

// A destructor may use two containers side by side. So if one must keep its old elements, all do.
void StateCarrier::find_copied_for_hooks() {
    if (std::ranges::none_of(plan_.old_lineage, &Definition::destroy) ||
        may_have_fresh_pointer(plan_.old_lineage) || may_have_fresh_pointer(plan_.next_lineage))
        return;
    bool keeps_a_container = false;
    for (const StatePlan::Route& each : plan_.routes) {
        if (each.fate >= Fate::Kept || is_one_handle(*each.from.shape())) continue;
        const Transfer transfer(each, from_, to_, Transfer::Exchange::Kept);
        if (transfer.is_exchanged()) continue;
        if (!transfer.from.needs_setter() && is_only_data(*each.from.shape()) &&
            Transfer(each, from_, to_, Transfer::Exchange::All).is_exchanged())
            copied_for_hooks_.push_back(transfer);
        else
            keeps_a_container |=
                !each.from.shape()->plain() && each.from.shape()->form != Shape::Form::String;
    }
    if (keeps_a_container)
        std::erase_if(copied_for_hooks_,
                      [](const Transfer& each) { return !each.to.shape()->plain(); });
}

std::vector<OwnedValue> StateCarrier::constructed_values(void* new_state) const {
    std::vector<OwnedValue> values;
    values.reserve(copied_for_hooks_.size());
    for (const Transfer& each : copied_for_hooks_) values.push_back(each.to.read(new_state));
    return values;
}

void StateCarrier::put_back(std::span<const OwnedValue> constructed, void* state,
                            bool is_old) const {
    for (std::size_t i = 0; i < constructed.size(); ++i)
        overwrite(is_old ? copied_for_hooks_[i].from : copied_for_hooks_[i].to,
                  constructed[i].get(), state);
}

SharedDescriptors StateCarrier::shared_descriptors(Object& object, void* new_state,
                                                   const Parcel& parcel,
                                                   DescriptorSearch& search) const {
    check_threads(object.state);
    const Entry entry(push_frame(object.gate, &object));
    const auto add = [&](const ItemAccess& item, void* state, std::vector<int>& found) {
        if (item.shape() && !search.contents_of(*item.shape()).has_numbers) return;
        try {
            search.add(old_value(item, state, parcel).get(), found);
        } catch (const Failure&) { // NOLINT(*-empty-catch): carry() says why it cannot be read.
        }
    };
    SharedDescriptors found;
    for (const auto& [name, value] : parcel.saved.values) search.add(value.get(), found.in_state);
    for (const auto& [item, problem] : lost_) add(item, object.state, found.in_state);
    for (const Transfer& each : copied_) {
        const bool is_put_back = std::ranges::any_of(copied_for_hooks_, [&](const Transfer& other) {
            return Parcel::key_of(other.from) == Parcel::key_of(each.from);
        });
        if (!is_put_back) {
            add(each.from, object.state, found.in_state);
        } else if (search.contents_of(*each.from.shape()).has_struct_elements) {
            add(each.from, object.state, found.in_elements);
            // carry() destroys the constructor's elements, and put_back() makes them again. They
            // must not close their descriptors twice, since the numbers may have been used again.
            add(each.to, new_state, found.in_state);
        }
    }
    return found;
}

// A getter is not called, since it may rely on what only a setter or a post-init hook sets up.
void StateCarrier::check_descriptors(void* new_state, const Parcel& parcel,
                                     const ForeignDescriptors& descriptors) const {
    for (const Transfer& each : copied_)
        if (OwnedValue constructed;
            each.to.is_in_memory() &&
            guard(nullptr, [&] { constructed = each.to.read(new_state); }) == TN_OK)
            descriptors.check(parcel.items.at(Parcel::key_of(each.from)).get(), constructed.get(),
                              plan_.title_of(each.from));
}

StateCarrier::Parcel StateCarrier::pack(Object& object) const {
    Parcel parcel;
    if (with_getters_.empty() && !plan_.saves) return parcel;
    const Entry entry(push_frame(object.gate, &object));
    for (const ItemAccess& each : with_getters_)
        explain([&] { return fmt::format("cannot copy {}.{}", plan_.name, text_of(each.name())); },
                [&] { parcel.items[Parcel::key_of(each)] = each.read(object.state); });
    run_save_hooks(entry, *from_, object.state, parcel.saved);
    return parcel;
}

std::string StateCarrier::copied_data_as_text(Object& object) const {
    const Parcel parcel = pack(object);
    std::string text;
    for (const Transfer& each : copied_)
        text += format(old_value(each.from, object.state, parcel).get()) + '\n';
    for (const auto& [item, problem] : lost_)
        text += format(old_value(item, object.state, parcel).get()) + '\n';
    for (const auto& [name, value] : parcel.saved.values) text += name + format(value.get()) + '\n';
    return text;
}

OwnedValue StateCarrier::old_value(const ItemAccess& item, void* state,
                                   const Parcel& parcel) const {
    return is_in_parcel(item) ? OwnedValue::copy(parcel.items.at(Parcel::key_of(item)).get())
                              : item.read(state);
}

void StateCarrier::check_threads(void* state) const {
    for (const ItemAccess& each : threads_) check_joined(each.fresh(state), plan_.title_of(each));
}

// A stop hook may just have told a thread to end.
void StateCarrier::check_started_threads(const Object& object) const {
    StartedThreads* const started = find_attachment<StartedThreads>(object);
    if (!started) return;
    check_threads(object.state); // Its error is better, since it names a member.
    const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(200);
    if (!started->wait_for_detached(deadline))
        fail(
            TN_WRONG_STATE,
            "a thread that a {} has detached is still running, and may use its old state; keep the "
            "thread, and join it in a stop hook",
            Class::of(object).name);
    const auto is_objects_data = [&](std::uintptr_t address) {
        return extent_of(object.state, from_->storage).contains(address) &&
               std::ranges::none_of(pools_, [&](const ItemAccess& each) {
                   return each.member->fresh->contains(each.address(object.state), address);
               });
    };
    if (!started->wait_for_users_of(is_objects_data, deadline))
        fail(TN_WRONG_STATE,
             "a thread that a {} has started is still running, and was given a pointer to its old "
             "state, such as `this`; end it in a stop hook",
             Class::of(object).name);
}

void StateCarrier::check_old_state(void* state) const {
    check_threads(state);
    for (const Transfer& each : exchanged_) {
        if (!each.is_kept()) continue;
        check_kept(each, state, old_code_, plan_.title_of(each.from));
        if (each.points_into(state, extent_of(state, from_->storage)))
            fail(TN_WRONG_STATE,
                 "{} is kept, and points at the object's old state; clear that pointer in a stop "
                 "hook",
                 plan_.title_of(each.from));
        if (const tn_native_kept* const kept = each.from.member ? each.from.member->kept : nullptr;
            kept && !pointers_into(places_of(left_behind_, state), kept->any_pointer,
                                   each.from.address(state))
                         .empty())
            fail(TN_WRONG_STATE,
                 "{} is kept, and points into a member that the reload copies or drops; store an "
                 "index or a key instead, or keep that member too",
                 plan_.title_of(each.from));
    }
}

void StateCarrier::carry(Object& object, void* new_state, Parcel parcel) {
    if (from_) check_old_state(object.state);
    const Entry entry(push_frame(object.gate, &object));
    const HomeScope scope(entry.frame(), {&object, new_state}, HomeScope::Purpose::NewState,
                          to_->klass.get());
    Unfinished rest{std::move(parcel)};
    copy_items(object, new_state, rest);
    finish(entry, new_state, rest);
}

StateCarrier::Unfinished StateCarrier::begin_carrying(Object& object, Parcel parcel) {
    const Entry entry(push_frame(object.gate, &object));
    const HomeScope scope(entry.frame(), {&object, object.state}, HomeScope::Purpose::NewState,
                          to_->klass.get());
    Unfinished rest{std::move(parcel)};
    copy_items(object, object.state, rest);
    return rest;
}

void StateCarrier::finish_carrying(Object& object, Unfinished rest) const {
    const Entry entry(push_frame(object.gate, &object));
    const HomeScope scope(entry.frame(), {&object, object.state}, HomeScope::Purpose::NewState,
                          to_->klass.get());
    finish(entry, object.state, rest);
}

void StateCarrier::copy_items(Object& object, void* new_state, Unfinished& rest) {
    auto& [parcel, offers, pointers] = rest;
    pointers.reserve(fresh_.size());
    for (const ItemAccess& each : fresh_)
        pointers.emplace_back(places_of(replaced_, new_state), *each.member->fresh,
                              each.address(new_state));
    for (const Transfer& each : copied_) copy(each, object, new_state, parcel, offers);
    for (const auto& [item, problem] : lost_) {
        offers[text_of(item.name())] = *problem;
        parcel.saved.values.try_emplace(text_of(item.name()),
                                        old_value(item, object.state, parcel));
    }
}

void StateCarrier::finish(const Entry& entry, void* new_state, Unfinished& rest) const {
    auto& [parcel, offers, pointers] = rest;
    if (plan_.saves || plan_.restores) restore(entry, new_state, parcel.saved, offers);
    for (std::size_t i = 0; i < pointers.size(); ++i)
        if (pointers[i].dangle(places_of(overwritten_, new_state), plan_.restores))
            fail(TN_WRONG_STATE,
                 "{} is fresh, and points into a member whose contents the reload replaces; store "
                 "an index or a key instead, or set it in a start hook and not in the constructor",
                 plan_.title_of(fresh_[i]));
}

std::string StateCarrier::remedy_for(const Transfer& transfer, tn_status failure) {
    const ItemAccess& to = transfer.to;
    const std::string& name = text_of(to.member ? to.member->name : to.name());
    const bool has_changed = transfer.from.shape() != to.shape();
    if (failure == TN_LIMIT && !has_changed) return fmt::format("; use TENON_KEEP({})", name);
    if (!has_changed || failure == TN_WRONG_STATE) return {};
    return fmt::format("; {}discard its whole value with TENON_FRESH({}) for one reload",
                       failure == TN_LIMIT ? "" : "take it in a restore hook, or ", name);
}

// A restore hook is offered a value that does not fit, and also a stored property that has changed
// its type, since the hook may know better how to convert it.
void StateCarrier::copy(const Transfer& transfer, Object& object, void* new_state, Parcel& parcel,
                        Offers& offers) {
    const ItemAccess& from = transfer.from;
    const std::string& name = text_of(from.name());
    const bool has_changed = from.shape() != transfer.to.shape();
    // A conversion that fails leaves part of its work behind, which the restore hook must not find.
    std::optional<OwnedValue> constructed;
    if (has_changed && plan_.restores && !transfer.to.needs_setter())
        guard(nullptr, [&] { constructed = transfer.to.read(new_state); });
    try {
        const CarryingConverter::Moving moving{object, *to_, shared_};
        CarryingConverter converter(old_code_, &moving);
        if (!is_in_parcel(from))
            transfer.copy(converter, from.place(object.state), new_state);
        else
            transfer.copy(
                converter,
                Place::of_value(parcel.items.at(Parcel::key_of(from)).get(), from.shape()),
                new_state);
        if (!has_changed || !from.property || !plan_.restores) return;
        offers[name];
    } catch (const Failure& failure) {
        const std::string remedy = remedy_for(transfer, failure.error().code);
        const std::string& problem = offers[name] =
            fmt::format("cannot copy {}.{}: {}{}", plan_.name, name, failure.what(), remedy);
        if (!has_changed || !plan_.restores || failure.error().code == TN_NO_MEMORY ||
            failure.error().code == TN_WRONG_STATE)
            fail(failure.error().code, "{}", problem);
        if (constructed) overwrite(transfer.to, constructed->get(), new_state);
    }
    parcel.saved.values.try_emplace(name, old_value(from, object.state, parcel));
}

// The restore hooks see the kept members, which then go back to the old state until the swap.
void StateCarrier::restore(const Entry& entry, void* new_state, tn_saved& saved,
                           const Offers& offers) const {
    if (plan_.restores) {
        void* const old_state = entry.frame().object->state;
        exchange(old_state, new_state);
        try {
            run_restore_hooks(entry, *to_, new_state, saved);
        } catch (...) {
            exchange(old_state, new_state);
            throw;
        }
        exchange(old_state, new_state);
    }
    for (const auto& [name, value] : saved.values) {
        const auto offer = offers.find(name);
        if (offer == offers.end())
            place_saved_value(name, value.get(), new_state);
        else if (!offer->second.empty())
            fail(TN_MISMATCH, "no restore hook of {} has taken {}: {}", to_->name(), name,
                 offer->second);
    }
}

// A saved value that no hook has taken goes to a newly carried member of its name. So a class can
// give up its save hook.
void StateCarrier::place_saved_value(const std::string& name, tn_value value,
                                     void* new_state) const {
    const tn_quark quark = find_quark(name);
    if (drops(plan_.next_lineage, quark)) return;
    const auto taker = std::ranges::find_if(plan_.added, [&](const StateItem& each) {
        return each.is(TN_MEMBER_CARRIED) &&
               (each.is_called(quark) || was_called(plan_.next_lineage, each, quark));
    });
    if (taker == plan_.added.end())
        fail(TN_MISMATCH, "no restore hook of {} has taken {}, so its value would be lost",
             to_->name(), name);
    CarryingConverter converter(old_code_);
    explain([&] { return fmt::format("cannot copy {}.{}", plan_.name, name); },
            [&] {
                ItemAccess(*taker, to_)
                    .write(converter, Place::of_value(value, nullptr), new_state, false);
            });
}

} // namespace tenon::core
