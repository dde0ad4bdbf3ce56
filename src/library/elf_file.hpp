// Reading and checking a shared library's file, without running any of its code.
#pragma once

#include <memory>
#include <span>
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

    // Does the same, but also accepts a program that is not position-independent.
    struct MayBeProgram {};
    ElfFile(const File& file, MayBeProgram);

    // Does the same for a file's bytes, which must stay where they are while the ElfFile exists.
    explicit ElfFile(std::string& bytes);

    // Checks what loading needs beyond the constructor's checks: the segments and the dynamic
    // section. Code that only lists plugins skips this, since it reads more of the file.
    void check_linkable() const;

    // Opens the file at `path`, and makes the checks of both the constructor and check_linkable().
    static void check(const std::string& path);

    // Returns the contents of the ELF notes that have this owner name and type. They live as long
    // as the ElfFile. Note sections smaller than `least_bytes` are skipped without being read.
    std::vector<std::string_view> notes(std::string_view owner, std::uint32_t type,
                                        std::size_t least_bytes) const;

    // Returns the string of each entry of the dynamic section that has this tag.
    std::vector<std::string_view> dynamic_strings(GElf_Sxword tag) const;

    // One entry of a table of symbols. Its name ends with a NUL.
    struct Symbol : GElf_Sym {
        bool is_import() const noexcept { return st_shndx == SHN_UNDEF; }

        std::string_view name;
        std::size_t index;
    };
    std::vector<Symbol> symbols(std::uint32_t section_type = SHT_DYNSYM) const;

    std::span<const Elf64_Phdr> segments() const;

    // Returns the header of the first section of this type, which is blank if there is none.
    Elf64_Shdr section_header(std::uint32_t type) const noexcept;

    // Returns the bytes of the first section of this name, or none if there is no such section.
    std::string_view contents(std::string_view section_name) const;

    // Returns true if the library has thread-local variables of the model "initial-exec".
    bool has_static_tls() const;

    // Returns the value of the dynamic section's first entry with this tag, or zero if it has none.
    GElf_Xword dynamic_entry(GElf_Sxword tag) const;

private:
    struct Section {
        Elf_Scn* handle;
        const Elf64_Shdr* header;
    };

    void check_headers(bool may_be_program = false);
    std::size_t size() const { return file_ ? file_->stamp().size : least_size_; }
    const Elf64_Ehdr& checked_header() const;
    void check_segments() const;
    void read_sections(const Elf64_Ehdr& header);
    void check_extent(std::size_t offset, std::size_t bytes) const;
    const Section& section(std::uint32_t type) const;

    const File* file_ = nullptr; // It is null if the bytes are in memory.
    std::unique_ptr<Elf, int (*)(Elf*)> elf_;

    // A lower bound on the file's size: the end of the section headers, which have been read.
    // check_extent() needs no system call for a range of bytes that ends within it.
    std::size_t least_size_ = 0;
    std::vector<Section> sections_;
};

} // namespace tenon::core
