#include "dispatch/pool/waiter.hpp"

#include "base/platform/futex.hpp"
#include "dispatch/pool/wait.hpp"

namespace tenon::core {

std::uint32_t Waiter::wait() noexcept {
    if (std::uint32_t none = 0; outcome_.compare_exchange_strong(none, asleep))
        wait_while(outcome_, asleep);
    return outcome_;
}

void Waiter::wake(std::uint32_t outcome) noexcept {
    const void* const word = &outcome_;
    if (outcome_.exchange(outcome) == asleep) futex::wake_one(word);
}

} // namespace tenon::core
