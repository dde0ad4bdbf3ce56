// A plugin can change the standard streams through inline functions, which leave no trace in its
// imports. So the streams themselves are examined before it is unmapped.
#pragma once

#include "base/platform/linker.hpp"

namespace tenon::core {

// Returns true if a standard stream is tied to a stream that has its data or its code in `library`.
bool standard_streams_lead_into(const linker::Extent& library) noexcept;

} // namespace tenon::core
