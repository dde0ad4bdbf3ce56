#include "plugin/loader.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "base/limits.hpp"
#include "export/host.hpp"
#include "plugin/catalogue.hpp"
#include "plugin/plugin_table.hpp"

namespace tenon::core {
namespace {

using Claim = tn_plugin::Claim;

// Lists the plugins that are being loaded on this thread, each needed by the one before it.
using Chain = std::vector<tn_plugin*>;

Dependencies load_needs(const Manifest& manifest, const Chain& chain, const Chain& together = {});

Image read_from_catalogue(const tn_plugin& plugin, const VersionRange& versions) {
    const std::optional<Origin> origin = plugin.offer();
    if (!origin) fail(TN_NOT_FOUND, "it is neither loaded nor in the catalogue");
    return explain([&] { return origin->linked ? "the program" : origin->path; },
                   [&] {
                       Image image =
                           origin->is_with_host
                               ? plugin.runtime.get<Catalogue>().read_from_host(plugin.name)
                               : Image::read(*origin);
                       if (image.manifest.name != plugin.name)
                           fail(TN_MISMATCH, "it is now another plugin, {}", image.manifest.name);
                       if (!versions.contains(image.manifest.version))
                           fail(TN_MISSING_DEPENDENCY, "it is version {}", image.manifest.version);
                       return image;
                   });
}

// Loads the plugins that `plugin` needs, and then `plugin` itself. Only the second step takes the
// turn at changing `plugin`, so a thread never holds one plugin's turn while it waits to load
// another.
void load_with_needs(tn_plugin& plugin, Image image, Claim& claim, Chain chain) {
    chain.push_back(&plugin);
    // The child process of an isolated plugin loads what the plugin needs.
    Dependencies dependencies =
        image.isolation ? Dependencies() : load_needs(image.manifest, chain);
    plugin.load(std::move(image), std::move(dependencies), claim);
}

void claim_from_catalogue(tn_plugin& plugin, Claim& claim, const Chain& chain = {}) {
    if (!plugin.try_claim(claim))
        load_with_needs(plugin, read_from_catalogue(plugin, claim.versions), claim, chain);
}

// Fails if needing `needed` would lead back to a plugin in the chain. A cycle can pass through
// plugins that are already loaded only in a reload, so only then are their needs followed.
void refuse_cycle(tn_plugin& needed, const Chain& chain) {
    PluginTable& plugins = needed.runtime.get<PluginTable>();
    const bool is_reload = chain.front()->is_loaded();
    std::set<const tn_plugin*> seen;
    for (Chain ahead = {&needed}; !ahead.empty();) {
        const tn_plugin* const next = ahead.back();
        ahead.pop_back();
        if (std::ranges::count(chain, next) > 0)
            fail(TN_CYCLIC_DEPENDENCY, "that makes a cycle, back to {}", next->name);
        if (!is_reload || !seen.insert(next).second) continue;
        if (const SharedPtr<Generation> code = next->current())
            for (const Need& each : code->image().manifest.needs)
                ahead.push_back(&plugins.named(each.plugin));
    }
}

std::shared_ptr<void> load_need(const Need& need, const Chain& chain, const Chain& together) {
    tn_plugin& needed = chain.back()->runtime.get<PluginTable>().named(need.plugin);
    refuse_cycle(needed, chain);
    if (!needed.is_loaded() && !needed.offer())
        fail(TN_MISSING_DEPENDENCY, "that is not loaded or in the catalogue; load it "
                                    "first, or scan its directory");
    Claim claim{.kind = Claim::Kind::Dependency,
                .versions = need.versions,
                .dependent = chain.back(),
                .is_for_new_code = std::ranges::count(together, &needed) > 0};
    claim_from_catalogue(needed, claim, chain);
    return {&needed,
            [position = claim.position](tn_plugin* plugin) { plugin->drop_dependent(position); }};
}

// Loads the plugins that `manifest` needs, and returns handles that keep them loaded. `manifest`
// belongs to the last plugin in `chain`.
Dependencies load_needs(const Manifest& manifest, const Chain& chain, const Chain& together) {
    Dependencies held;
    if (manifest.needs.empty()) return held;
    if (chain.size() == limits::dependency_depth)
        fail(TN_LIMIT, "plugins need each other {} deep at most", limits::dependency_depth);
    chain.back()->runtime.get<Catalogue>().update();
    for (const Need& need : manifest.needs) {
        const std::string& range = need.versions.text();
        explain(
            [&] {
                return fmt::format("it needs {}{}{}", need.plugin, range.empty() ? "" : " ", range);
            },
            [&] { held.push_back(load_need(need, chain, together)); });
    }
    return held;
}

} // namespace

Image read_plugin_file(const tn_runtime& runtime, const char* path, Image::Mapping mapping) {
    runtime.get<Host>().run_new_exports(); // The plugin's types may derive from the host's.
    try {
        return Image::read(path, mapping);
    } catch (const Failure& failure) {
        // A missing file whose name has no dot or slash was probably meant as a plugin's name.
        if (failure.error().code != TN_NOT_FOUND || !*path || std::strpbrk(path, "./")) throw;
        fail(TN_NOT_FOUND, "{}; load takes a path, and require a plugin's name", failure.what());
    }
}

tn_plugin& load_image(const tn_runtime& runtime, Image image) {
    tn_plugin& plugin = runtime.get<PluginTable>().named(image.manifest.name);
    Claim claim{.file = image.origin.stamp,
                .must_stay_mapped = image.must_stay_mapped,
                .is_isolated = image.isolation != nullptr};
    if (!plugin.try_claim(claim)) load_with_needs(plugin, std::move(image), claim, {});
    return plugin;
}

void require_plugin(tn_plugin& plugin, const VersionRange& versions) {
    Claim claim{.versions = versions};
    claim_from_catalogue(plugin, claim);
}

Dependencies load_dependencies(tn_plugin& plugin, const Manifest& manifest,
                               const std::vector<tn_plugin*>& together) {
    return load_needs(manifest, {&plugin}, together);
}

bool OnDemandLoader::find_more() {
    const bool has_new_exports = runtime.get<Host>().run_new_exports();
    return runtime.get<Catalogue>().update() || has_new_exports;
}

void OnDemandLoader::load(const std::string& plugin, std::string_view wanted) {
    Claim claim{.kind = Claim::Kind::OnDemand};
    explain([&] { return fmt::format("cannot load plugin {}, for {}", plugin, wanted); },
            [&] { claim_from_catalogue(runtime.get<PluginTable>().named(plugin), claim); });
}

} // namespace tenon::core
