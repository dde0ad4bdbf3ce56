// Replacing loaded plugins' code while their objects exist. A reload happens whole or not at all.
#pragma once

#include "reload/waiting.hpp"

namespace tenon::core {

// Interprets the timeout that tn_plugin_reload or tn_plugin_watch has been given. Zero stands for
// the default of five seconds, and a negative timeout means not to wait at all.
Clock::duration reload_timeout(std::int64_t nanoseconds) noexcept;

// Reloads the plugins together, and returns the report. There must be at least one, and all must
// belong to one runtime. If the reload fails, `was_costly` says whether it has run hooks or left
// code mapped, in which case it should not be tried again too often.
std::unique_ptr<tn_report> reload(std::span<const tn_replacement> plugins,
                                  const Waiting::Options& options, bool& was_costly);

} // namespace tenon::core
