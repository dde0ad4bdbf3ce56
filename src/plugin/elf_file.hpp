// A shared library as a file: what can be learnt, and ruled out, without running it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gelf.h>

#include "base/platform/file.hpp"

namespace tenon::core {

class ElfFile {
public:
    // Fails unless the file is a whole shared library for this processor. The dynamic linker trusts
    // its input, and crashes on one that is cut short or ends in zeros. `file` must outlive this.
    explicit ElfFile(const File& file);

    // What else the linker needs, which takes more reading.
    void check_linkable() const;

    // Both, for a file that is only to be checked. Gives its soname, if it has one.
    static std::string check(const std::string& path);

    // The contents of the notes with this owner and type. They live as long as this does. A section
    // of less than `least_bytes` is not read.
    std::vector<std::string_view> notes(std::string_view owner, std::uint32_t type,
                                        std::size_t least_bytes) const;

    // Those of the dynamic section's entries with that tag.
    std::vector<std::string_view> dynamic_strings(GElf_Sxword tag) const;

    // Those of the dynamic symbol table.
    void visit_symbols(const std::function<void(std::string_view, const GElf_Sym&)>& visit) const;

    // Zero if the dynamic section has none with that tag.
    GElf_Xword dynamic_entry(GElf_Sxword tag) const;

private:
    struct Section {
        Elf_Scn* handle;
        const Elf64_Shdr* header;
    };

    const Elf64_Ehdr& checked_header() const;
    void check_segments() const;
    void read_sections(const Elf64_Ehdr& header);
    void check_extent(std::size_t offset, std::size_t bytes) const;
    const Section& section(std::uint32_t type) const;

    const File& file_;
    std::unique_ptr<Elf, int (*)(Elf*)> elf_;
    std::size_t least_size_ = 0; // What has been read, which mostly spares asking for the size.
    std::vector<Section> sections_;
};

} // namespace tenon::core
