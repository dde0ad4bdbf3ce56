#include "machine/image.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include <gelf.h>

namespace rv64 {
namespace {

template <class... Parts> [[noreturn]] void refuse(const Parts&... parts) {
    std::ostringstream message;
    ((message << std::hex << std::showbase) << ... << parts);
    throw std::runtime_error(message.str());
}

class Loader {
public:
    Loader(std::FILE* file, std::span<char> ram) : ram_(ram) {
        elf_version(EV_CURRENT);
        elf_.reset(elf_begin(fileno(file), ELF_C_READ, nullptr));
        if (!gelf_getehdr(elf_.get(), &header_)) refuse("it is not an ELF file, or is cut short");
        if (header_.e_machine != EM_RISCV || header_.e_ident[EI_CLASS] != ELFCLASS64 ||
            header_.e_ident[EI_DATA] != ELFDATA2LSB)
            refuse("it is not for little-endian, 64-bit RISC-V");
        if (header_.e_type != ET_EXEC) refuse("it is not an executable; link it with -static");

        bytes_ = elf_rawfile(elf_.get(), &size_);

        // libelf takes a table that is cut short for one that is shorter, or absent.
        bytes_at(header_.e_phoff, u64{header_.e_phnum} * header_.e_phentsize);
        bytes_at(header_.e_shoff, u64{header_.e_shnum} * header_.e_shentsize);
    }

    void load(Image& image) const {
        u64 lowest = UINT64_MAX;
        for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section));) {
            GElf_Shdr header{};
            gelf_getshdr(section, &header);
            if ((header.sh_flags & SHF_ALLOC) && header.sh_size > 0)
                lowest = std::min(lowest, header.sh_addr);
            if (header.sh_type == SHT_SYMTAB) find_tohost(section, header, image);
        }
        u64 copied = 0;
        for (int i = 0; i < header_.e_phnum; ++i) {
            GElf_Phdr segment{};
            if (!gelf_getphdr(elf_.get(), i, &segment)) refuse("it is damaged: ", elf_errmsg(-1));
            if (segment.p_type == PT_LOAD && segment.p_memsz > 0) copied += copy(segment, lowest);
            if (copied > ram_.size())
                refuse("its segments overlap, and together do not fit in RAM");
        }
        image.entry = header_.e_entry;
        if (image.entry % 2 != 0) refuse("its entry point, ", image.entry, ", is odd");
        in_ram("its entry point", image.entry, 2);
        if (image.tohost != 0) in_ram("tohost", image.tohost, image.tohost_size);
    }

private:
    const char* bytes_at(u64 offset, u64 size) const {
        if (size > 0 && (offset > size_ || size > size_ - offset)) refuse("it is cut short");
        return size > 0 ? bytes_ + offset : nullptr;
    }

    char* in_ram(const char* what, u64 address, u64 size) const {
        if (size > ram_.size() || address - ram_base > ram_.size() - size)
            refuse(what, " does not fit: it has ", size, " bytes at ", address, ", and RAM has ",
                   ram_.size(), " at ", ram_base);
        return &ram_[address - ram_base];
    }

    // With -Ttext, the linker puts the file's own headers just below the lowest section.
    u64 copy(const GElf_Phdr& segment, u64 lowest_section) const {
        if (segment.p_filesz > segment.p_memsz)
            refuse("a segment is larger in the file than in memory");
        const bool has_headers = segment.p_offset == 0 && lowest_section >= ram_base &&
                                 segment.p_paddr < ram_base &&
                                 ram_base - segment.p_paddr < segment.p_filesz;
        const u64 skipped = has_headers ? ram_base - segment.p_paddr : 0;
        char* const place =
            in_ram("a segment", segment.p_paddr + skipped, segment.p_memsz - skipped);
        const u64 size = segment.p_filesz - skipped;
        std::copy_n(bytes_at(segment.p_offset + skipped, size), size, place);
        return size;
    }

    void find_tohost(Elf_Scn* section, const GElf_Shdr& header, Image& image) const {
        Elf_Data* const symbols = elf_getdata(section, nullptr);
        if (!symbols) refuse("it is damaged: ", elf_errmsg(-1));
        GElf_Sym symbol{};
        for (int i = 0; gelf_getsym(symbols, i, &symbol); ++i)
            if (const char* const name = elf_strptr(elf_.get(), header.sh_link, symbol.st_name);
                name && std::string_view(name) == "tohost") {
                image.tohost = symbol.st_value;
                image.tohost_size = symbol.st_size == 4 ? 4 : 8;
            }
    }

    std::span<char> ram_;
    std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
    GElf_Ehdr header_{};
    const char* bytes_ = nullptr;
    std::size_t size_ = 0;
};

} // namespace

Image::Image(const std::string& path, std::span<char> ram) try {
    if (std::filesystem::is_other(path)) refuse("it is not a regular file");
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                               std::fclose);
    if (!file) refuse(std::generic_category().message(errno));
    Loader(file.get(), ram).load(*this);
} catch (const std::runtime_error& error) {
    refuse("cannot load ", path, ": ", error.what());
}

} // namespace rv64
