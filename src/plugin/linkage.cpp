#include "plugin/linkage.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <map>

#include "base/failure.hpp"
#include "base/mutex.hpp"
#include "base/split.hpp"

namespace tenon::core {
namespace {

// If a plugin that imports the function named `import` could leave something behind that outlasts
// its unloading, returns a phrase such as "install a signal handler". Otherwise returns null.
const char* risk_of(std::string_view import) noexcept {
    constexpr const char* thread = "start a thread of its own";
    constexpr const char* key = "give threads a destructor";
    constexpr const char* handler = "install a signal handler";
    constexpr const char* locale = "set the global locale";
    static constexpr std::pair<std::string_view, const char*> risks[] = {
        {"pthread_create", thread},
        {"thrd_create", thread},
        {"timer_create", thread},
        {"pthread_key_create", key},
        {"tss_create", key},
        {"signal", handler},
        {"__sysv_signal", handler},
        {"sigaction", handler},
        {"_ZNSt6locale6globalERKS_", locale},
        {"_ZNSt3__16locale6globalERKS0_", locale}};
    if (import.starts_with("_ZNSt6thread15_M_start_thread")) return thread;
    const auto* const found =
        std::ranges::find(risks, import, [](const auto& each) { return each.first; });
    return found != std::end(risks) ? found->second : nullptr;
}

// Replaces $ORIGIN in `directory` with `origin`. Returns false if `directory` has no $ORIGIN.
bool expand_origin(std::string& directory, const std::string& origin) {
    for (const std::string_view token : {"${ORIGIN}", "$ORIGIN"})
        if (const std::size_t at = directory.find(token); at != std::string::npos) {
            directory.replace(at, token.size(), origin);
            return true;
        }
    return false;
}

// Returns whether the library `soname` is mapped and its file, which now has `stamp`, has changed
// since. If the library is not mapped yet, records `stamp` for later calls to compare with.
bool has_changed(const std::string& soname, const FileStamp& stamp, bool is_mapped) {
    struct FirstSeen {
        Mutex mutex;
        std::map<std::string, FileStamp> by_soname TENON_GUARDED_BY(mutex);
    };
    FirstSeen& seen = immortal<FirstSeen>();
    const Lock lock(seen.mutex);
    FileStamp& first = seen.by_soname.try_emplace(soname, stamp).first->second;
    if (!is_mapped) first = stamp;
    return first != stamp;
}

linker::Library open_neighbour(const std::string& soname, const std::string& path) {
    return explain([&] { return std::string_view(path); },
                   [&] {
                       if (ElfFile::check(path) != soname)
                           fail(TN_LINK_FAILED,
                                "it needs the soname {} to be found through $ORIGIN", soname);
                       return linker::open(path, linker::Scope::Local, linker::Binding::Lazy);
                   });
}

} // namespace

std::vector<Obstacle> obstacles_to_unmapping(const ElfFile& file) {
    std::string_view unique;
    bool has_thread_destructors = false;
    file.visit_symbols([&](std::string_view name, const GElf_Sym& symbol) {
        if (unique.empty() && GELF_ST_BIND(symbol.st_info) == STB_GNU_UNIQUE) unique = name;
        has_thread_destructors |= name.starts_with("__cxa_thread_atexit");
    });
    std::vector<Obstacle> found;
    if (file.dynamic_entry(DT_FLAGS_1) & DF_1_NODELETE)
        found.push_back({"it was linked with -z nodelete", "link it without that"});
    if (!unique.empty())
        found.push_back({fmt::format("it exports the unique symbol {}", unique),
                         "build it with tenon_add_plugin"});
    if (has_thread_destructors)
        found.push_back({"it has a thread_local with a destructor, which holds it while a thread "
                         "that used that is running",
                         "keep the value in an object, or in a QueueLocal"});
    return found;
}

Linkage Linkage::of(const ElfFile& file) {
    Linkage linkage;
    for (const std::string_view each : file.dynamic_strings(DT_NEEDED))
        linkage.needed.emplace_back(each);
    for (const GElf_Sxword tag : {DT_RPATH, DT_RUNPATH}) // DT_RUNPATH overrides DT_RPATH.
        for (const std::string_view each : file.dynamic_strings(tag)) linkage.run_path = each;
    file.visit_symbols([&](std::string_view name, const GElf_Sym& symbol) {
        const char* const risk = symbol.st_shndx == SHN_UNDEF ? risk_of(name) : nullptr;
        if (risk && !linkage.untracked_use)
            linkage.untracked_use = {
                fmt::format("it imports {}, so it may {}", name, risk),
                "use Tenon's threads and sources or, if its shutdown hook undoes "
                "that, say TENON_CLEANS_UP"};
    });
    return linkage;
}

std::vector<linker::Library> Linkage::open_neighbours(const std::string& original,
                                                      std::vector<std::string>& stale) const {
    std::vector<linker::Library> opened;
    std::deque<std::pair<std::string, std::string>> unopened;
    const std::string origin = std::filesystem::path(original).parent_path();
    for (const std::string& soname : needed) {
        for (std::string& directory : split(run_path, ':')) {
            const bool is_relative = expand_origin(directory, origin);
            const std::string path = fmt::format("{}/{}", directory, soname);
            const std::optional<FileStamp> stamp = stamp_of(path);
            if (!stamp) continue;
            linker::Library library = linker::find_mapped(soname);
            if (has_changed(soname, *stamp, library != nullptr)) stale.push_back(soname);
            if (!library && is_relative) unopened.emplace_back(soname, path);
            opened.push_back(std::move(library));
            break;
        }
    }
    // One of these libraries may need another without saying where to find it. So a library that
    // fails to link is tried again after the others, for as long as any of them succeeds.
    for (std::size_t failures = 0; !unopened.empty(); unopened.pop_front()) {
        try {
            opened.push_back(open_neighbour(unopened.front().first, unopened.front().second));
            failures = 0;
        } catch (const Failure& failure) {
            if (failure.error().code != TN_LINK_FAILED || ++failures == unopened.size()) throw;
            unopened.push_back(unopened.front());
        }
    }
    return opened;
}

} // namespace tenon::core
