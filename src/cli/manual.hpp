// The man page, from the same words as the help.
#pragma once

#include <string>

#include <CLI/App.hpp>

namespace tenon::cli {

std::string manual_page(const CLI::App& app);

} // namespace tenon::cli
