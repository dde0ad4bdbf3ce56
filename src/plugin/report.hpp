// What an unload or a reload did, and what it left mapped.
#pragma once

#include <list>
#include <string>
#include <vector>

#include <tenon/plugin.h>

#include "base/failure.hpp"
#include "gate/gate.hpp"
#include "lifetime/owner.hpp"

namespace tenon::core {

// Returns a time as reports and errors give it, such as "120 us" or "2.5 s".
std::string describe_time(Clock::duration time);

} // namespace tenon::core

struct tn_report {
    // Sets `text` to the summary of a reload. `what` names the plugins and their versions, as in
    // "tally from 1.0 to 1.1".
    void describe_reload(const std::string& what);

    // Runs `describe`, which fills the report in. The unload or the reload has happened by then and
    // must not fail, so running out of memory only cuts the report short and clears `unmapped`.
    template <class Describe> void write(Describe describe) noexcept {
        if (tenon::core::guard(nullptr, describe) != TN_OK) unmapped = false;
    }

    // Adds what holds one version of the plugin, to both `text` and `holders`.
    void add(const std::string& version, const std::vector<tenon::core::Holder>& found);

    bool has_objects_that_stayed() const noexcept;

    std::string text;
    bool unmapped = true;
    // In a reload of several plugins, this is the name of the plugin being described, followed by a
    // space. add() writes it before each version. Otherwise it is empty.
    std::string subject;

    // Only a reload fills in the next three fields. `moved` has the number of objects moved of each
    // type, sorted by the type's name. `disturbance` says for how long callers were blocked, and
    // `waited` how long the reload waited for running calls, queued work and holds.
    std::vector<std::pair<std::string, std::size_t>> moved;
    tenon::core::Disturbance disturbance;
    tenon::core::Clock::duration waited{};

    std::vector<std::string> changes; // Says what a reload has done with states and statics.

    std::vector<tn_holder> holders;
    std::list<std::string> strings; // These are the strings that `holders` point to.
};
