// Says which method a running call is in, for the messages of a reload and of a crash.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Returns the name of the class's method or property that `code`, from noted_code(), stands for, or
// an empty string if there is none.
std::string_view name_of_noted_code(Class& of, const void* code);

} // namespace tenon::core
