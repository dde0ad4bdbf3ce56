// Moving a plugin's live objects from one owner's code to another's, all or nothing.
#pragma once

#include "base/deadline.hpp"
#include "object/code/owner.hpp"

namespace tenon::core {

struct Migrated {
    std::size_t objects = 0;
    std::vector<std::pair<std::string, std::size_t>> by_type; // Sorted.
    Clock::duration pause{};
};

// Refuses new parents for the types of objects that `earlier`, any generation, still has.
void check_parents(const Owner& earlier, const Definitions& incoming);

// Refuses early, from a manifest's types, much of what migrate() would refuse.
void check_migration(const Owner& outgoing, const Definitions& incoming);

// Also hands the type names over. The caller then withdraws `outgoing`, or on failure `incoming`,
// and collects.
Migrated migrate(std::string_view plugin, Owner& outgoing, Owner& incoming,
                 Clock::time_point deadline);

} // namespace tenon::core
