// Records are the form in which types are written down: in a plugin's manifest, and in the
// descriptions that processes send each other. A record is three NUL-terminated strings.
#pragma once

#include <string_view>
#include <vector>

#include <tenon/manifest.h>
#include <tenon/member.h>

namespace tenon::core {

// Appends the records in `text` to `records`, which then point into `text`.
void split_records(std::string_view text, std::vector<tn_record>& records);

// Returns the tn_member_kind that a record's `kind` names. An unknown kind gets the number after
// the last known kind, which read_descriptor() ignores.
std::uint32_t member_kind_named(std::string_view kind);
std::string_view name_of_member_kind(tn_member_kind kind) noexcept;

} // namespace tenon::core
