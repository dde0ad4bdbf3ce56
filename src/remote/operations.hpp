// Does what a peer's request asks for, if the peer may ask it.
#pragma once

#include "remote/export.hpp"
#include "remote/scope.hpp"

namespace tenon::remote {

// What the peer of one connection may do.
struct Access {
    Scope scope{};
    Queue queue{};                  // Users' code runs on this, unless its object has a queue.
    Ref<> manager{};                // It is null unless the peer may load and reload plugins.
    bool has_default_queue = false; // It is the main queue, though nobody has asked for that.
    bool is_isolation = false;      // The peer is this process's host or child.
};

// `target` is null if the request is for the process. `request.name` must be followed by a NUL.
// `begin` is called on the thread that does the work, just before it, and may throw to call it off.
Value perform(const bridge::Site& site, const Access& access, Export* target,
              const bridge::Request& request, const std::function<void()>& begin);

// Retires the export on `queue`, unless that is null, since that may run a destructor.
void retire(const std::shared_ptr<Export>& ending, const Queue& queue) noexcept;

} // namespace tenon::remote
