// A manifest is what a plugin says of itself in its ELF notes.
// The format is in docs/architecture.md.
#pragma once

#include <set>
#include <span>

#include <tenon/manifest.h>

#include "call/helper_table.hpp"
#include "library/elf_file.hpp"
#include "plugin/version.hpp"
#include "type/definition.hpp"

namespace tenon::core {

// Another plugin that a plugin needs, and the versions of it that will do.
struct Need {
    std::string plugin;
    VersionRange versions;
};

struct Manifest {
    using Notes = std::vector<std::string_view>;

    static Notes notes_of(const ElfFile& file);

    // Splits the notes into records, which point into the notes.
    static std::vector<tn_record> split(const Notes& notes);

    // Says how much of each type parse() reads. An outline is quicker, and has only what questions
    // about the type hierarchy need: no methods, properties, signals or hooks.
    enum class Detail : std::uint8_t { Outline, Full };

    // Parses the manifest in `notes`. `origin` names the file in later error messages.
    static Manifest parse(const Notes& notes, std::string_view origin,
                          Detail detail = Detail::Full);

    // Fails unless the plugin's code has registered exactly what the manifest lists.
    void verify(const Definitions& registered, const HelperSignatures& registered_helpers) const;

    // The records themselves, unless this is an outline. A reload sends those of an isolated plugin
    // to its new process.
    std::string text;
    bool is_for_first_abi = false; // It was built for ABI 1.0.
    std::string name;
    std::string version;
    std::vector<Need> needs;
    bool cleans_up = false;
    bool stays_mapped = false;
    Definitions types;   // These definitions have no code.
    Definitions statics; // Each of these lists some of the plugin's statics as its data members.
    HelperSignatures helpers;
    // Pairs the name of each type that the plugin can box with the fingerprint of its layout.
    std::set<std::pair<std::string, std::uint64_t>> boxes;
};

} // namespace tenon::core
