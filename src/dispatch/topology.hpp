// Which object targets which queue. Chains of targets have no cycles and a bounded length, so that
// locking, draining and disposing may follow them recursively.
#pragma once

#include "dispatch/dispatchable.hpp"

namespace tenon::core {

class Topology {
public:
    // Null means the default.
    static void retarget(Dispatchable& object, Queue* target);

    // For an object that is going, and has a target. Its reference is the caller's to release.
    static void detach(Dispatchable& object) noexcept;

private:
    static std::size_t height(const Dispatchable& object) noexcept;
    static void check(const Dispatchable& object, const Queue& target);
    static void count(const Dispatchable& object, bool is_feeding) noexcept;
};

} // namespace tenon::core
