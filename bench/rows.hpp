// Each function sets up one row.
#pragma once

#include "harness.hpp"

namespace bench {

Row call();
Row cast_class();
Row cast_interface();
Row create_handle();
Row create_name();
Row retain_release();
Row invoke_cached();
Row invoke_name();
Row property_name();
Row emit_signal();
Row load_cycle();

} // namespace bench
