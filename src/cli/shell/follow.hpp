// Prints the emissions of a signal.
#pragma once

#include <memory>

#include <tenon/tenon.hpp>

namespace tenon::cli {

// The printing ends when this is destroyed.
using Follower = std::unique_ptr<tn_connection, void (*)(tn_connection*)>;

// Prints a line for each emission, on `queue`, so that a slow terminal holds no emitter up.
Follower follow(const Ref<>& object, const std::string& signal, const std::string& detail,
                const Queue& queue);

} // namespace tenon::cli
