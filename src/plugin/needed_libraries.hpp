// The dynamic linker maps one library for each soname, and gives it to whoever asks for that name.
// This checks beforehand that a plugin would get the libraries that its run path leads to.
#pragma once

#include <map>

#include "plugin/linkage.hpp"

namespace tenon::core {

// Replaces each $ORIGIN in a run path, or in a library's name, with the directory of `file`.
std::string expand_origin(std::string_view text, std::string_view file);

class NeededLibraries {
public:
    // Follows the needs of the plugin at `path`, as the dynamic linker will. Fails if a library is
    // damaged, or if the plugin would get an older build of it, or another plugin's library.
    NeededLibraries(const Linkage& plugin, const std::string& path);

    // Returns true if a library that is mapped already, and that the plugin needs, has the symbol.
    bool provide(const char* symbol) const;

    bool include(const std::string& name) const { return needs_.contains(name); }

    // Returns the bundled libraries that opening the plugin will map, by name.
    const std::map<std::string, Linkage>& newcomers() const noexcept { return newcomers_; }

    // Call this once the plugin is open. Its libraries then stay mapped for ever, since they may
    // have started threads. If `cleans_up` is true, those of its own that cannot have done so may
    // go.
    void keep(bool cleans_up) const;

    // Which build of a library was mapped under some soname, and where it came from.
    struct Build {
        std::string path;
        std::string identity;
        bool is_bundled = false; // It was found through a run path or LD_LIBRARY_PATH.
    };

private:
    struct Need {
        Build build; // Its path is empty if Tenon has not found the library's file.
        bool was_mapped = false;
        bool is_harmless = false;
    };

    void follow(const Linkage& user, const std::string& path, std::vector<std::string> inherited);
    void examine(const std::string& name, Need& need, const std::vector<std::string>& inherited);
    void check_imports(const ElfFile& mapped) const;

    const Linkage& plugin_;
    std::map<std::string, Need> needs_;
    std::map<std::string, Linkage> newcomers_;
};

} // namespace tenon::core
