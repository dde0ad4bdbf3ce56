#include "dispatch/running_handler.hpp"

#include "base/poll.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "function/error_handler.hpp"
#include "gate/gate.hpp"

namespace tenon::core {

// A reload's hook must not wait, since the handler may be held at a closed gate. The reload itself
// waits for the handler before it destroys any state.
void wait_for_handler(tn_runtime* runtime, const std::function<bool()>& is_running,
                      const std::function<std::string()>& name) noexcept {
    if (is_closing_thread() || !is_running()) return;
    const thread_pool::Blocked blocked(false);
    if (poll_until(Clock::now() + std::chrono::seconds(5), [&] { return !is_running(); })) return;
    run_unattended(
        runtime, [&] { return "a handler of " + name(); },
        [] {
            fail(
                TN_TIMED_OUT,
                "it is still running 5 s after its handle was destroyed; do not destroy the handle "
                "while you hold something that the handler waits for");
        });
}

} // namespace tenon::core
