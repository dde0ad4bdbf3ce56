// What `tenon check` does to a plugin, in its child process.
#pragma once

#include <set>
#include <string>

#include <tenon/error.h>

namespace tenon::cli {

// What the child tells its parent: this letter, a text, a NUL, a remedy and another NUL.
enum class News : char {
    Step = 's', // It is about to do that. In place of a remedy comes the type, if it is about one.
    Finding = 'f',
    Remark = 'r',
    Done = 'd'
};

const char* remedy_for_load(tn_status code);

// Writes the news to `descriptor`.
void try_plugin(const std::string& path, const std::set<std::string>& skipped_types,
                double timeout_seconds, int descriptor);

} // namespace tenon::cli
