// What an unload or a reload did, and what it left mapped.
#pragma once

#include <list>
#include <string>
#include <vector>

#include <tenon/plugin.h>

#include "base/failure.hpp"
#include "lifetime/owner.hpp"

struct tn_report {
    void describe_reload(const std::string& plugin, const std::string& from, const std::string& to,
                         const std::vector<std::string>& stale_libraries);

    // Runs `describe`, which fills the report in. The plugin has been changed by then, so a lack of
    // memory must not fail the call. It only cuts the report short.
    template <class Describe> void write(Describe describe) noexcept {
        if (tenon::core::guard(nullptr, describe) != TN_OK) unmapped = false;
    }

    // Adds what holds one version of the plugin, to both `text` and `holders`.
    void add(const std::string& version, const std::vector<tenon::core::Holder>& found);

    std::string text;
    bool unmapped = true;

    // For a reload, these are the number of objects moved of each type, sorted by the type's name,
    // and the time for which the gates were closed.
    std::vector<std::pair<std::string, std::size_t>> moved;
    tenon::core::Clock::duration pause{};

    std::vector<tn_holder> holders;
    std::list<std::string> strings; // These are the strings that `holders` point to.
};
