// Prints a runtime's status.
#pragma once

#include <tenon/value.hpp>

namespace tenon::cli {

// `status` is what Runtime::status() gives. As JSON it takes one line.
void print_status(const Value& status, bool as_json);

} // namespace tenon::cli
