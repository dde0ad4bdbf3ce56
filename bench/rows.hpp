// Each function sets up one row.
#pragma once

#include "harness.hpp"

namespace bench {

Row call();
Row call_held();
Row call_record();
Row call_converted();
Row cast_class();
Row cast_interface();
Row create_handle();
Row create_name();
Row retain_release();
Row invoke_cached();
Row invoke_name();
Row property_name();
Row emit_signal();
Row emit_method();
Row queue_async();
Row queue_sync();
Row queue_mixed();
Row queue_pingpong();
Row queue_many();
Row queue_fanout();
Row discover();
Row load_cycle();
Row reload_pause();
Row reload_large();
Row reload_converted();
Row foreign_call();
Row helper_call();
Row rv64_compute();
Row rv64_helpers();
Row remote_call();
Row remote_bulk();
Row python_call();
Row python_property();
Row plugin_build();

// Figures that have no peer, as text.
std::string footprint();
std::string crowd();
std::string scale();
std::string compile_time();

} // namespace bench
