#include "reload/statics.hpp"

namespace tenon::core {

StaticsMove::StaticsMove(const Generation& old, const Generation& next, const OldCode& old_code,
                         bool old_code_stays)
    : plan_(plan_statics(old.plugin(), old.statics(), next.statics())), old_code_(old_code) {
    plan_.check_nothing_is_lost();
    for (const StatePlan::Route& each : plan_.routes) {
        if (each.fate > StatePlan::Fate::Kept) continue;
        if (transfers_.emplace_back(each, nullptr, nullptr, false).is_kept() && old_code_stays)
            fail(TN_WRONG_STATE,
                 "{} is kept, but objects that are not reloadable stay on the old code, and may "
                 "need it",
                 plan_.title_of(each.from));
    }
}

void StaticsMove::carry() {
    for (const Transfer& each : transfers_) {
        if (each.is_exchanged()) {
            check_kept(each, nullptr, old_code_, plan_.title_of(each.from));
            continue;
        }
        CarryingConverter converter(old_code_);
        explain([&] { return "cannot copy the " + plan_.title_of(each.from); },
                [&] { each.copy(converter, each.from.place(nullptr), nullptr); });
    }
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

void StaticsMove::note_numbers() {
    for (const Transfer& each : transfers_)
        if (!each.is_exchanged() && each.to.shape()->form == Shape::Form::Number)
            numbers_.emplace_back(&each, each.to.read(nullptr));
}

void StaticsMove::restore_numbers() const {
    Converter converter(Rules::State);
    for (const auto& [transfer, value] : numbers_)
        transfer->to.write(converter, Place::of_value(value.get(), nullptr), nullptr, false);
}

} // namespace tenon::core
