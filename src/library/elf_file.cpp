#include "library/elf_file.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/limits.hpp"
#include "base/platform/linker.hpp"

namespace tenon::core {
namespace {

[[noreturn]] void damaged(std::string_view how) {
    fail(TN_BAD_FILE, "it is damaged or only partly written: {}", how);
}

// libelf's error codes are private, so only errno tells a lack of memory from a damaged file.
template <class T> T* checked(T* result) {
    if (!result && errno == ENOMEM) throw std::bad_alloc();
    if (!result) damaged(elf_errmsg(-1));
    return result;
}

Elf* begin(const File& file) {
    [[maybe_unused]] static const unsigned initialised = elf_version(EV_CURRENT);
    errno = 0;
    return checked(elf_begin(file.descriptor(), ELF_C_READ, nullptr));
}

} // namespace

ElfFile::ElfFile(const File& file) : file_(file), elf_(begin(file), elf_end) {
    const Elf64_Ehdr& header = checked_header();
    read_sections(header);
    check_extent(header.e_phoff, std::size_t{header.e_phnum} * header.e_phentsize);
}

void ElfFile::check_linkable() const {
    check_segments();
    if (dynamic_entry(DT_SYMTAB) == 0 || dynamic_entry(DT_STRTAB) == 0)
        damaged("its dynamic section is blank");
}

std::string ElfFile::check(const std::string& path) {
    const File file = File::open(path).first;
    const ElfFile elf(file);
    elf.check_linkable();
    const std::vector<std::string_view> sonames = elf.dynamic_strings(DT_SONAME);
    return std::string(sonames.empty() ? "" : sonames.front());
}

void ElfFile::check_extent(std::size_t offset, std::size_t bytes) const {
    const auto fits = [&](std::size_t size) { return offset <= size && bytes <= size - offset; };
    if (fits(least_size_)) return;
    if (const std::size_t size = file_.stamp().size; !fits(size))
        damaged(fmt::format("it ends after {} bytes, but refers to more", size));
}

const Elf64_Ehdr& ElfFile::checked_header() const {
    if (elf_kind(elf_.get()) != ELF_K_ELF)
        fail(TN_BAD_FILE, "it is {}", file_.stamp().size == 0 ? "empty" : "not a shared library");
    GElf_Ehdr header;
    checked(gelf_getehdr(elf_.get(), &header));
    constexpr int byte_order =
        std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
    if (header.e_type == ET_NONE || header.e_machine == EM_NONE) damaged("its header is blank");
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != byte_order ||
        header.e_machine != linker::machine())
        fail(TN_WRONG_ARCHITECTURE, "it was built for another processor (ELF machine {}, {} bits)",
             header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32);
    if (header.e_type != ET_DYN) fail(TN_BAD_FILE, "it is not a shared library");
    return *checked(elf64_getehdr(elf_.get()));
}

void ElfFile::check_segments() const {
    std::size_t count = 0;
    if (elf_getphdrnum(elf_.get(), &count) != 0) damaged(elf_errmsg(-1));
    for (std::size_t i = 0; i < count; ++i) {
        GElf_Phdr segment;
        checked(gelf_getphdr(elf_.get(), static_cast<int>(i), &segment));
        check_extent(segment.p_offset, segment.p_filesz);
    }
}

// Reads and checks the section headers. Linkers put them at the end of the file, so in a file that
// is only partly written they are missing or all zeros.
void ElfFile::read_sections(const Elf64_Ehdr& header) {
    sections_.reserve(header.e_shnum);
    for (Elf_Scn* handle = nullptr; (handle = elf_nextscn(elf_.get(), handle));)
        sections_.push_back({handle, checked(elf64_getshdr(handle))});
    if (!sections_.empty())
        least_size_ = header.e_shoff + (1 + sections_.size()) * sizeof(Elf64_Shdr);
    check_extent(header.e_shoff, std::size_t{header.e_shnum} * header.e_shentsize);
    if (sections_.empty()) damaged("it has no section headers");
    for (const auto [handle, each] : sections_) {
        if (each->sh_type == SHT_NULL) damaged("its section headers are blank");
        if (each->sh_type != SHT_NOBITS) check_extent(each->sh_offset, each->sh_size);
    }
}

const ElfFile::Section& ElfFile::section(std::uint32_t type) const {
    const auto found = std::ranges::find_if(
        sections_, [&](const Section& each) { return each.header->sh_type == type; });
    if (found == sections_.end()) fail(TN_BAD_FILE, "it is not a shared library");
    return *found;
}

GElf_Xword ElfFile::dynamic_entry(GElf_Sxword tag) const {
    Elf_Data* const data = checked(elf_getdata(section(SHT_DYNAMIC).handle, nullptr));
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; ++i)
        if (entry.d_tag == tag) return entry.d_un.d_val;
    return 0;
}

std::vector<std::string_view> ElfFile::notes(std::string_view owner, std::uint32_t type,
                                             std::size_t least_bytes) const {
    std::vector<std::string_view> found;
    std::size_t total = 0;
    for (const Section& each : sections_) {
        if (each.header->sh_type != SHT_NOTE || !(each.header->sh_flags & SHF_ALLOC) ||
            each.header->sh_size < least_bytes)
            continue;
        total += each.header->sh_size;
        if (total > limits::manifest_bytes)
            fail(TN_LIMIT, "its manifest is larger than {} MiB", limits::manifest_bytes >> 20);
        Elf_Data* const data = checked(elf_getdata(each.handle, nullptr));
        const auto* const bytes = static_cast<const char*>(data->d_buf);
        for (std::size_t at = 0; at < data->d_size;) {
            GElf_Nhdr note;
            std::size_t name = 0;
            std::size_t contents = 0;
            at = gelf_getnote(data, at, &note, &name, &contents);
            if (at == 0) break; // The rest of the section is padding.
            if (note.n_type == type && note.n_namesz == owner.size() + 1 &&
                std::string_view(bytes + name, owner.size()) == owner)
                found.emplace_back(bytes + contents, note.n_descsz);
        }
    }
    return found;
}

std::vector<std::string_view> ElfFile::dynamic_strings(GElf_Sxword tag) const {
    const Section& dynamic = section(SHT_DYNAMIC);
    Elf_Data* const data = checked(elf_getdata(dynamic.handle, nullptr));
    std::vector<std::string_view> found;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; ++i)
        if (entry.d_tag == tag)
            found.emplace_back(
                checked(elf_strptr(elf_.get(), dynamic.header->sh_link, entry.d_un.d_val)));
    return found;
}

void ElfFile::visit_symbols(
    const std::function<void(std::string_view, const GElf_Sym&)>& visit) const {
    const Section& symbols = section(SHT_DYNSYM);
    Elf_Data* const data = checked(elf_getdata(symbols.handle, nullptr));
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); ++i)
        visit(checked(elf_strptr(elf_.get(), symbols.header->sh_link, symbol.st_name)), symbol);
}

} // namespace tenon::core
