// Results go to standard output, and everything else to standard error.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include <tenon/value.hpp>

namespace tenon::cli {

// One or more messages, each for a line of its own.
struct Problems : std::runtime_error {
    explicit Problems(std::vector<std::string> all)
        : std::runtime_error(all.at(0)), messages(std::move(all)) {}

    std::vector<std::string> messages;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
    throw Problems({fmt::vformat(format, fmt::make_format_args(args...))});
}

// Runs `body`, and puts `context` and a colon before the message of any error.
template <class Body> decltype(auto) explain(std::string_view context, Body body) {
    try {
        return body();
    } catch (const std::exception& error) {
        fail("{}: {}", context, error.what());
    }
}

// With escapes for whatever a terminal would act on, or that is not UTF-8.
std::string printable(std::string_view text);

// The end of a message: the nearest names, or else all of them if they are few.
std::string nearest(std::string_view wanted, const std::vector<std::string>& names);

// Bold, if standard output shows colours.
std::string heading(std::string_view text);

// Each writes a line at once. The text of the first must be printable already.
void print_line(std::string_view text);
void print_value(const Value& value); // As it is, unless it goes to a terminal.
void note(std::string_view text);
void complain(std::string_view text);
void complain(const std::exception& error);

} // namespace tenon::cli
