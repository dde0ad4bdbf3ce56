// What few dispatch objects need. It is made on demand, so that a queue stays small.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "base/platform/events.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {

struct Annex {
    struct Specific {
        Specific(void* kept, Task::Ptr its_destructor) noexcept
            : value(kept), destructor(std::move(its_destructor)) {}
        Specific(const Specific&) = delete;
        Specific& operator=(const Specific&) = delete;
        ~Specific() {
            if (destructor) destructor.release()->finish(true);
        }

        void* value;
        Task::Ptr destructor;
    };
    using Specifics = std::map<const void*, Specific>;

    // Under the object's lock.
    void* context = nullptr;
    Task::Ptr finalizer;
    Specifics specifics;
    std::optional<Bell> bell; // The main queue's.

    // How many of the queues that target this one have each height; see topology.cpp.
    std::array<std::uint32_t, limits::target_depth + 1> feeders{};
};

} // namespace tenon::core
