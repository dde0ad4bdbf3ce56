// The directory in which Tenon keeps its copies of plugins. They are real files, and outlast the
// process, so that debuggers and profilers can read their symbols. Only their user can reach them,
// all that user's processes share them, and the oldest are deleted.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/platform/file.hpp"

namespace tenon::core::copy_store {

struct Copy {
    File file; // While this is open, no process deletes the copy.
    std::string path;
};

// Returns a file called `name` that holds `bytes`, in a directory of its own called `key`. It is
// written unless it is there already. Returns nothing if there is no place for it.
std::optional<Copy> provide(const std::string& key, const std::string& name,
                            std::string_view bytes);

// Puts the file at `original` beside `copy`, under `name`. Does nothing if that fails.
void add_companion(const std::string& copy, const std::string& name, const std::string& original);

} // namespace tenon::core::copy_store
