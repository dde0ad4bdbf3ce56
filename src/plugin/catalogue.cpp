#include "plugin/catalogue.hpp"

#include <unordered_map>
#include <unordered_set>

#include <tenon/library.h>

#include "base/split.hpp"
#include "call/helper_table.hpp"
#include "function/error_handler.hpp"
#include "library/elf_file.hpp"
#include "plugin/linked.hpp"
#include "plugin/plugin_table.hpp"
#include "type/registry.hpp"
#include "value/maps.hpp"

namespace tenon::core {
namespace {

// Runs `step`, which reads a plugin or a directory, and adds any failure to `problems`. A library
// that is not a plugin is skipped silently. A lack of memory or descriptors is thrown instead,
// because the file is not at fault, and going on would drop its plugin from the catalogue.
template <class Step> void attempt(std::vector<Failure>& problems, Step step) {
    try {
        step();
    } catch (const Failure& failure) {
        if (failure.error().is_shortage) throw;
        if (failure.error().code != TN_NO_MANIFEST) problems.push_back(failure);
    }
}

} // namespace

bool Catalogue::update() {
    if (has_searched_ && linked_ == count_linked_modules()) return false;
    Problems problems;
    {
        const Turn turn(changing_);
        if (!turn) return false;
        const std::vector<const Module*> modules = linked_modules();
        for (; linked_ < modules.size(); ++linked_)
            attempt(problems, [&] {
                const Image image = Image::read(Origin{{}, {}, {}, modules[linked_]});
                tn_plugin& plugin = runtime.get<PluginTable>().named(image.manifest.name);
                if (plugin.offer())
                    fail(TN_ALREADY_EXISTS, "the program has a second plugin {}", plugin.name);
                offer(plugin, image.origin, image.manifest);
            });
        for (const std::string& each : split(has_searched_ ? "" : search_path_, ':'))
            attempt(problems, [&] {
                explain([] { return "TENON_PLUGIN_PATH"; },
                        [&] { read_directory(each, problems); });
            });
        has_searched_ = true;
    }
    report(problems);
    return true;
}

std::vector<const tn_plugin*> Catalogue::scan(const std::string& directory) {
    update();
    Problems problems;
    std::vector<const tn_plugin*> found;
    {
        // A Turn fails only if waiting would deadlock. That cannot happen here, because no users'
        // code runs while `changing_` is held.
        const Turn turn(changing_);
        found = read_directory(directory, problems);
    }
    report(problems);
    return found;
}

void Catalogue::add_from_host(const std::string& path, std::string_view records) {
    const Manifest manifest = [&] {
        if (!records.empty()) return Manifest::parse({records}, path, Manifest::Detail::Outline);
        const File file = File::open(path).first;
        const ElfFile elf(file);
        return Manifest::parse(Manifest::notes_of(elf), path, Manifest::Detail::Outline);
    }();
    const Turn turn(changing_);
    tn_plugin& plugin = runtime.get<PluginTable>().named(manifest.name);
    if (!plugin.offer()) offer(plugin, {manifest.version, path, {}, nullptr, true}, manifest);
}

Image Catalogue::read_from_host(const std::string& plugin) const {
    const OwnedValue name = OwnedValue::string(plugin);
    const tn_value argument = name.get();
    const OwnedValue result = call_function(*fetch_.handle(), &argument);
    const tn_value code = result.get();
    std::string bytes = text_in(code, "bytes");
    const FileStamp stamp{value_in(code, "device").as.u, value_in(code, "inode").as.u, bytes.size(),
                          value_in(code, "modified").as.i};
    return Image::of_bytes(std::move(bytes), stamp, text_in(code, "path"));
}

std::vector<const tn_plugin*> Catalogue::read_directory(const std::string& given,
                                                        Problems& problems) {
    const Directory directory =
        explain([&] { return "cannot scan " + given; }, [&] { return Directory(given); });
    std::vector<tn_plugin*>& offered = by_directory_[directory.identity()];
    std::unordered_set<const tn_plugin*> earlier(offered.begin(), offered.end());
    std::unordered_map<const tn_plugin*, const std::string*> seen;
    std::vector<const tn_plugin*> found;
    const std::vector<Directory::Entry> entries = directory.entries_ending(TN_LIBRARY_SUFFIX);
    seen.reserve(entries.size());
    // Reserve now, so that push_back() cannot fail after offer() has registered a plugin.
    offered.reserve(offered.size() + entries.size());

    const auto read_file = [&](const Directory::Entry& entry) {
        const std::string& name = entry.name;
        const File file = directory.open(entry);
        const ElfFile elf(file);
        const Manifest manifest =
            Manifest::parse(Manifest::notes_of(elf), name, Manifest::Detail::Outline);
        tn_plugin& plugin = runtime.get<PluginTable>().named(manifest.name);
        if (const auto [first, is_first] = seen.try_emplace(&plugin, &name); !is_first) {
            if (stamp_of(directory.path() + *first->second) == file.stamp())
                return; // It is another name for the same file.
            fail(TN_ALREADY_EXISTS, "{} is plugin {} too", *first->second, plugin.name);
        }
        if (earlier.contains(&plugin) || !plugin.offer()) {
            offer(plugin, {manifest.version, directory.path() + name, {}}, manifest);
            if (earlier.erase(&plugin) == 0) offered.push_back(&plugin);
        }
        found.push_back(&plugin);
    };
    for (const Directory::Entry& entry : entries)
        attempt(problems, [&] {
            explain([&] { return "skipped " + directory.path() + entry.name; },
                    [&] { read_file(entry); });
        });

    // The plugins that are left in `earlier` were in this directory at the last scan but are not
    // now, so take them out of the catalogue.
    std::erase_if(offered, [&](tn_plugin* each) {
        if (!earlier.contains(each)) return false;
        runtime.get<Registry>().offer(each->name, {});
        runtime.get<HelperTable>().offer(each->name, {});
        each->set_offer(std::nullopt);
        return true;
    });
    return found;
}

// Tells the runtime that `plugin` can be loaded from `origin`, and which types and helpers it has.
// The origin is recorded first, so that a thread that finds one of the types can load the plugin.
void Catalogue::offer(tn_plugin& plugin, Origin origin, const Manifest& manifest) const {
    std::optional<Origin> before = plugin.set_offer(std::move(origin));
    try {
        runtime.get<Registry>().offer(plugin.name, manifest.types);
        runtime.get<HelperTable>().offer(plugin.name, manifest.helpers);
    } catch (...) {
        if (!before) guard(nullptr, [&] { runtime.get<Registry>().offer(plugin.name, {}); });
        plugin.set_offer(std::move(before));
        throw;
    }
}

void Catalogue::report(const Problems& problems) const noexcept {
    for (const Failure& each : problems) report_unhandled(&runtime, "the catalogue", each);
}

} // namespace tenon::core
