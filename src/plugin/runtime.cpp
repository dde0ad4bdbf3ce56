#include "plugin/runtime.hpp"

#include <cstring>

#include <set>

#include "base/limits.hpp"
#include "base/suggest.hpp"
#include "dispatch/post.hpp"
#include "dispatch/workers.hpp"
#include "object/code/module.hpp"
#include "source/built_in_types.hpp"

namespace tenon::core {

Dispatcher& Dispatcher::of(tn_runtime* runtime) { return Runtime::of(runtime).dispatcher; }

void Runtime::open() {
    before_plugins_finish = workers::stop_at_exit;
    tn_runtime::open(dispatch_definitions());
    dispatcher.open();
}

void Runtime::check_queue(tn_object* queue) const { require_queue(queue); }

void Runtime::post(tn_object* queue, std::unique_ptr<Job> job) const {
    post_job(queue, std::move(job));
}

Image Runtime::read(const char* path, Image::Mapping mapping) {
    add_host_types();
    try {
        return Image::read(path, mapping);
    } catch (const Failure& failure) {
        if (failure.error().code != TN_NOT_FOUND || !*path || std::strpbrk(path, "./")) throw;
        fail(TN_NOT_FOUND, "{}; load takes a path, and require a plugin's name", failure.what());
    }
}

tn_plugin& Runtime::load(Image image) {
    tn_plugin& plugin = plugin_named(image.manifest.name);
    plugin.load(std::move(image));
    return plugin;
}

void Runtime::publish(std::string_view plugin, const Owner* outgoing,
                      const Owner* incoming) noexcept {
    Registry::publish(plugin, outgoing, incoming);
    helpers_.publish(plugin, incoming);
}

void Runtime::load_on_demand(const std::string& plugin, std::string_view wanted) {
    explain([&] { return fmt::format("cannot load plugin {}, for {}", plugin, wanted); },
            [&] { plugin_named(plugin).load_on_demand(); });
}

Dependencies Runtime::satisfy(const Manifest& manifest, Chain chain) {
    Dependencies held;
    if (manifest.needs.empty()) return held;
    chain.push_back(manifest.name);
    if (chain.size() == limits::dependency_depth)
        fail(TN_LIMIT, "plugins need each other {} deep at most", limits::dependency_depth);
    catalogue.update();
    for (const Need& need : manifest.needs) {
        const std::string& range = need.versions.text();
        explain(
            [&] {
                return fmt::format("it needs {}{}{}", need.plugin, range.empty() ? "" : " ", range);
            },
            [&] {
                refuse_cycle(need.plugin, chain);
                tn_plugin& needed = plugin_named(need.plugin);
                if (!needed.is_loaded() && !needed.offer())
                    fail(TN_MISSING_DEPENDENCY, "that is not loaded or in the catalogue; load it "
                                                "first, or scan its directory");
                held.push_back(needed.hold_for(chain, need.versions));
            });
    }
    return held;
}

// Only a reload can close a cycle through plugins that are loaded already: what they need is
// loaded.
void Runtime::refuse_cycle(const std::string& needed, const Chain& chain) {
    const bool is_reload = plugin_named(chain.front()).is_loaded();
    std::set<std::string> seen;
    for (std::vector<std::string> ahead = {needed}; !ahead.empty();) {
        const std::string next = std::move(ahead.back());
        ahead.pop_back();
        if (std::ranges::count(chain, next) > 0)
            fail(TN_CYCLIC_DEPENDENCY, "that makes a cycle, back to {}", next);
        if (is_reload && seen.insert(next).second)
            std::ranges::move(plugin_named(next).needs(), std::back_inserter(ahead));
    }
}

tn_plugin& Runtime::plugin_named(const std::string& name) {
    const std::lock_guard lock(mutex_);
    if (closed_) fail(TN_WRONG_STATE, "the runtime is closed");
    return plugins_.try_emplace(name, *this, name).first->second;
}

tn_plugin* Runtime::plugin_once_closed(const std::string& name) noexcept {
    const auto found = plugins_.find(name);
    return found != plugins_.end() ? &found->second : nullptr;
}

std::vector<const tn_plugin*> Runtime::plugins() {
    catalogue.update();
    std::vector<const tn_plugin*> known;
    const std::lock_guard lock(mutex_);
    for (const auto& [name, plugin] : plugins_)
        if (!closed_ && (plugin.is_loaded() || plugin.offer())) known.push_back(&plugin);
    return known;
}

tn_plugin& Runtime::find_plugin(const std::string& name) {
    catalogue.update();
    {
        const std::lock_guard lock(mutex_);
        if (closed_) fail(TN_WRONG_STATE, "the runtime is closed");
        const auto found = plugins_.find(name);
        if (found != plugins_.end() && (found->second.is_loaded() || found->second.offer()))
            return found->second;
    }
    std::vector<std::string_view> known;
    for (const tn_plugin* each : plugins()) known.push_back(each->name);
    fail(TN_NOT_FOUND, "no plugin {} is loaded or in the catalogue{}", name, suggest(name, known));
}

void Runtime::close() noexcept {
    release_root();
    {
        const std::lock_guard lock(mutex_);
        closed_ = true;
    }
    for (auto& [name, plugin] : plugins_) plugin.close();
    helpers_.close();
    release_root();
    dispatcher.close();
    tn_runtime::close();
}

} // namespace tenon::core
