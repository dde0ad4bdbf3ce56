#include "base/platform/mapped_library.hpp"

#include <algorithm>
#include <cstring>

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/mutex.hpp"

// NOLINTBEGIN(*-no-int-to-ptr): ELF gives every address as a number.
namespace tenon::core {
namespace {

// Keeps one thread from protecting a page again while another is about to write to it.
constinit Mutex offset_tables_mutex;

// ThreadSanitizer cannot see the dynamic linker's lock, which guards the linker's records.
__attribute__((no_sanitize("thread"))) std::uintptr_t address_in(void* library) noexcept {
    const link_map* map = nullptr;
    return library && dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0
               ? reinterpret_cast<std::uintptr_t>(map->l_ld)
               : 0;
}

bool is_slot_of_symbol(const Elf64_Rela& relocation) noexcept {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    return linker::machine() == EM_AARCH64
               ? type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT
               : type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

} // namespace

MappedLibrary::MappedLibrary(const linker::Library& library) noexcept
    : MappedLibrary(address_in(library.get())) {}

MappedLibrary::MappedLibrary(std::uintptr_t address) noexcept : base_(address) {
    dl_iterate_phdr(
        [](dl_phdr_info* each, std::size_t, void* context) __attribute__((no_sanitize("thread"))) {
            MappedLibrary& self = *static_cast<MappedLibrary*>(context);
            for (const Elf64_Phdr* part = each->dlpi_phdr;
                 part != each->dlpi_phdr + each->dlpi_phnum; ++part) {
                if (part->p_type != PT_LOAD ||
                    self.base_ - each->dlpi_addr - part->p_vaddr >= part->p_memsz)
                    continue;
                self.base_ = each->dlpi_addr;
                self.segments_ = {+each->dlpi_phdr, +each->dlpi_phdr + each->dlpi_phnum};
                return 1;
            }
            return 0;
        },
        this);
}

// Loadable segments are sorted by address.
linker::Extent MappedLibrary::last_segment(std::uint32_t type, std::uint32_t flags) const noexcept {
    linker::Extent found;
    for (const Elf64_Phdr& each : segments_)
        if (each.p_type == type && (each.p_flags & flags) == flags)
            found = {base_ + each.p_vaddr, base_ + each.p_vaddr + each.p_memsz};
    return found;
}

linker::Extent MappedLibrary::extent() const noexcept { return {base_, last_segment(PT_LOAD).end}; }

linker::Extent MappedLibrary::variables() const noexcept {
    const linker::Extent data = last_segment(PT_LOAD, PF_W);
    return {std::clamp(last_segment(PT_GNU_RELRO).end, data.begin, data.end), data.end};
}

std::span<const Elf64_Dyn> MappedLibrary::dynamic_entries() const noexcept {
    const linker::Extent section = last_segment(PT_DYNAMIC);
    const std::span all(reinterpret_cast<const Elf64_Dyn*>(section.begin),
                        reinterpret_cast<const Elf64_Dyn*>(section.end));
    return {all.begin(), std::ranges::find(all, DT_NULL, &Elf64_Dyn::d_tag)};
}

std::uintptr_t MappedLibrary::number(Elf64_Sxword tag) const noexcept {
    for (const Elf64_Dyn& each : dynamic_entries())
        if (each.d_tag == tag) return each.d_un.d_val;
    return 0;
}

// The dynamic linker has added the base to some of these entries, and not to others.
const void* MappedLibrary::pointer(Elf64_Sxword tag) const noexcept {
    const std::uintptr_t address = number(tag);
    return reinterpret_cast<const void*>(address != 0 && address < base_ ? base_ + address
                                                                         : address);
}

std::vector<std::string> MappedLibrary::needed() const {
    std::vector<std::string> names;
    for (const Elf64_Dyn& each : dynamic_entries())
        if (each.d_tag == DT_NEEDED)
            names.emplace_back(static_cast<const char*>(pointer(DT_STRTAB)) + each.d_un.d_val);
    return names;
}

// The linker has made the whole pages of the segment PT_GNU_RELRO read-only.
void MappedLibrary::set_slot(std::uintptr_t address, std::uintptr_t function) const noexcept {
    auto* const slot = reinterpret_cast<std::uintptr_t*>(address);
    const auto size = static_cast<std::uintptr_t>(getpagesize());
    void* const page = reinterpret_cast<void*>(address / size * size);
    const linker::Extent constants = last_segment(PT_GNU_RELRO);
    const bool is_protected =
        linker::Extent{constants.begin / size * size, constants.end / size * size}.contains(
            address);
    const Lock lock(offset_tables_mutex);
    if (__atomic_load_n(slot, __ATOMIC_RELAXED) == function) return;
    if (is_protected && mprotect(page, size, PROT_READ | PROT_WRITE) != 0) return;
    __atomic_store_n(slot, function, __ATOMIC_RELAXED);
    if (is_protected) mprotect(page, size, PROT_READ);
}

void MappedLibrary::redirect(std::span<const Redirect> redirects) const noexcept {
    if (redirects.empty()) return;
    const auto* const symbols = static_cast<const Elf64_Sym*>(pointer(DT_SYMTAB));
    const auto* const names = static_cast<const char*>(pointer(DT_STRTAB));
    for (const auto relocations :
         {array<Elf64_Rela>(DT_RELA, DT_RELASZ), array<Elf64_Rela>(DT_JMPREL, DT_PLTRELSZ)})
        for (const Elf64_Rela& each : relocations) {
            if (!is_slot_of_symbol(each)) continue;
            const Elf64_Sym& symbol = symbols[ELF64_R_SYM(each.r_info)];
            // If a program that is not position-independent takes an imported function's address,
            // every library calls that function through the program's slot. So would the
            // substitute.
            if (symbol.st_shndx == SHN_UNDEF && symbol.st_value != 0) continue;
            const char* const name = names + symbol.st_name;
            for (const Redirect& wanted : redirects)
                if (*wanted.symbol == *name && std::strcmp(wanted.symbol, name) == 0)
                    set_slot(base_ + each.r_offset, wanted.function);
        }
}

} // namespace tenon::core
// NOLINTEND(*-no-int-to-ptr)
