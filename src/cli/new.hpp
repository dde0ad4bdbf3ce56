// Implements `tenon new`, which creates a plugin project from the files in templates/.
#pragma once

#include <string>

namespace tenon::cli {

// Creates the project in the directory `name`, and returns the exit status.
int new_project(const std::string& name, const std::string& language);

} // namespace tenon::cli
