// Reads the members of a descriptor that describe a type's data members and its constructor.
#pragma once

#include "type/definition.hpp"

namespace tenon::core {

// Adds a member of a kind from TN_MEMBER_ARGUMENT to TN_MEMBER_COMPLETE to the definition.
// `has_code` is false if the descriptor comes from a manifest.
void read_state_member(const tn_member& member, bool has_code, Definition& out);

// Call this after all members have been read. `constructor` is zeroed if the type has none.
void finish_state_members(const tn_member& constructor, bool has_code, Definition& out);

} // namespace tenon::core
