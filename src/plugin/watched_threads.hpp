// Substitutes for the functions by which a plugin starts or detaches a thread. Each tells
// StartedThreads, and passes the call on.
#pragma once

#include <span>

#include "base/platform/mapped_library.hpp"

namespace tenon::core {

// The first are for a plugin. The second are for libstdc++, which starts a plugin's std::thread.
std::span<const Redirect> thread_redirects() noexcept;
std::span<const Redirect> std_thread_redirects() noexcept;

} // namespace tenon::core
