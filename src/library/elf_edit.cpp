#include "library/elf_edit.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include <unistd.h>

#include "base/align.hpp"
#include "base/failure.hpp"

namespace tenon::core {

template <class T> T ElfEdit::read(std::size_t offset, std::size_t index) const {
    const std::size_t at = offset + index * sizeof(T);
    if (at > bytes_.size() || sizeof(T) > bytes_.size() - at)
        fail(TN_BAD_FILE, "it is damaged: a table reaches past its end");
    T value;
    std::memcpy(&value, &bytes_[at], sizeof value);
    return value;
}

template <class T> void ElfEdit::write(std::size_t offset, std::size_t index, const T& value) {
    read<T>(offset, index);
    const std::size_t at = offset + index * sizeof value;
    if (std::memcmp(&bytes_[at], &value, sizeof value) == 0) return;
    undo_.overwritten.emplace_back(at, bytes_.substr(at, sizeof value));
    std::memcpy(&bytes_[at], &value, sizeof value);
}

void ElfEdit::Undo::apply(std::string& bytes) const {
    for (const auto& [offset, old] : overwritten | std::views::reverse)
        bytes.replace(offset, old.size(), old);
    if (size > 0) bytes.resize(size);
}

ElfEdit::ElfEdit(std::string& bytes) : bytes_(bytes), undo_{bytes.size(), {}} {
    const ElfFile file(bytes);
    symbols_ = file.section_header(SHT_DYNSYM);
    dynamic_ = file.section_header(SHT_DYNAMIC);
    versions_ = file.section_header(SHT_GNU_versym);
    names_ = read<Elf64_Shdr>(read<Elf64_Ehdr>(0).e_shoff, symbols_.sh_link);
}

template <class Change> void ElfEdit::change_dynamic_entries(Change change) {
    for (std::size_t i = 0; i < dynamic_.sh_size / sizeof(Elf64_Dyn); ++i) {
        auto entry = read<Elf64_Dyn>(dynamic_.sh_offset, i);
        change(entry.d_tag, entry.d_un.d_val);
        write(dynamic_.sh_offset, i, entry);
    }
}

std::uint32_t ElfEdit::add_text(std::string_view text) {
    const std::size_t offset = names_.sh_size + added_.size();
    (added_ += text) += '\0';
    return static_cast<std::uint32_t>(offset);
}

void ElfEdit::weaken(std::size_t symbol) {
    auto entry = read<Elf64_Sym>(symbols_.sh_offset, symbol);
    entry.st_info =
        static_cast<unsigned char>(ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(entry.st_info)));
    write(symbols_.sh_offset, symbol, entry);
}

// Returns true if another name uses some of this name's bytes. For example, a linker stores
// "start__" as the end of "__gmon_start__".
bool ElfEdit::shares_name(std::size_t symbol, std::size_t length) const {
    const std::size_t start = read<Elf64_Sym>(symbols_.sh_offset, symbol).st_name;
    for (std::size_t i = 0; i < symbols_.sh_size / sizeof(Elf64_Sym); ++i)
        if (i != symbol && read<Elf64_Sym>(symbols_.sh_offset, i).st_name - start < length)
            return true;
    return read<char>(names_.sh_offset + start - 1) != '\0';
}

void ElfEdit::rename_import(std::size_t symbol, std::string_view name) {
    auto entry = read<Elf64_Sym>(symbols_.sh_offset, symbol);
    // A name of the same length needs no new table of names.
    const std::size_t old = names_.sh_offset + entry.st_name;
    read<char>(old);
    if (std::string_view(&bytes_[old]).size() == name.size() && !shares_name(symbol, name.size()))
        for (std::size_t i = 0; i < name.size(); ++i) write(old, i, name[i]);
    else
        entry.st_name = add_text(name);
    write(symbols_.sh_offset, symbol, entry);
    if (versions_.sh_size > 0) write<Elf64_Versym>(versions_.sh_offset, symbol, VER_NDX_GLOBAL);
}

void ElfEdit::hide_initialisers() {
    change_dynamic_entries([](Elf64_Sxword& tag, Elf64_Xword) {
        if (tag == DT_INIT_ARRAY) tag = hidden_initialisers;
    });
}

void ElfEdit::change_paths(const std::function<std::string(std::string_view)>& change) {
    change_dynamic_entries([&](Elf64_Sxword tag, Elf64_Xword& value) {
        if (tag != DT_RPATH && tag != DT_RUNPATH && tag != DT_NEEDED) return;
        read<char>(names_.sh_offset, value);
        const std::string_view old = &bytes_[names_.sh_offset + value];
        if (const std::string next = change(old); next != old) value = add_text(next);
    });
}

// Adds a read-only segment for `size` bytes at the end of the file. The table of segments cannot
// grow where it is, so the new one takes the entry of a note, which the dynamic linker does not
// need. Tools that read the file still find notes through the sections.
Elf64_Phdr ElfEdit::add_segment(std::size_t size) {
    const auto header = read<Elf64_Ehdr>(0);
    std::vector<Elf64_Phdr> all(header.e_phnum);
    std::size_t end = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
        all[i] = read<Elf64_Phdr>(header.e_phoff, i);
        if (all[i].p_type == PT_LOAD) end = all[i].p_vaddr + all[i].p_memsz;
    }
    const auto note = std::ranges::find(all, PT_NOTE, &Elf64_Phdr::p_type);
    if (note == all.end()) fail(TN_BAD_FILE, "it is damaged: its notes have no segment");
    all.erase(note);
    const auto page = static_cast<std::size_t>(getpagesize());
    const std::size_t address = align_up(end, page);
    all.push_back(
        {PT_LOAD, PF_R, align_up(bytes_.size(), page), address, address, size, size, page});
    for (std::size_t i = 0; i < all.size(); ++i) write(header.e_phoff, i, all[i]);
    return all.back();
}

// The table of names has no room either, so a longer copy of it goes into the new segment.
ElfEdit::Undo ElfEdit::finish() && {
    if (added_.empty()) return std::move(undo_);
    const std::string table = bytes_.substr(names_.sh_offset, names_.sh_size) + added_;
    const Elf64_Phdr segment = add_segment(table.size());
    bytes_.resize(segment.p_offset);
    bytes_ += table;
    names_.sh_addr = segment.p_vaddr;
    names_.sh_offset = segment.p_offset;
    names_.sh_size = table.size();
    write(read<Elf64_Ehdr>(0).e_shoff, symbols_.sh_link, names_);
    change_dynamic_entries([&](Elf64_Sxword tag, Elf64_Xword& value) {
        if (tag == DT_STRTAB) value = names_.sh_addr;
        if (tag == DT_STRSZ) value = names_.sh_size;
    });
    return std::move(undo_);
}

} // namespace tenon::core
