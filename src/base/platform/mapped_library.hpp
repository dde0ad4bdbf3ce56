// Reads and changes a library as the dynamic linker has mapped it.
#pragma once

#include <span>
#include <string_view>

#include <elf.h>

#include "base/platform/linker.hpp"

namespace tenon::core {

// Names a function that a library calls, and the function that it is to call instead.
struct Redirect {
    template <class Function>
    Redirect(const char* of, Function* to) noexcept
        : symbol(of), function(reinterpret_cast<std::uintptr_t>(to)) {}

    const char* symbol;
    std::uintptr_t function;
};

// The library must have been relocated, and must stay mapped while this is used.
class MappedLibrary {
public:
    // These find the library that is open as `library`, and the one that contains `address`.
    explicit MappedLibrary(const linker::Library& library) noexcept;
    explicit MappedLibrary(std::uintptr_t address) noexcept;

    // Returns the number that turns an address in the file into an address in memory.
    std::uintptr_t base() const noexcept { return base_; }

    linker::Extent extent() const noexcept;

    // Returns the part that holds the library's writable variables.
    linker::Extent variables() const noexcept;

    // Returns the names of the libraries that it needs.
    std::vector<std::string> needed() const;

    // Returns the array to which the dynamic section's entry `tag` points. The entry `size_tag` has
    // its size in bytes.
    template <class T>
    std::span<const T> array(Elf64_Sxword tag, Elf64_Sxword size_tag) const noexcept {
        const auto* const first = static_cast<const T*>(pointer(tag));
        return {first, first ? number(size_tag) / sizeof(T) : 0};
    }

    // Changes where the library's calls of these functions lead, by writing to its global offset
    // table. Other threads may be making such calls meanwhile.
    void redirect(std::span<const Redirect> redirects) const noexcept;

private:
    linker::Extent last_segment(std::uint32_t type, std::uint32_t flags = 0) const noexcept;
    std::span<const Elf64_Dyn> dynamic_entries() const noexcept;
    std::uintptr_t number(Elf64_Sxword tag) const noexcept;
    const void* pointer(Elf64_Sxword tag) const noexcept;
    void set_slot(std::uintptr_t address, std::uintptr_t function) const noexcept;

    std::uintptr_t base_ = 0;
    std::span<const Elf64_Phdr> segments_;
};

} // namespace tenon::core
