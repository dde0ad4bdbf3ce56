// Decides when the watched plugins of a runtime are reloaded, and which of them together.
#pragma once

#include <list>

#include "dispatch/queue.hpp"
#include "plugin/plugin.hpp"

namespace tenon::core {

// A file must have been left alone for this long before it is loaded, because a build tool may
// write it in several steps, and close it in between.
inline constexpr std::chrono::milliseconds quiet_time(50);

// The state of the watcher that one call of tn_plugin_watch has set up.
struct WatchedPlugin {
    WatchedPlugin(tn_plugin& watched, const tn_watch_desc& desc);

    const SharedPtr<tn_runtime> runtime;
    tn_plugin& plugin;
    const std::string path;
    const OwnedValue handler;
    const OwnedValue queue;
    const Clock::duration timeout;

    std::atomic<bool> has_ended = false;
    std::atomic<Clock::time_point> changed_at{}; // When the file was last seen to change.

    // A call of Watchers::look() claims the plugin by setting `is_claimed`. Only that call may then
    // use the fields below.
    std::atomic<bool> is_claimed = false;
    FileStamp settled; // The version of the file that is known to have been loaded.
    FileStamp failed;  // The version that last failed. It may succeed later, or with other plugins.
    bool retries_if_touched = false;
    // This is true if it has been given no queue, and the program runs its main queue.
    bool uses_main_queue = false;
    tn_status last_error = TN_OK;
    Clock::time_point retry_at = never;
    Clock::duration retry_interval{};
};

class Watchers final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::Watchers;
    using Service::Service;

    void add(const std::shared_ptr<WatchedPlugin>& watched);

    // Reloads the plugin if its file is new or a retry is due, together with the other watched
    // plugins whose files are new. Returns when to look again even if nothing changes, or `never`.
    Clock::time_point look(const std::shared_ptr<WatchedPlugin>& watched);

private:
    std::list<std::weak_ptr<WatchedPlugin>> snapshot();

    Turnstile claiming_;
    Mutex mutex_;
    std::list<std::weak_ptr<WatchedPlugin>> all_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
