// Each function sets up one row.
#pragma once

#include "harness.hpp"

namespace bench {

Row call();
Row create_handle();
Row create_name();
Row retain_release();
Row load_cycle();

} // namespace bench
