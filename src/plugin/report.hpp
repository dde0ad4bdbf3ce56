// What an unload or a reload did, and what it left mapped.
#pragma once

#include <list>
#include <string>
#include <vector>

#include <tenon/plugin.h>

#include "base/failure.hpp"
#include "object/instances/migration.hpp"

struct tn_report {
    void describe_reload(const std::string& plugin, const std::string& from, const std::string& to,
                         const std::vector<std::string>& stale_libraries);

    // The change has happened, so a shortage of memory may only shorten the report.
    template <class Describe> void write(Describe describe) noexcept {
        if (tenon::core::guard(nullptr, describe) != TN_OK) unmapped = false;
    }
    // Adds to both the text and the list.
    void add(const std::string& version, const std::vector<tenon::core::Holder>& found);

    std::string text;
    bool unmapped = true;
    tenon::core::Migrated migrated;
    std::vector<tn_holder> holders;
    std::list<std::string> strings; // Those that `holders` point to.
};
