// Converts TOML values and command-line text to values for the properties and constructor
// arguments of an app's objects.
#pragma once

#include <tenon/listing.hpp>

#include "cli/app/file.hpp"

namespace tenon::cli {

// Both functions return the value converted to the property's type. They throw if the property is
// read-only, or if the value has the wrong type or is out of range. The first throws an
// ErrorAtLine, with the line of the part of the value that is wrong.
Value value_for(const MemberInfo& property, const toml::node& node, const AppFile& app);
Value value_for(const MemberInfo& property, const std::string& text);

} // namespace tenon::cli
