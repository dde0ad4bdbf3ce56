// What a library's file says about its ties to the rest of the process: which libraries it needs,
// what it shares with them, and what could keep it mapped.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "library/elf_file.hpp"
#include "library/imports.hpp"

namespace tenon::core {

// One reason why a plugin may stay mapped or fail to reload, and what its author can do about it.
struct Obstacle {
    std::string with_remedy() const { return text + "; " + remedy; }

    std::string text;
    const char* remedy;
};

// Returns a symbol's name as it is written in C++.
std::string demangle(std::string_view symbol);

struct Linkage {
    static Linkage of(const ElfFile& file);

    // Returns all that may go wrong when the plugin is unloaded or reloaded. The arguments say what
    // its manifest promises or asks for.
    std::vector<Obstacle> hazards(bool cleans_up, bool stays_mapped) const;

    // Returns why Tenon must leave the plugin mapped for ever, as far as its file shows.
    std::optional<Obstacle> reason_to_keep(bool cleans_up) const;

    // Returns why a process cannot load the plugin a second time, if that is so.
    std::optional<Obstacle> obstacle_to_loading_again() const;

    std::vector<std::string> needed;
    std::string run_path;
    bool is_run_path_inherited = false; // DT_RPATH also serves the needed libraries' own searches.

    // Is set if the file imports something through which a pointer to its code or data could be
    // kept where Tenon cannot see it.
    std::optional<Obstacle> untracked_use;

    const Registration* registration = nullptr; // Is set if it registers what cannot be taken back.
    std::vector<std::string> proto_files;       // These are the .proto files that it registers.

    // A variable that the file exports. The dynamic linker binds all the users of a unique symbol
    // to the first definition that it has seen, and never unmaps that one.
    struct Variable {
        std::string name;
        std::size_t index;
        std::size_t size;
        bool is_unique;
        bool is_shareable; // It is writable, and not the C++ library's own.
    };
    std::vector<Variable> variables;
    std::vector<std::string> functions; // These are the functions that it exports.

    // These are its imports of dlopen, dladdr and dladdr1, each with the index of its symbol.
    std::vector<std::pair<std::string, std::size_t>> linker_calls;
    // A library's start-up code calls __gmon_start__ before the static initialisers, for a
    // profiler. This is the index of that symbol, or zero.
    std::size_t start_up_import = 0;

    std::string sanitiser;  // This is the soname of a library that the process must start with.
    std::string debug_file; // This is the name of the file that has its debug information.
    bool is_undeletable = false;
    bool has_thread_destructors = false;
    bool has_static_tls = false;
    bool closes_descriptors = false;
};

} // namespace tenon::core
