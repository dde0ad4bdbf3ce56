#include "reload/landing.hpp"

#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/post.hpp"
#include "gate/turn.hpp"

namespace tenon::core {
namespace {

// The state that run_as_task() shares with its task, which may stay queued after the caller has
// given up.
struct LandingRequest {
    enum class Phase : std::uint8_t { Waiting, CallerIsBusy, Withdrawn, Running, Done };

    LandingRequest(const std::function<bool()>& to_do, Turnstile::Waiter& of)
        : work(to_do), caller(of) {}

    const std::function<bool()>& work;
    Turnstile::Waiter& caller;
    bool result = false;
    std::exception_ptr failure;

    Mutex mutex;
    Condition changed;
    Phase phase TENON_GUARDED_BY(mutex) = Phase::Waiting;
};

class LandingJob final : public Job {
public:
    explicit LandingJob(std::shared_ptr<LandingRequest> request) : request_(std::move(request)) {}

    void run() noexcept override {
        using Phase = LandingRequest::Phase;
        LandingRequest& request = *request_;
        const Lock lock(request.mutex);
        while (request.phase == Phase::CallerIsBusy) request.changed.wait(request.mutex);
        if (request.phase == Phase::Withdrawn) return;
        request.phase = Phase::Running;
        {
            const Unlock unlock(request.mutex);
            const ActingFor acting(request.caller);
            try {
                request.result = request.work();
            } catch (...) {
                request.failure = std::current_exception();
            }
        }
        request.phase = Phase::Done;
        request.changed.notify_all();
    }

private:
    const std::shared_ptr<LandingRequest> request_;
};

} // namespace

bool run_as_task(Queue& queue, const std::function<bool()>& work,
                 const std::function<void()>& meanwhile) {
    using Phase = LandingRequest::Phase;
    const auto request = std::make_shared<LandingRequest>(work, this_waiter());
    post_job(&queue.header(), std::make_unique<LandingJob>(request));

    const thread_pool::Blocked blocked(false);
    const Lock lock(request->mutex);
    while (request->phase != Phase::Done) {
        const bool has_begun = request->phase == Phase::Running;
        const Clock::time_point soon = Clock::now() + std::chrono::milliseconds(1);
        request->changed.wait(request->mutex, has_begun ? never : soon);
        if (request->phase != Phase::Waiting) continue;
        request->phase = Phase::CallerIsBusy;
        {
            const Unlock unlock(request->mutex);
            try {
                meanwhile();
            } catch (...) {
                request->failure = std::current_exception();
            }
        }
        request->phase = request->failure ? Phase::Withdrawn : Phase::Waiting;
        request->changed.notify_all();
        if (request->failure) break;
    }
    if (request->failure) std::rethrow_exception(std::exchange(request->failure, nullptr));
    return request->result;
}

} // namespace tenon::core
