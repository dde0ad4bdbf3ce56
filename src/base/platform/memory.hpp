// Gives the allocator's free memory back to the system.
#pragma once

#include <malloc.h>

namespace tenon::core {

// glibc keeps freed blocks that lie below others, so the process would stay at its largest size.
// This takes time in proportion to the free memory, and holds up other threads' allocations.
inline void give_back_free_memory() noexcept { malloc_trim(0); }

} // namespace tenon::core
