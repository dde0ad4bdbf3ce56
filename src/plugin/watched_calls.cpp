#include "plugin/watched_calls.hpp"

#include <atomic>
#include <set>

#include <sys/auxv.h>

#include "base/platform/mixed_exceptions.hpp"
#include "base/platform/spawning.hpp"
#include "library/imports.hpp"
#include "plugin/watched_files.hpp"
#include "plugin/watched_threads.hpp"

namespace tenon::core {
namespace {

void watch_library(const MappedLibrary& library) noexcept {
    library.redirect(opening_redirects());
    library.redirect(spawning_redirects());
    library.redirect(exception_redirects());
}

void watch_needed_libraries(const MappedLibrary& user, std::set<std::string>& seen) {
    for (const std::string& name : user.needed()) {
        if (is_runtime_library(name) && !name.starts_with("libc++.so")) continue;
        if (!seen.insert(name).second) continue;
        const linker::Library open = linker::find_mapped(name);
        const MappedLibrary library(open);
        watch_library(library);
        library.redirect(name.starts_with("libc++.so") ? removing_redirects() : tree_redirects());
        watch_needed_libraries(library, seen);
    }
}

} // namespace

// Two threads may both do the work, since neither may wait for the other: one of them could be in a
// static initialiser, and so hold the dynamic linker's lock.
void watch_calls_of_program() {
    static constinit std::atomic<bool> is_done = false;
    if (is_done) return;
    // In a program that has this code linked in, the substitutes would call themselves.
    if (const MappedLibrary program(getauxval(AT_ENTRY));
        !program.extent().contains(spawning_redirects().front().function))
        program.redirect(spawning_redirects());
    const MappedLibrary standard(linker::find_mapped("libstdc++.so.6"));
    watch_library(standard);
    standard.redirect(removing_redirects());
    standard.redirect(std_thread_redirects());
    if (!exception_redirects().empty())
        for (const char* each : {"libtenon.so.1", "libtenon-remote.so.1"})
            MappedLibrary(linker::find_mapped(each)).redirect(exception_redirects());
    is_done = true;
}

// A thread that a library starts, such as a worker of its pool, is no thread of the calling object.
// And a library may have to remove files of its own, as a database does with its journal, so only
// its calls of std::filesystem are watched for that.
void watch_calls_of_plugin(const MappedLibrary& plugin, bool sees_threads) {
    watch_library(plugin);
    plugin.redirect(closing_redirects());
    plugin.redirect(removing_redirects());
    plugin.redirect(tree_redirects());
    if (sees_threads) plugin.redirect(thread_redirects());
    std::set<std::string> seen;
    watch_needed_libraries(plugin, seen);
}

} // namespace tenon::core
