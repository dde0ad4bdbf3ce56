// What few dispatch objects need. It is made on demand, so that a queue stays small.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "base/platform/events.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {

struct Annex {
    struct Local {
        Local(void* kept, Task::Ptr its_destructor) noexcept
            : value(kept), destructor(std::move(its_destructor)) {}
        Local(const Local&) = delete;
        Local& operator=(const Local&) = delete;
        ~Local() {
            if (destructor) destructor.release()->finish(true);
        }

        void* value;
        Task::Ptr destructor;
    };
    using Locals = std::map<const void*, Local>;

    // Under the object's lock.
    void* context = nullptr;
    Task::Ptr finaliser;
    Locals locals;
    std::optional<Bell> bell; // The main queue's.

    // How many of the queues that target this one have each height; see topology.cpp.
    std::array<std::uint32_t, limits::target_depth + 1> feeders{};
};

} // namespace tenon::core
