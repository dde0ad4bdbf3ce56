// Reading and checking a shared library's file, without running any of its code.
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
    // its input, and crashes on a file that is cut short or ends in zeros. `file` must outlive the
    // ElfFile.
    explicit ElfFile(const File& file);

    // Checks what loading needs beyond the constructor's checks: the segments and the dynamic
    // section. Code that only lists plugins skips this, since it reads more of the file.
    void check_linkable() const;

    // Opens the file at `path`, and makes the checks of both the constructor and check_linkable().
    // Returns the library's soname, which may be empty.
    static std::string check(const std::string& path);

    // Returns the contents of the ELF notes that have this owner name and type. They live as long
    // as the ElfFile. Note sections smaller than `least_bytes` are skipped without being read.
    std::vector<std::string_view> notes(std::string_view owner, std::uint32_t type,
                                        std::size_t least_bytes) const;

    // Returns the string of each entry of the dynamic section that has this tag.
    std::vector<std::string_view> dynamic_strings(GElf_Sxword tag) const;

    // Calls `visit` with the name and the entry of each symbol in the dynamic symbol table.
    void visit_symbols(const std::function<void(std::string_view, const GElf_Sym&)>& visit) const;

    // Returns the value of the dynamic section's first entry with this tag, or zero if it has none.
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

    // A lower bound on the file's size: the end of the section headers, which have been read.
    // check_extent() needs no system call for a range of bytes that ends within it.
    std::size_t least_size_ = 0;
    std::vector<Section> sections_;
};

} // namespace tenon::core
