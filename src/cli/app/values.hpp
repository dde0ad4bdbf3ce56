// The values of properties in an app file.
#pragma once

#include <tenon/listing.hpp>

#include "cli/app/file.hpp"

namespace tenon::cli {

// Fails unless the property could be set to it, as far as its type and its range say.
Value value_for(const MemberInfo& property, const toml::node& node, const AppFile& app);
Value value_for(const MemberInfo& property, const std::string& text);

} // namespace tenon::cli
