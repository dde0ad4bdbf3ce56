#include "plugin/linkage.hpp"

#include <algorithm>

#include <cxxabi.h>

#include "base/failure.hpp"

namespace tenon::core {
namespace {

constexpr const char* how_to_clean_up =
    "if its shutdown hook undoes that, say TENON_CLEANS_UP, and otherwise TENON_STAYS_MAPPED";

std::string without_parameters(std::string_view symbol) {
    const std::string name = demangle(symbol);
    return name.substr(0, name.find('(', 1));
}

// Generated code holds each file's descriptor, which begins with the file's name as field 1: a tag
// of 0x0a, the name's length in one or two bytes, and the name.
std::vector<std::string> proto_files_in(std::string_view constants) {
    constexpr std::string_view suffix = ".proto";
    std::vector<std::string> names;
    for (std::size_t at = 0; (at = constants.find(suffix, at)) != std::string_view::npos;) {
        at += suffix.size();
        for (std::size_t size = suffix.size() + 1; size + 2 <= at && size < 1024; ++size) {
            std::string head = "\n";
            head += static_cast<char>(size < 128 ? size : (size & 127) | 128);
            if (size >= 128) head += static_cast<char>(size >> 7);
            if (!constants.substr(0, at - size).ends_with(head)) continue;
            names.emplace_back(constants.substr(at - size, size));
            break;
        }
    }
    return names;
}

// The linker makes the relocated constants read-only after filling them in.
bool is_writable(const ElfFile& file, const ElfFile::Symbol& variable) {
    if (GELF_ST_TYPE(variable.st_info) == STT_TLS) return true;
    bool is_in_data = false;
    for (const Elf64_Phdr& each : file.segments()) {
        if (variable.st_value - each.p_vaddr >= each.p_memsz) continue;
        if (each.p_type == PT_GNU_RELRO) return false;
        is_in_data |= each.p_type == PT_LOAD && (each.p_flags & PF_W);
    }
    return is_in_data;
}

void note_export(Linkage& linkage, const ElfFile& file, const ElfFile::Symbol& symbol) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    const int binding = GELF_ST_BIND(symbol.st_info);
    if (type == STT_FUNC && binding != STB_LOCAL && !is_standard_name(symbol.name))
        linkage.functions.emplace_back(symbol.name);
    if ((type != STT_OBJECT && type != STT_TLS) || binding == STB_LOCAL) return;
    const bool is_shareable = !is_standard_name(symbol.name) && !symbol.name.starts_with("__") &&
                              is_writable(file, symbol);
    if (is_shareable || binding == STB_GNU_UNIQUE)
        linkage.variables.push_back({std::string(symbol.name), symbol.index, symbol.st_size,
                                     binding == STB_GNU_UNIQUE, is_shareable});
}

void note_import(Linkage& linkage, const ElfFile::Symbol& symbol) {
    const std::string_view name = symbol.name;
    linkage.has_thread_destructors |= name.starts_with("__cxa_thread_atexit");
    if (name == "dlopen" || name == "dladdr" || name == "dladdr1")
        linkage.linker_calls.emplace_back(name, symbol.index);
    if (name == "__gmon_start__") linkage.start_up_import = symbol.index;
    linkage.closes_descriptors |= name == "close" || name == "fclose";
    if (name == "__asan_init" && linkage.sanitiser.empty()) linkage.sanitiser = "libasan.so.8";
    if (name == "__tsan_init" && linkage.sanitiser.empty()) linkage.sanitiser = "libtsan.so.2";

    if (!linkage.registration) linkage.registration = registration_by(name);
    if (linkage.untracked_use) return;
    if (const char* const risk = risk_of(name))
        linkage.untracked_use = {
            fmt::format("it imports {}, so it may {}", without_parameters(name), risk),
            how_to_clean_up};
    else if (!is_runtime_symbol(name))
        linkage.untracked_use = {
            fmt::format("it uses {:.100} from outside the C and C++ runtimes, so it may leave a "
                        "pointer to itself there",
                        without_parameters(name)),
            how_to_clean_up};
}

} // namespace

std::string demangle(std::string_view symbol) {
    std::string name(symbol);
    if (!symbol.starts_with("_Z")) return name;
    const std::unique_ptr<char, void (*)(void*)> readable(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
    return readable ? readable.get() : name;
}

Linkage Linkage::of(const ElfFile& file) {
    Linkage linkage;
    for (const std::string_view each : file.dynamic_strings(DT_NEEDED)) {
        linkage.needed.emplace_back(each);
        if (each.starts_with("libasan.so") || each.starts_with("libtsan.so"))
            linkage.sanitiser = each;
    }
    for (const GElf_Sxword tag : {DT_RPATH, DT_RUNPATH}) // DT_RUNPATH overrides DT_RPATH.
        for (const std::string_view each : file.dynamic_strings(tag)) {
            linkage.run_path = each;
            linkage.is_run_path_inherited = tag == DT_RPATH;
        }
    for (const ElfFile::Symbol& each : file.symbols())
        if (!each.name.empty())
            each.is_import() ? note_import(linkage, each) : note_export(linkage, file, each);
    if (linkage.registration && linkage.registration->is_protobuf)
        for (const char* section : {".rodata", "protodesc_cold"})
            std::ranges::move(proto_files_in(file.contents(section)),
                              std::back_inserter(linkage.proto_files));
    const std::string_view link = file.contents(".gnu_debuglink");
    linkage.debug_file = link.substr(0, link.find('\0'));
    linkage.is_undeletable = (file.dynamic_entry(DT_FLAGS_1) & DF_1_NODELETE) != 0;
    linkage.has_static_tls = file.has_static_tls();
    return linkage;
}

std::optional<Obstacle> Linkage::obstacle_to_loading_again() const {
    if (!registration) return std::nullopt;
    return Obstacle{
        fmt::format("it registers {}, which a process can do only once, so it stays mapped "
                    "and cannot be reloaded",
                    registration->what),
        "move that code into a shared library, and link the plugin with it"};
}

std::optional<Obstacle> Linkage::reason_to_keep(bool cleans_up) const {
    if (registration) return obstacle_to_loading_again();
    if (is_undeletable) return Obstacle{"it was linked with -z nodelete", "link it without that"};
    if (untracked_use && !cleans_up) return untracked_use;
    for (const Variable& each : variables)
        if (each.is_unique && each.is_shareable)
            return Obstacle{
                "it exports the unique symbol " + demangle(each.name),
                "build it with tenon_add_plugin, or say TENON_STAYS_MAPPED if that variable "
                "is meant to be shared"};
    return std::nullopt;
}

std::vector<Obstacle> Linkage::hazards(bool cleans_up, bool stays_mapped) const {
    std::vector<Obstacle> found;
    if (const std::optional<Obstacle> reason = reason_to_keep(cleans_up);
        reason && (!stays_mapped || registration))
        found.push_back(*reason);
    if (has_thread_destructors && !stays_mapped)
        found.push_back(
            {"it has a thread_local with a destructor, which holds it while a thread that "
             "used that is running",
             "keep the value in an object, or in a QueueLocal"});
    if (has_static_tls)
        found.push_back(
            {"it has initial-exec thread-local variables, for which the C library runs out "
             "of room after some reloads",
             "build it without -ftls-model=initial-exec, and without that attribute"});
    return found;
}

} // namespace tenon::core
