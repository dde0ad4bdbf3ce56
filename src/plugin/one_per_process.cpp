#include "plugin/one_per_process.hpp"

#include <algorithm>
#include <set>

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "base/mutex.hpp"
#include "base/platform/linker.hpp"

namespace tenon::core {
namespace {

// A unique symbol that the dynamic linker has bound for good, to the first plugin that defined it.
struct UniqueVariable {
    std::size_t size = 0;
    std::set<std::string, std::less<>> plugins;
    bool is_outdated = false; // A later generation of that plugin has a variable of its own.
};

struct ProcessWide {
    Mutex mutex;
    std::map<std::string, UniqueVariable> variables TENON_GUARDED_BY(mutex);
    std::set<std::string, std::less<>> registering_plugins TENON_GUARDED_BY(mutex);
    std::map<std::string, std::string> proto_files TENON_GUARDED_BY(mutex); // Each has its plugin.

    // For each plugin, this has the libraries that it has brought in, by name.
    std::map<std::string, std::map<std::string, Linkage>, std::less<>>
        libraries TENON_GUARDED_BY(mutex);
};

// Returns the plugin or the file that has registered the .proto file, or an empty string. A plugin
// that exports its descriptors uses the host's instead, if the host exports them too.
std::string registrar_of(const std::string& proto_file, const Linkage& linkage) {
    ProcessWide& all = immortal<ProcessWide>();
    if (const Lock lock(all.mutex); all.proto_files.contains(proto_file))
        return "plugin " + all.proto_files.at(proto_file);
    for (const Linkage::Variable& each : linkage.variables)
        if (each.name.starts_with("descriptor_table_") &&
            linker::has_global_symbol(each.name.c_str()))
            return {};
    for (const std::string& path : linker::mapped_files()) {
        bool has_it = false;
        if (!is_runtime_library(path.substr(path.rfind('/') + 1)))
            guard(nullptr, [&] {
                const File file = File::open(path).first;
                has_it = std::ranges::count(
                             Linkage::of(ElfFile(file, ElfFile::MayBeProgram())).proto_files,
                             proto_file) > 0;
            });
        if (has_it) return path == "/proc/self/exe" ? "the program" : path;
    }
    return {};
}

void check_proto_files(std::string_view subject, const Linkage& linkage, std::string_view remedy) {
    for (const std::string& each : linkage.proto_files)
        if (const std::string registrar = registrar_of(each, linkage); !registrar.empty())
            fail(TN_WRONG_STATE,
                 "{} has the generated code of {}, which {} has registered already, and protobuf "
                 "would end the process; {}",
                 subject, each, registrar, remedy);
}

// Returns the libraries that earlier code of the plugin has left mapped, and that it no longer
// needs.
std::map<std::string, Linkage> dropped_libraries(std::string_view plugin,
                                                 const NeededLibraries& needed) {
    ProcessWide& all = immortal<ProcessWide>();
    std::map<std::string, Linkage> dropped;
    if (const Lock lock(all.mutex); all.libraries.contains(plugin))
        for (const auto& each : all.libraries.find(plugin)->second)
            if (!needed.include(each.first)) dropped.insert(each);
    std::erase_if(dropped, [](const auto& each) { return !linker::find_mapped(each.first); });
    return dropped;
}

bool has_unique(const Linkage& library, const Linkage::Variable& variable) {
    return variable.is_unique && !is_standard_name(variable.name) &&
           std::ranges::any_of(library.variables, [&](const Linkage::Variable& each) {
               return each.is_unique && each.name == variable.name;
           });
}

// A library with a new soname is mapped beside the one that it succeeds, and is not a copy.
void check_new_libraries(std::string_view plugin, const NeededLibraries& needed) {
    for (const auto& [name, library] : needed.newcomers()) {
        check_proto_files(
            name, library,
            "keep each .proto file in one library, and restart the program to change it");
        for (const auto& [old_name, old] : dropped_libraries(plugin, needed)) {
            if (library.registration && !library.registration->is_protobuf && old.registration &&
                std::string_view(library.registration->what) == old.registration->what)
                fail(TN_WRONG_STATE,
                     "{} registers {}, as {} has done, and a process can do that only once; "
                     "restart the program",
                     name, library.registration->what, old_name);
            for (const Linkage::Variable& each : library.variables)
                if (has_unique(old, each) && !linker::has_global_symbol(each.name.c_str()))
                    fail(TN_MISMATCH,
                         "{} would use the unique symbol {} of {}; build it with -fno-gnu-unique, "
                         "or restart the program",
                         name, demangle(each.name), old_name);
        }
    }
}

} // namespace

void check_loadable(std::string_view plugin, const Linkage& linkage,
                    const NeededLibraries& needed) {
    if (const std::string& library = linkage.sanitiser;
        !library.empty() &&
        !linker::has_global_symbol(library.starts_with("libasan") ? "__asan_init" : "__tsan_init"))
        fail(TN_LINK_FAILED,
             "it was built with a sanitiser that the program lacks; build the program with it too, "
             "or start it with LD_PRELOAD={}",
             library);
    check_new_libraries(plugin, needed);
    const std::optional<Obstacle> obstacle = linkage.obstacle_to_loading_again();
    if (!obstacle) return;
    check_proto_files("it", linkage, obstacle->remedy);
    ProcessWide& all = immortal<ProcessWide>();
    const Lock lock(all.mutex);
    if (all.registering_plugins.contains(plugin))
        fail(TN_WRONG_STATE, "{}", obstacle->with_remedy());
}

SharedVariables::SharedVariables(std::string_view plugin, const Linkage& linkage,
                                 const NeededLibraries& needed, bool is_copy)
    : plugin_(plugin), linkage_(linkage), needed_(needed) {
    for (const Linkage::Variable& each : linkage.variables) {
        if (is_copy && !each.is_shareable) {
            to_weaken.push_back(each.index);
        } else if (!is_standard_name(each.name) && must_be_own(each)) {
            if (!is_copy)
                fail(TN_MISMATCH,
                     "it would go on using the old code's {}, a unique symbol; build it with "
                     "tenon_add_plugin, or do not load it in place",
                     demangle(each.name));
            to_weaken.push_back(each.index);
        }
    }
}

// A variable that only earlier generations of this plugin have used starts afresh, as any static
// does.
bool SharedVariables::must_be_own(const Linkage::Variable& variable) {
    const auto share = [&] {
        if (variable.is_shareable && !reason_to_keep)
            reason_to_keep = {"it shares the variable " + demangle(variable.name) +
                                  " with other code",
                              "if it leaves no pointer to itself there, say TENON_CLEANS_UP"};
        return false;
    };
    const char* const name = variable.name.c_str();
    if (linker::has_global_symbol(name) || needed_.provide(name)) return share();
    for (const auto& each : dropped_libraries(plugin_, needed_))
        if (has_unique(each.second, variable)) return true;
    ProcessWide& all = immortal<ProcessWide>();
    const Lock lock(all.mutex);
    const auto found = all.variables.find(variable.name);
    if (!variable.is_unique || found == all.variables.end()) return false;
    const UniqueVariable& first = found->second;
    const auto other =
        std::ranges::find_if(first.plugins, [&](const auto& each) { return each != plugin_; });
    if (other == first.plugins.end()) return true;
    if (first.is_outdated)
        fail(TN_MISMATCH,
             "it shares the variable {} with plugin {}, which has had a new one since it was "
             "reloaded; define it in the host or in a shared library, or load both before "
             "reloading either",
             demangle(variable.name), *other);
    if (first.size != variable.size)
        fail(TN_MISMATCH,
             "it shares the variable {} with plugin {}, and gives it {} bytes instead of {}",
             demangle(variable.name), *other, variable.size, first.size);
    return share();
}

void SharedVariables::note_opened() const {
    ProcessWide& all = immortal<ProcessWide>();
    const Lock lock(all.mutex);
    if (linkage_.registration) all.registering_plugins.insert(plugin_);
    for (const std::string& each : linkage_.proto_files) all.proto_files.emplace(each, plugin_);
    for (const auto& [name, library] : needed_.newcomers()) {
        for (const std::string& each : library.proto_files) all.proto_files.emplace(each, plugin_);
        all.libraries[plugin_].insert_or_assign(name, library);
    }
    for (const Linkage::Variable& each : linkage_.variables) {
        const bool is_weakened = std::ranges::binary_search(to_weaken, each.index);
        if (!each.is_unique || (is_weakened && !each.is_shareable)) continue;
        UniqueVariable& variable =
            all.variables.try_emplace(each.name, UniqueVariable{each.size, {}}).first->second;
        variable.plugins.insert(plugin_);
        variable.is_outdated |= is_weakened;
    }
}

} // namespace tenon::core
