// Watching a plugin's file. watchers.cpp decides what to do when the file changes.
#include <tenon/source.hpp>

#include "base/descriptor.hpp"
#include "reload/watchers.hpp"

namespace tenon::core {
namespace {

// Destroying this struct stops watching the plugin, which also cancels a reload that is still
// waiting. The struct belongs to the handler of the source that watches the plugin's file.
struct Watching {
    Watching(tn_plugin& plugin, const tn_watch_desc& desc)
        : watched(std::make_shared<WatchedPlugin>(plugin, desc)) {}
    Watching(const Watching&) = delete;
    Watching& operator=(const Watching&) = delete;
    ~Watching() { watched->has_ended = true; }

    const std::shared_ptr<WatchedPlugin> watched;
};

Clock::time_point look_at(const std::shared_ptr<WatchedPlugin>& watched) {
    try {
        return watched->runtime->get<Watchers>().look(watched);
    } catch (const std::bad_alloc&) {
        return Clock::now() + quiet_time;
    }
}

// Returns a source that watches the file. Its handler owns a timer, which each change to the file
// restarts. The timer's handler may wait long for a reload, so the two have different queues.
tenon::Source watch(tn_plugin& plugin, const tn_watch_desc& desc) {
    // Enter a frame that has no object. If an object's code is the caller, the handlers made below
    // would otherwise belong to that object, and keep it from being reloaded.
    const Entry homeless(enter(Owner::hosts().functions(), nullptr));
    const auto watching = std::make_shared<Watching>(plugin, desc);
    plugin.runtime.get<Watchers>().add(watching->watched);
    const std::string label = "watching " + plugin.name;
    const auto make_queue = [&] {
        const tn_queue_desc own{sizeof own, label.c_str(), 0, TN_PRIORITY_NORMAL};
        return detail::make<tenon::Queue>(tn_queue_new, &plugin.runtime, &own);
    };

    // The timer first fires straight away, in case the file has changed since it was loaded.
    const tenon::Source timer =
        tenon::Source::timer(make_queue(), quiet_time, std::chrono::seconds(0), label);
    timer.on_event([watched = watching->watched, weak = Weak<>(timer)] {
        // This reference spares the end of the watch from waiting for the handler.
        const Ref<> self = weak.lock();
        const Clock::time_point began = Clock::now();
        Clock::time_point next = look_at(watched);
        if (watched->changed_at.load() >= began) next = std::min(next, Clock::now() + quiet_time);
        if (self && next != never) tenon::Source(self).set_timer(next - Clock::now());
    });
    tenon::Source file = tenon::Source::file(make_queue(), watching->watched->path, label);
    file.on_event([timer, watching] {
        watching->watched->changed_at = Clock::now();
        timer.set_timer(quiet_time);
    });
    timer.activate();
    file.activate();
    return file;
}

} // namespace
} // namespace tenon::core

tn_status tn_plugin_watch(tn_plugin* plugin, const tn_watch_desc* desc, tn_object** source,
                          tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(source, "the source");
        require(plugin, "the plugin");
        require_descriptor(desc, "the descriptor");
        explain([&] { return "cannot watch " + plugin->name; },
                [&] {
                    if (!plugin->is_loaded()) fail(TN_WRONG_STATE, "it is not loaded");
                    if (plugin->origin().linked)
                        fail(TN_WRONG_STATE, "it is linked into the program");
                    try {
                        *source = tn_object_retain(watch(*plugin, *desc).handle());
                    } catch (const tenon::Error& refusal) {
                        throw Failure(tn_error_retain(refusal.handle()));
                    }
                });
    });
}
