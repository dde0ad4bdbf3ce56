// Times work that another program does.
#pragma once

#include "harness.hpp"

namespace bench {

// Starts a program which, for each count on its standard input, does its work that many times and
// prints the nanoseconds that it took. The loop is empty if any word of `command` is.
Loop loop_in_program(std::vector<std::string> command);

} // namespace bench
