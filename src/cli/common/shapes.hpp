// Writes shapes for people to read.
#pragma once

#include <string>

#include <tenon/shape.hpp>

namespace tenon::cli {

// Returns whether the shape is a struct or a record.
bool has_fields(Shape shape) noexcept;

// Returns the signature with only the name of each struct, record and enum in it, as in
// "list<Track>(Mode)".
std::string brief(Shape shape);

} // namespace tenon::cli
