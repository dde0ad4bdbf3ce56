// POCO's class loader.
#pragma once

#include "harness.hpp"

namespace bench::poco {

Peer create_name(const std::string& name);
Peer load_cycle();

} // namespace bench::poco
