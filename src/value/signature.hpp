// Reading signatures as shapes, and writing shapes as signatures. docs/values.md has the grammar.
#pragma once

#include <deque>

#include "value/shape.hpp"

namespace tenon::core {

// Parses a type, or also a call if `may_be_call` is set. The shapes that it makes are appended to
// `made`, and are not interned. A record's fields may refer to the record itself.
const Shape& read_signature(Scanner& in, bool may_be_call, std::deque<Shape>& made);

// Returns the one text that stands for the shape. It spells each record out once, and afterwards
// refers to it by name.
std::string write_signature(const Shape& shape);

// Does what write_signature() does, but only names structs, records and enums.
std::string write_brief_signature(const Shape& shape);

} // namespace tenon::core
