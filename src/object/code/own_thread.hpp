// The threads that users start through Tenon.
#pragma once

#include "base/deadline.hpp"

namespace tenon::core {

class Owner;

enum class Whose : std::uint8_t { Nobodys, NoObjects, Anyones };

// Those that run the owner's code, now or later.
void ask_threads_to_stop(Owner& owner, Whose whose) noexcept;

// For a process that is exiting. Only the first call waits.
void stop_all_threads(Clock::time_point deadline) noexcept;

} // namespace tenon::core
