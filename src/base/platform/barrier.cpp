#include "base/platform/barrier.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "base/platform/sanitizers.hpp"

namespace tenon::core {
namespace {

bool membarrier(int command) noexcept { return syscall(SYS_membarrier, command, 0, 0) == 0; }

} // namespace

// The process registers for membarrier(2) at start-up. Registering is quick while the process has
// one thread, and takes milliseconds afterwards.
const bool have_membarrier = !TENON_TSAN && membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);

void heavy_barrier() noexcept {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (have_membarrier && !membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        fatal("membarrier worked at start-up and is refused now; allow it in the seccomp filter");
}

} // namespace tenon::core
