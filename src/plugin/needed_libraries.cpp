#include "plugin/needed_libraries.hpp"

#include <algorithm>
#include <cctype>

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "base/mutex.hpp"
#include "base/platform/environment.hpp"
#include "base/platform/linker.hpp"
#include "base/split.hpp"

namespace tenon::core {
namespace {

using Build = NeededLibraries::Build;

// Has the build of each library that a plugin has needed, by soname.
struct MappedBuilds {
    Mutex mutex;
    std::map<std::string, Build> by_soname TENON_GUARDED_BY(mutex);
};

// Libraries that Tenon or the program has from the start need no care.
bool is_always_mapped(const std::string& name) noexcept {
    return is_runtime_library(name) && !name.starts_with("libc++") &&
           !name.starts_with("libunwind") && !name.starts_with("libatomic") &&
           !name.starts_with("libubsan");
}

// Two files with one identity have the same code. It is the build id, or else a hash of the file.
std::string identity_of(const std::string& path) {
    const auto [file, stamp] = File::open(path);
    const ElfFile elf(file);
    if (const auto ids = elf.notes("GNU", NT_GNU_BUILD_ID, 0); !ids.empty())
        return std::string(ids.front());
    return std::to_string(std::hash<std::string>()(file.read(stamp)));
}

// Like the linker, this passes over a library for another processor.
std::string find_in(const std::vector<std::string>& directories, const std::string& name) {
    if (name.find('/') != std::string::npos) return stamp_of(name) ? name : "";
    for (const std::string& each : directories) {
        std::string path = (each.empty() ? "." : each) + '/' + name;
        if (stamp_of(path) &&
            guard(nullptr, [&] { ElfFile::check(path); }) != TN_WRONG_ARCHITECTURE)
            return path;
    }
    return {};
}

void append_directories(std::vector<std::string>& directories, std::string_view list) {
    if (!list.empty()) std::ranges::move(split(list, ':'), std::back_inserter(directories));
}

// The result is blank if no plugin has brought in a library of that name.
Build recorded_build(const std::string& name) {
    MappedBuilds& builds = immortal<MappedBuilds>();
    const Lock lock(builds.mutex);
    return builds.by_soname.contains(name) ? builds.by_soname.at(name) : Build();
}

// Fails unless the library that is mapped under `name` is the build `wanted`. If no plugin has
// brought it in, it is the host's, and then takes the place of any other file, as it would under
// dlopen.
void check_mapped_build(const std::string& name, const std::string& mapped_path,
                        const Build& wanted) {
    MappedBuilds& builds = immortal<MappedBuilds>();
    Build mapped = recorded_build(name);
    if (mapped.path.empty()) {
        if (!wanted.is_bundled) return;
        guard(nullptr, [&] { mapped.identity = identity_of(mapped_path); });
        const Lock lock(builds.mutex);
        if (mapped.identity == wanted.identity) builds.by_soname.emplace(name, wanted);
        return;
    }
    if (!mapped.is_bundled && !wanted.is_bundled) return;
    if (mapped.identity.empty()) mapped.identity = identity_of(mapped.path);
    if (mapped.identity == (wanted.is_bundled ? wanted.identity : identity_of(wanted.path))) return;
    if (mapped.path == wanted.path)
        fail(TN_MISMATCH,
             "it has been rebuilt, but its old code is mapped and would go on running; restart the "
             "program, give the new build another soname, or link it into the plugin");
    fail(
        TN_MISMATCH,
        "another library called {} is mapped, from {}, and would be used instead; give one of them "
        "another soname, or link it into its plugin",
        name, mapped.path);
}

} // namespace

std::string expand_origin(std::string_view text, std::string_view file) {
    const std::string_view origin = file.substr(0, std::max<std::size_t>(file.rfind('/'), 1));
    std::string expanded;
    while (!text.empty()) {
        const bool is_bare =
            text.starts_with("$ORIGIN") &&
            (text.size() == 7 ||
             (!std::isalnum(static_cast<unsigned char>(text[7])) && text[7] != '_'));
        const bool is_braced = text.starts_with("${ORIGIN}");
        expanded += is_bare || is_braced ? origin : text.substr(0, 1);
        text.remove_prefix(is_braced ? 9 : is_bare ? 7 : 1);
    }
    return expanded;
}

NeededLibraries::NeededLibraries(const Linkage& plugin, const std::string& path) : plugin_(plugin) {
    follow(plugin, path, {});
}

// The order of the search is that of ld.so(8). `inherited` has the DT_RPATH of the user's own
// users.
void NeededLibraries::follow(const Linkage& user, const std::string& path,
                             std::vector<std::string> inherited) {
    if (std::ranges::all_of(user.needed, is_always_mapped)) return;
    const std::string run_path = expand_origin(user.run_path, path);
    std::vector<std::string> directories;
    if (user.is_run_path_inherited || run_path.empty()) {
        append_directories(directories, run_path);
        directories.insert(directories.end(), inherited.begin(), inherited.end());
        inherited = directories;
    }
    append_directories(directories, environment("LD_LIBRARY_PATH"));
    if (!user.is_run_path_inherited) append_directories(directories, run_path);

    // The linker loads all of one library's needs before any of theirs.
    std::vector<std::pair<const std::string, Need>*> added;
    for (const std::string& each : user.needed) {
        if (is_always_mapped(each)) continue;
        const auto [entry, is_new] = needs_.try_emplace(expand_origin(each, path));
        if (!is_new) continue;
        Build& build = entry->second.build;
        if (!is_runtime_library(each)) build.path = find_in(directories, entry->first);
        build.is_bundled = !build.path.empty();
        if (!build.is_bundled) build.path = find_in(linker::system_directories(), entry->first);
        added.push_back(&*entry);
    }
    for (auto* each : added)
        explain([&] { return std::string_view(each->second.build.path); },
                [&] { examine(each->first, each->second, inherited); });
}

void NeededLibraries::examine(const std::string& name, Need& need,
                              const std::vector<std::string>& inherited) {
    Build& build = need.build;
    const linker::Library mapped = linker::find_mapped(name);
    need.was_mapped = mapped != nullptr;
    if (build.path.empty() && mapped) build = recorded_build(name);
    if (build.path.empty()) return;
    if (build.is_bundled) build.identity = identity_of(build.path);
    if (mapped) check_mapped_build(name, std::string(linker::path_of(mapped)), build);
    if (!build.is_bundled) return;

    const File file = File::open(build.path).first;
    const ElfFile elf(file);
    elf.check_linkable();
    const Linkage linkage = Linkage::of(elf);
    need.is_harmless = !linkage.reason_to_keep(false);
    if (mapped)
        check_imports(elf);
    else
        newcomers_.emplace(name, linkage);
    follow(linkage, build.path, inherited);
}

// A library that is mapped already stays bound to the plugin that it was first loaded with.
void NeededLibraries::check_imports(const ElfFile& mapped) const {
    for (const ElfFile::Symbol& each : mapped.symbols()) {
        if (!each.is_import() || is_standard_name(each.name)) continue;
        const bool is_function = std::ranges::count(plugin_.functions, each.name) > 0;
        const bool is_variable =
            std::ranges::count(plugin_.variables, each.name, &Linkage::Variable::name) > 0;
        if (!is_function && !is_variable) continue;
        const std::string name(each.name);
        if (linker::has_global_symbol(name.c_str()) || provide(name.c_str())) continue;
        if (is_variable)
            fail(TN_MISMATCH,
                 "it uses the plugin's variable {}, and would go on using the old code's; define "
                 "the variable in the library",
                 demangle(name));
        fail(TN_MISMATCH,
             "it calls the plugin's function {}, and would go on calling the old code; give it a "
             "pointer from tenon::callback instead",
             demangle(name));
    }
}

bool NeededLibraries::provide(const char* symbol) const {
    return std::ranges::any_of(needs_, [symbol](const auto& each) {
        const linker::Library library = linker::find_mapped(each.first);
        return library && linker::symbol(library, symbol);
    });
}

void NeededLibraries::keep(bool cleans_up) const {
    MappedBuilds& builds = immortal<MappedBuilds>();
    for (const auto& [name, need] : needs_) {
        if (!cleans_up || !need.is_harmless) std::ignore = linker::find_mapped(name).release();
        if (need.was_mapped) continue;
        Build build = need.build;
        // The linker knows more places than follow() does, such as $LIB and its own cache.
        if (const linker::Library library = linker::find_mapped(name);
            library && build.path.empty())
            guard(nullptr, [&] {
                const std::string path(linker::path_of(library));
                build = {path, identity_of(path), true};
            });
        const Lock lock(builds.mutex);
        builds.by_soname[name] = std::move(build);
    }
}

} // namespace tenon::core
