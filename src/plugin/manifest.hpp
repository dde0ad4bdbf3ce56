// What a plugin says of itself in its ELF notes. The format is in docs/architecture.md.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "object/types/definition.hpp"

namespace tenon::core {

struct Manifest {
    static constexpr std::string_view note_owner = "Tenon";
    static constexpr std::uint32_t note_type = 1;

    // `origin` names the file in later error messages.
    static Manifest parse(std::span<const std::string_view> notes, std::string_view origin);

    // Fails unless the plugin's code has registered just what was promised.
    void verify(const Definitions& registered) const;

    std::string name;
    std::string version;
    Definitions types; // Without code.
};

} // namespace tenon::core
