#include "remote/exit.hpp"

#include "remote/workers.hpp"

namespace tenon::remote {
namespace {

struct Actions {
    Mutex mutex;
    std::vector<std::weak_ptr<ExitAction>> all TENON_GUARDED_BY(mutex);
    std::uint32_t forks TENON_GUARDED_BY(mutex) = 0; // A forked child leaves its parent's alone.
};

Actions& actions() {
    static auto* const only = new Actions;
    return *only;
}

void run_actions() noexcept {
    Actions& shared = actions();
    std::vector<std::weak_ptr<ExitAction>> all;
    {
        const Lock lock(shared.mutex);
        if (shared.forks != core::forks::depth()) return;
        all.swap(shared.all);
    }
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(2);
    guard(nullptr, [&] {
        for (const auto& each : all)
            if (const std::shared_ptr<ExitAction> action = each.lock()) (*action)(deadline);
        Workers& workers = Workers::get();
        workers.loop.prepare_drivers_with(nullptr); // The host may be about to shut OpenSSL down.
        workers.loop.run([] {}); // Links that have just lost their last owner close now.
        workers.wait_until_idle(deadline);
    });
}

} // namespace

std::shared_ptr<ExitAction> at_exit(ExitAction action) {
    [[maybe_unused]] static const int registered = std::atexit(run_actions);
    auto held = std::make_shared<ExitAction>(std::move(action));
    Actions& shared = actions();
    const Lock lock(shared.mutex);
    if (shared.forks != core::forks::depth()) shared.all.clear();
    shared.forks = core::forks::depth();
    std::erase_if(shared.all, [](const auto& each) { return each.expired(); });
    shared.all.push_back(held);
    return held;
}

} // namespace tenon::remote
