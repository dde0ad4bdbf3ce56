// Looks for what an unloaded plugin has left in the process: threads, handlers, and pointers to its
// code or statics. Any of them would crash the process once that code is unmapped.
#pragma once

#include <cstdint>

#include "cli/common/words.hpp"

namespace tenon::cli {

class Leftovers {
public:
    explicit Leftovers(const std::string& path);

    // Notes where the plugin is mapped. Call this after each load or reload.
    void find_plugin();

    // Describes each thing that still leads into the plugin.
    Words find() const;

    struct Library {
        bool contains(std::uintptr_t address) const noexcept {
            return address - begin < end - begin;
        }

        std::string path;
        std::uintptr_t begin = UINTPTR_MAX;
        std::uintptr_t end = 0;
        // These are its writable ranges.
        std::vector<std::pair<std::uintptr_t, std::uintptr_t>> variables;
    };

private:
    bool is_in_plugin(std::uintptr_t address) const noexcept;
    bool is_code_or_constant(std::uintptr_t address) const noexcept;
    void find_in_c_library(Words& found) const;
    void find_handlers(Words& found) const;
    void find_threads(Words& found) const;
    bool is_reachable_from(const Library& library) const;

    const std::string name_;
    std::vector<Library> generations_;
};

} // namespace tenon::cli
