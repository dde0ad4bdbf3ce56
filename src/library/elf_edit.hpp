// Changes how the dynamic linker sees a copy of a shared library. No code or data moves, so the
// library's debug information still fits.
#pragma once

#include <functional>

#include "library/elf_file.hpp"

namespace tenon::core {

class ElfEdit {
public:
    // What is needed to turn the edited bytes back into the original ones.
    struct Undo {
        void apply(std::string& bytes) const;

        std::size_t size = 0; // The original size, or zero if nothing has been edited.
        std::vector<std::pair<std::size_t, std::string>> overwritten; // Each has its offset.
    };

    // `bytes` must be a library that ElfFile has accepted.
    explicit ElfEdit(std::string& bytes);

    // Turns the unique symbol at this index into an ordinary weak one.
    void weaken(std::size_t symbol);

    // Makes the import at this index refer to `name`, of any version.
    void rename_import(std::size_t symbol, std::string_view name);

    // Keeps the dynamic linker from running the library's array of initialisers, by giving the
    // entry DT_INIT_ARRAY this tag, which the linker ignores.
    static constexpr Elf64_Sxword hidden_initialisers = DT_LOOS;
    void hide_initialisers();

    // Replaces each run path, and the name of each needed library, by what `change` makes of it.
    void change_paths(const std::function<std::string(std::string_view)>& change);

    // Completes the edit. If it has added any text, this makes `bytes` longer.
    Undo finish() &&;

private:
    template <class T> T read(std::size_t offset, std::size_t index = 0) const;
    template <class T> void write(std::size_t offset, std::size_t index, const T& value);
    template <class Change> void change_dynamic_entries(Change change);
    bool shares_name(std::size_t symbol, std::size_t length) const;
    std::uint32_t add_text(std::string_view text);
    Elf64_Phdr add_segment(std::size_t size);

    std::string& bytes_;
    Undo undo_;
    Elf64_Shdr symbols_{};
    Elf64_Shdr versions_{}; // It is blank if the library's symbols have no versions.
    Elf64_Shdr dynamic_{};
    Elf64_Shdr names_{}; // This is the table of the symbols' and the libraries' names.
    std::string added_;  // This is to follow that table's present text.
};

} // namespace tenon::core
