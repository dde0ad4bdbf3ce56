// Carries the statics that a plugin lists from its old generation to its new one.
#pragma once

#include "plugin/generation.hpp"
#include "reload/descriptors.hpp"
#include "reload/transfer.hpp"

namespace tenon::core {

class StaticsMove {
public:
    // Fails if a static would be lost. `old_code_stays` says that objects will go on running it.
    StaticsMove(const Generation& old, const Generation& next, const OldCode& old_code,
                bool old_code_stays);

    // This is for old statics that are in another process, whose values are given to write().
    StaticsMove(StatePlan plan, const OldCode& old_code);

    // Gives the static of the plan's route at `index` its old value, unless the route drops it.
    void write(std::size_t index, tn_value value) const;

    // Call this after write() and the init hook. It fails if a static still holds a descriptor of
    // the old process.
    void check_descriptors(const ForeignDescriptors& descriptors) const;

    const StatePlan& plan() const noexcept { return plan_; }

    // Copies the carried statics and exchanges the kept ones. give_back() returns the kept ones to
    // the old code, if the new code has them.
    void carry();
    void give_back() noexcept;

    // The constructors that a reload runs make no new objects, so they must not count as such. The
    // first function records the new code's carried statics, and the second undoes any change
    // since. It fails instead if the static holds a container, into which a constructor may have
    // pointed.
    void note_values();
    void restore_values() const;

    bool is_empty() const noexcept { return transfers_.empty(); }

private:
    void copy(const Transfer& transfer, const Place& value) const;
    void exchange_kept() noexcept;

    const StatePlan plan_;
    const OldCode& old_code_;
    std::vector<Transfer> transfers_;
    std::vector<std::pair<const Transfer*, OwnedValue>> values_;
    // If the old statics are in another process, this has the initial value of each of
    // `transfers_`.
    std::vector<OwnedValue> initial_values_;
    bool is_exchanged_ = false;
};

} // namespace tenon::core
