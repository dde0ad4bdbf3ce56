// Generates the man page from the descriptions that `--help` prints.
#pragma once

#include <string>

#include <CLI/App.hpp>

namespace tenon::cli {

std::string manual_page(const CLI::App& app);

} // namespace tenon::cli
