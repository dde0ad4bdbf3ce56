// Says what was running when the process crashes.
#pragma once

namespace tenon::cli {

// From now on, a fault or an abort first writes to `descriptor` the plugin, version and method that
// the thread was running. The process then ends by that signal, as it would have, and may leave a
// core file.
void report_crashes(int descriptor);

} // namespace tenon::cli
