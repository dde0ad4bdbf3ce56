// Implements apply(), a loop whose iterations run in parallel on the caller and on workers.
#include <optional>

#include "base/futex.hpp"
#include "dispatch/pool/thread_pool.hpp"
#include "dispatch/pool/wait.hpp"
#include "dispatch/queue_scope.hpp"
#include "dispatch/sync.hpp"
#include "dispatch/task.hpp"
#include "dispatch/workers.hpp"

namespace tenon::core {
namespace {

// The shared state of one apply() call. The calling thread occupies the queue on behalf of all the
// workers that join in the loop, each by running a Helper task. A Helper may start after the caller
// has returned. It then finds no index left, and so uses neither the queue nor the context.
class ParallelLoop : public Counted {
public:
    using Body = void (*)(void*, std::size_t);

    ParallelLoop(Queue& queue, std::size_t count, Body body, void* context) noexcept
        : queue_(queue), count_(count), body_(body), context_(context), unfinished_(count) {}

    void lead() noexcept {
        home_ = running_home();
        callers_scope_ = QueueScope::innermost();
        guard(nullptr, [&] { call_helpers(); }); // If this fails, the caller does all the work.
        take_part();
        wait_while(is_finished_, 0);
        tn_raise(error_.exchange(nullptr));
    }

private:
    struct Helper final : Job {
        explicit Helper(ParallelLoop& helped) noexcept : loop(&helped) {}
        void run() noexcept override { loop->take_part(); }

        SharedPtr<ParallelLoop> loop;
    };

    void call_helpers() {
        if (count_ < 2 || queue_.any_in_chain([](const Queue& each) { return each.is_serial(); }))
            return;
        workers::start();
        threads_ = std::min(count_, thread_pool::width());

        for (std::size_t i = 1; i < threads_; ++i)
            thread_pool::submit(*Task::make(std::make_unique<Helper>(*this)).release(),
                                queue_.priority());
    }

    // Claims and runs ranges of indices until none is left. The ranges shrink toward the end, so
    // that the threads finish together.
    void take_part() noexcept {
        for (std::size_t first = next_; first < count_;) {
            const std::size_t share = std::max<std::size_t>(1, (count_ - first) / (4 * threads_));
            if (!next_.compare_exchange_weak(first, first + share)) continue;
            run_share(first, first + share);
            if (unfinished_.fetch_sub(share) == share) {
                is_finished_ = 1;
                futex::wake_one(&is_finished_);
            }
            first = next_;
        }
    }

    void run_share(std::size_t first, std::size_t end) noexcept {
        std::optional<QueueScope> here;
        if (!queue_.is_global())
            here.emplace(queue_, queue_.is_serial(), callers_scope_);
        else if (callers_scope_)
            here.emplace(callers_scope_->queue, callers_scope_->is_exclusive, callers_scope_);
        tn_error* raised = nullptr;
        guard(&raised, [&] {
            const DelegatedCall call(home_, *queue_.header().gate, nullptr);
            for (std::size_t index = first; index < end; ++index) body_(context_, index);
            call.entry.check();
        });
        if (tn_error* none = nullptr; !error_.compare_exchange_strong(none, raised))
            tn_error_release(raised);
    }

    Queue& queue_;
    const std::size_t count_;
    const Body body_;
    void* const context_;
    // The calling thread sets these three fields before it submits any Helper task, so workers can
    // read them without a lock.
    Home home_;
    const QueueScope* callers_scope_ = nullptr;
    std::size_t threads_ = 1;

    std::atomic<std::size_t> next_ = 0;
    std::atomic<std::size_t> unfinished_;
    std::atomic<std::uint32_t> is_finished_ = 0;
    std::atomic<tn_error*> error_ = nullptr;
};

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_apply(tn_object* queue, size_t count, void (*run)(void*, size_t), void* context,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        Queue& state = from<Queue>(queue);
        const auto loop =
            SharedPtr<ParallelLoop>::make(state, count, &require(run, "the function"), context);
        if (count > 0)
            run_sync(
                state, false, [](void* led) { static_cast<ParallelLoop*>(led)->lead(); },
                loop.get());
    });
}
