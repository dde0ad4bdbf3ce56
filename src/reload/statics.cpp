#include "reload/statics.hpp"

#include <algorithm>

#include "value/format.hpp"

namespace tenon::core {
namespace {

bool is_flat(const Shape& shape) noexcept {
    if (shape.form != Shape::Form::Record && shape.form != Shape::Form::Array &&
        shape.form != Shape::Form::Tuple)
        return shape.plain() || shape.form == Shape::Form::String;
    return std::ranges::all_of(shape.parts, [](const Shape* each) { return is_flat(*each); });
}

} // namespace

StaticsMove::StaticsMove(const Generation& old, const Generation& next, const OldCode& old_code,
                         bool old_code_stays)
    : plan_(plan_statics(old.plugin(), old.statics(), next.statics())), old_code_(old_code) {
    plan_.check_nothing_is_lost();
    for (const StatePlan::Route& each : plan_.routes) {
        if (each.fate > StatePlan::Fate::Kept) continue;
        if (transfers_.emplace_back(each, nullptr, nullptr, Transfer::Exchange::Kept).is_kept() &&
            old_code_stays)
            fail(TN_WRONG_STATE,
                 "{} is kept, but objects that are not reloadable stay on the old code, and may "
                 "need it",
                 plan_.title_of(each.from));
    }
}

StaticsMove::StaticsMove(StatePlan plan, const OldCode& old_code)
    : plan_(std::move(plan)), old_code_(old_code) {
    for (const StatePlan::Route& each : plan_.routes)
        if (each.fate < StatePlan::Fate::Kept)
            transfers_.emplace_back(each, nullptr, nullptr, Transfer::Exchange::None);
    for (const Transfer& each : transfers_) initial_values_.push_back(each.to.read(nullptr));
}

void StaticsMove::check_descriptors(const ForeignDescriptors& descriptors) const {
    for (std::size_t i = 0; i < transfers_.size(); ++i)
        descriptors.check(transfers_[i].to.read(nullptr).get(), initial_values_[i].get(),
                          plan_.title_of(transfers_[i].from));
}

void StaticsMove::write(std::size_t index, tn_value value) const {
    const StateItem& from = plan_.routes[index].from;
    for (const Transfer& each : transfers_)
        if (each.from.member == from.member) copy(each, Place::of_value(value, from.shape()));
}

void StaticsMove::copy(const Transfer& transfer, const Place& value) const {
    CarryingConverter converter(old_code_);
    explain([&] { return "cannot copy the " + plan_.title_of(transfer.from); },
            [&] { transfer.copy(converter, value, nullptr); });
}

void StaticsMove::carry() {
    for (const Transfer& each : transfers_)
        each.is_exchanged() ? check_kept(each, nullptr, old_code_, plan_.title_of(each.from))
                            : copy(each, each.from.place(nullptr));
    exchange_kept();
}

void StaticsMove::give_back() noexcept {
    if (is_exchanged_) exchange_kept();
}

void StaticsMove::exchange_kept() noexcept {
    for (const Transfer& each : transfers_)
        if (each.is_exchanged()) each.exchange(nullptr, nullptr);
    is_exchanged_ = !is_exchanged_;
}

void StaticsMove::note_values() {
    for (const Transfer& each : transfers_)
        if (!each.is_exchanged()) values_.emplace_back(&each, each.to.read(nullptr));
}

void StaticsMove::restore_values() const {
    Converter converter(Rules::State);
    for (const auto& [transfer, value] : values_) {
        if (format(transfer->to.read(nullptr).get()) == format(value.get())) continue;
        if (!is_flat(*transfer->to.shape()))
            fail(TN_WRONG_STATE,
                 "a constructor changes the {}, and a reload runs it again for each object; make "
                 "that change in a post-init hook",
                 plan_.title_of(transfer->to));
        transfer->to.write(converter, Place::of_value(value.get(), nullptr), nullptr, false);
    }
}

} // namespace tenon::core
