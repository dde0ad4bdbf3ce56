#include "plugin/statics_snapshot.hpp"

#include <algorithm>
#include <array>

#include "base/platform/heap.hpp"
#include "library/imports.hpp"
#include "plugin/linkage.hpp"

namespace tenon::core {
namespace {

// The kernel makes the copy, and stops at a page that the plugin has protected, such as the guard
// of a fibre's stack. Other threads may be writing, which at worst adds a name to a report or omits
// one.
std::string copy_memory(std::uintptr_t address, std::size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(read_memory(bytes.data(), address, size));
    return bytes;
}

// Returns true for what Tenon's headers, the C++ library or the compiler have defined.
bool is_implementation_detail(std::string_view symbol) {
    if (is_standard_name(symbol) || symbol.starts_with("_ZGV") || symbol.starts_with("completed."))
        return true;
    const std::size_t name = symbol.starts_with("_Z") ? symbol.find_first_not_of("_ZNKLRO") : 0;
    if (symbol.substr(std::min(name, symbol.size())).starts_with("5tenon")) return true;
    const std::string text = "::" + demangle(symbol);
    return std::ranges::any_of(
        std::array{"::tn_", "::tenon_", "::__", "::."},
        [&](const char* each) { return text.find(each) != std::string::npos; });
}

bool is_listed_at(std::uintptr_t address, std::size_t size, const Definitions& listed) noexcept {
    for (const auto& list : listed)
        for (const DataMember& each : list->data_members)
            if (each.offset - address < size) return true;
    return false;
}

} // namespace

StaticsSnapshot::StaticsSnapshot(const MappedLibrary& plugin)
    : base_(plugin.base()), start_(plugin.variables().begin),
      bytes_(copy_memory(start_, std::min<std::size_t>(plugin.variables().end - start_, 1 << 20))) {
}

std::vector<std::string> StaticsSnapshot::changed_since(const ElfFile& file,
                                                        const Definitions& listed) const {
    if (file.section_header(SHT_SYMTAB).sh_size == 0) return {};
    const std::string now = copy_memory(start_, bytes_.size());
    std::vector<std::string> names;
    for (const ElfFile::Symbol& each : file.symbols(SHT_SYMTAB)) {
        const std::size_t at = base_ + each.st_value - start_;
        if (GELF_ST_TYPE(each.st_info) != STT_OBJECT || at >= now.size() ||
            each.st_size > now.size() - at ||
            now.compare(at, each.st_size, bytes_, at, each.st_size) == 0 ||
            is_implementation_detail(each.name) || is_listed_at(start_ + at, each.st_size, listed))
            continue;
        // A compiler adds a suffix after a dot to tell equal names apart.
        std::string name = demangle(each.name.substr(0, each.name.find('.')));
        constexpr std::string_view unnamed = "(anonymous namespace)::";
        names.push_back(name.starts_with(unnamed) ? name.substr(unnamed.size()) : name);
    }
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
}

} // namespace tenon::core
