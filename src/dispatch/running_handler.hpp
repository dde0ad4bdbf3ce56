// A handler may capture local variables by reference, and those go with the scope of its Connection
// or its Source. So the end of that handle waits for a call that another thread has begun.
#pragma once

#include <functional>
#include <string>

#include <tenon/runtime.h>

namespace tenon::core {

// Waits while `is_running()`. The handler may be waiting for the caller, so after five seconds this
// gives up, and tells the error handler of `runtime`, which may be null. `name()` says what the
// handler handles.
void wait_for_handler(tn_runtime* runtime, const std::function<bool()>& is_running,
                      const std::function<std::string()>& name) noexcept;

} // namespace tenon::core
