// Prints the command's output. Results go to standard output, and everything else to standard
// error.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/value.hpp>

#include "base/failure.hpp"

namespace tenon::cli {

// The command throws errors with the same functions as the library.
using core::explain;
using core::fail;
using core::fail_errno;

// Carries several error messages at once. print_error() prints each on its own line.
struct Problems : std::runtime_error {
    explicit Problems(std::vector<std::string> all)
        : std::runtime_error(all.at(0)), messages(std::move(all)) {}

    std::vector<std::string> messages;
};

// Returns `text` with escape sequences in place of control characters and invalid UTF-8, so that it
// is safe to show on a terminal.
std::string printable(std::string_view text);

// Returns an ending for an error message about the unknown name `wanted`. The ending suggests the
// closest `names`, or else lists them all if they are few, or else is empty.
std::string suggest_names(std::string_view wanted, const std::vector<std::string>& names);

// Returns printable(text), in bold if standard output is a terminal that shows colours.
std::string heading(std::string_view text);

// Writes a line to standard output and flushes it. Pass untrusted text through printable() first.
void print_line(std::string_view text);

// Writes a value to standard output. On a terminal, escapes all control characters except newlines
// and tabs.
void print_value(const Value& value);

// Writes printable(text) as a line to standard error.
void note(std::string_view text);

// Writes "tenon: " and the message as a line to standard error.
void print_error(std::string_view text);
void print_error(const std::exception& error);

} // namespace tenon::cli
