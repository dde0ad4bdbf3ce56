// Carries the statics that a plugin lists from its old generation to its new one.
#pragma once

#include "plugin/generation.hpp"
#include "reload/transfer.hpp"

namespace tenon::core {

class StaticsMove {
public:
    // Fails if a static would be lost. `old_code_stays` says that objects will go on running it.
    StaticsMove(const Generation& old, const Generation& next, const OldCode& old_code,
                bool old_code_stays);

    const StatePlan& plan() const noexcept { return plan_; }

    // Copies the carried statics and exchanges the kept ones. give_back() returns the kept ones to
    // the old code, if the new code has them.
    void carry();
    void give_back() noexcept;

    // Constructing a new state is no new object, so it must not advance a counter. These record and
    // put back the numbers among the new code's carried statics.
    void note_numbers();
    void restore_numbers() const;

private:
    void exchange_kept() noexcept;

    const StatePlan plan_;
    const OldCode& old_code_;
    std::vector<Transfer> transfers_;
    std::vector<std::pair<const Transfer*, OwnedValue>> numbers_;
    bool is_exchanged_ = false;
};

} // namespace tenon::core
