// Things that a process has only once, whichever plugins it loads: shared variables, and names that
// are registered with a library.
#pragma once

#include "plugin/needed_libraries.hpp"

namespace tenon::core {

// Fails if running the plugin's initialisers would end the process or could not work: it or one of
// its libraries registers something that is registered already, or needs a sanitiser that the
// process lacks.
void check_loadable(std::string_view plugin, const Linkage& linkage, const NeededLibraries& needed);

// Decides which of a plugin's exported variables it shares with other code.
class SharedVariables {
public:
    // `is_copy` says whether the plugin's symbols can be changed before it is opened. Fails if the
    // plugin would get a variable of old code, or one of another size.
    SharedVariables(std::string_view plugin, const Linkage& linkage, const NeededLibraries& needed,
                    bool is_copy);

    // The indices of the unique symbols that must become weak. The new code then has its own,
    // instead of those of an earlier generation.
    std::vector<std::size_t> to_weaken;

    // Is set if the plugin shares a variable, in which it may leave a pointer to itself.
    std::optional<Obstacle> reason_to_keep;

    // Records, once the plugin is open, what it has defined and registered.
    void note_opened() const;

private:
    bool must_be_own(const Linkage::Variable& variable);

    std::string plugin_;
    const Linkage& linkage_;
    const NeededLibraries& needed_;
};

} // namespace tenon::core
