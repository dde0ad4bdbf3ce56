// Serves the host's requests in the child process of an isolated plugin. plugin/child_process.cpp,
// reload/process_move.cpp and the proxies of the plugin's objects send them.
#pragma once

#include "isolation/arrival.hpp"

namespace tenon::core {

class Child final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::Child;
    using Service::Service;

    // Makes the runtime that of a child process, whose host `host` leads to.
    void open(bridge::SharedChannel host);
    void close() noexcept;

    // `object` is the object that the request is for, or null.
    OwnedValue serve(tn_object* object, const bridge::Request& request);

private:
    OwnedValue load(tn_value order);
    OwnedValue describe_types() const;
    OwnedValue create(tn_value order) const;
    void set_queue(tn_object& object, const std::string& label);
    void watch_main_queue();
    void drain_main_queue() const;
    OwnedValue arrive(tn_value snapshot);
    tn_plugin& plugin() const;

    // Only the main thread writes these three, and only while the host sends no other request.
    tn_plugin* plugin_ = nullptr;
    OwnedValue main_queue_watch_;
    std::unique_ptr<NewProcess> arriving_;

    // Maps a label to the queue that stands for that queue of the host.
    Mutex mutex_;
    std::map<std::string, SharedPtr<SideTable>> hosts_queues_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
