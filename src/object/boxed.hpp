// Boxed values.
#pragma once

#include <memory>
#include <string_view>

#include "object/definition.hpp"

namespace tenon::core {

const std::shared_ptr<const Definition>& box_definition();

std::string_view boxed_name(const tn_object* box);

} // namespace tenon::core
