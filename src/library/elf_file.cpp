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

template <class Open, class... Arguments> Elf* begin(Open open, Arguments... arguments) {
    [[maybe_unused]] static const unsigned initialised = elf_version(EV_CURRENT);
    errno = 0;
    return checked(open(arguments...));
}

} // namespace

ElfFile::ElfFile(const File& file)
    : file_(&file), elf_(begin(elf_begin, file.descriptor(), ELF_C_READ, nullptr), elf_end) {
    check_headers();
}

ElfFile::ElfFile(const File& file, MayBeProgram)
    : file_(&file), elf_(begin(elf_begin, file.descriptor(), ELF_C_READ, nullptr), elf_end) {
    check_headers(true);
}

ElfFile::ElfFile(std::string& bytes)
    : elf_(begin(elf_memory, bytes.data(), bytes.size()), elf_end), least_size_(bytes.size()) {
    check_headers();
}

void ElfFile::check_headers(bool may_be_program) {
    const Elf64_Ehdr& header = checked_header();
    if (header.e_type != ET_DYN && !may_be_program) fail(TN_BAD_FILE, "it is not a shared library");
    read_sections(header);
    check_extent(header.e_phoff, std::size_t{header.e_phnum} * header.e_phentsize);
}

void ElfFile::check_linkable() const {
    check_segments();
    if (dynamic_entry(DT_SYMTAB) == 0 || dynamic_entry(DT_STRTAB) == 0)
        damaged("its dynamic section is blank");
}

void ElfFile::check(const std::string& path) {
    const File file = File::open(path).first;
    ElfFile(file).check_linkable();
}

void ElfFile::check_extent(std::size_t offset, std::size_t bytes) const {
    const auto fits = [&](std::size_t size) { return offset <= size && bytes <= size - offset; };
    if (fits(least_size_)) return;
    if (!fits(size())) damaged(fmt::format("it ends after {} bytes, but refers to more", size()));
}

const Elf64_Ehdr& ElfFile::checked_header() const {
    if (elf_kind(elf_.get()) != ELF_K_ELF)
        fail(TN_BAD_FILE, "it is {}", size() == 0 ? "empty" : "not a shared library");
    GElf_Ehdr header;
    checked(gelf_getehdr(elf_.get(), &header));
    constexpr int byte_order =
        std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
    if (header.e_type == ET_NONE || header.e_machine == EM_NONE) damaged("its header is blank");
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != byte_order ||
        header.e_machine != linker::machine())
        fail(TN_WRONG_ARCHITECTURE, "it was built for another processor (ELF machine {}, {} bits)",
             header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32);
    return *checked(elf64_getehdr(elf_.get()));
}

Elf64_Shdr ElfFile::section_header(std::uint32_t type) const noexcept {
    for (const Section& each : sections_)
        if (each.header->sh_type == type) return *each.header;
    return {};
}

std::span<const Elf64_Phdr> ElfFile::segments() const {
    std::size_t count = 0;
    if (elf_getphdrnum(elf_.get(), &count) != 0) damaged(elf_errmsg(-1));
    return {checked(elf64_getphdr(elf_.get())), count};
}

void ElfFile::check_segments() const {
    for (const Elf64_Phdr& each : segments()) check_extent(each.p_offset, each.p_filesz);
}

// Reads and checks the section headers. Linkers put them at the end of the file, so in a file that
// is only partly written they are missing or all zeros.
void ElfFile::read_sections(const Elf64_Ehdr& header) {
    sections_.reserve(header.e_shnum);
    for (Elf_Scn* handle = nullptr; (handle = elf_nextscn(elf_.get(), handle));)
        sections_.push_back({handle, checked(elf64_getshdr(handle))});
    if (!sections_.empty() && file_)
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

std::vector<ElfFile::Symbol> ElfFile::symbols(std::uint32_t section_type) const {
    const Section& table = section(section_type);
    Elf_Data* const data = checked(elf_getdata(table.handle, nullptr));
    std::vector<Symbol> all;
    all.reserve(data->d_size / sizeof(GElf_Sym));
    GElf_Sym each;
    for (int i = 0; gelf_getsym(data, i, &each); ++i)
        all.push_back({each, checked(elf_strptr(elf_.get(), table.header->sh_link, each.st_name)),
                       static_cast<std::size_t>(i)});
    return all;
}

std::string_view ElfFile::contents(std::string_view section_name) const {
    std::size_t names = 0;
    if (elf_getshdrstrndx(elf_.get(), &names) != 0) return {};
    for (const auto [handle, header] : sections_)
        if (const char* const name = elf_strptr(elf_.get(), names, header->sh_name);
            name && name == section_name && header->sh_type != SHT_NOBITS) {
            const Elf_Data* const data = checked(elf_getdata(handle, nullptr));
            return {static_cast<const char*>(data->d_buf), data->d_size};
        }
    return {};
}

// Every plugin uses one such variable of libtenon's, so the flag DF_STATIC_TLS says nothing.
bool ElfFile::has_static_tls() const {
    if (std::ranges::count(segments(), PT_TLS, &Elf64_Phdr::p_type) == 0) return false;
    const GElf_Xword type =
        linker::machine() == EM_AARCH64 ? R_AARCH64_TLS_TPREL : R_X86_64_TPOFF64;
    const std::vector<Symbol> all = symbols();
    for (const auto [handle, header] : sections_) {
        if (header->sh_type != SHT_RELA || !(header->sh_flags & SHF_ALLOC)) continue;
        Elf_Data* const data = checked(elf_getdata(handle, nullptr));
        GElf_Rela each;
        for (int i = 0; gelf_getrela(data, i, &each); ++i)
            if (const std::size_t symbol = GELF_R_SYM(each.r_info);
                GELF_R_TYPE(each.r_info) == type &&
                (symbol == 0 || (symbol < all.size() && !all[symbol].is_import())))
                return true;
    }
    return false;
}

} // namespace tenon::core
