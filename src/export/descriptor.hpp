// Checking a type's descriptor, which is a list of members, and copying it into a Definition.
#pragma once

#include "type/definition.hpp"

namespace tenon::core {

// A descriptor that comes from a manifest lists the type's members without their code and sizes.
enum class DescriptorSource : std::uint8_t { Code, Manifest };

// Checks `desc` and returns it as a Definition. `origin` says in error messages where the type
// comes from, such as a file's name.
std::shared_ptr<Definition> read_descriptor(const tn_type_desc& desc, std::string_view origin,
                                            DescriptorSource source = DescriptorSource::Code);

} // namespace tenon::core
