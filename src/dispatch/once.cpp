// Runs a function only once, however many threads ask. The flag's word is zero at first, twice the
// thread's id while a thread runs the function, and `once_done` after the function has succeeded.
#include <tenon/dispatch.h>

#include "base/futex.hpp"
#include "base/platform/scheduler.hpp"
#include "dispatch/pool/wait.hpp"
#include "function/home.hpp"
#include "lifetime/owner.hpp"

using namespace tenon::core;

namespace {

constexpr std::uint32_t once_done = 1;

TN_SLOW void run_once(std::atomic<std::uint32_t>& word, void (*run)(void*), void* context) {
    const std::uint32_t mine = static_cast<std::uint32_t>(scheduler::thread_id()) << 1;
    for (std::uint32_t seen = 0; !word.compare_exchange_strong(seen, mine); seen = 0) {
        if (seen == once_done) return;
        if (seen == mine) fail(TN_WRONG_STATE, "a function that runs once has asked for itself");
        wait_while(word, seen);
    }
    tn_error* error = nullptr;
    guard(&error, [&] {
        const tn_frame* const caller = innermost_frame();
        const DelegatedCall call(running_home(), caller ? *caller->gate : Owner::hosts().tasks(),
                                 nullptr);
        run(context);
        call.entry.check();
    });
    word = error ? 0 : once_done;
    futex::wake_all(&word);
    if (error) throw Failure(error);
}

} // namespace

tn_status tn_once_run(tn_once* once, void (*run)(void*), void* context, tn_error** error) noexcept {
    return guard(error, [&] {
        auto& word =
            reinterpret_cast<std::atomic<std::uint32_t>&>(require(once, "the flag").reserved);
        if (TN_UNLIKELY(word.load(std::memory_order_acquire) != once_done))
            run_once(word, &require(run, "the function"), context);
    });
}
