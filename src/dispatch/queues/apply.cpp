// A loop whose indices the pool shares out.
#include <optional>

#include "base/platform/futex.hpp"
#include "dispatch/pool/wait.hpp"
#include "dispatch/pool/workers.hpp"
#include "dispatch/queues/sync.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {
namespace {

// The caller occupies the queue for all who help. A helper may come after the caller has left, and
// then finds no index and touches nothing else.
class ParallelLoop : public Counted {
public:
    using Body = void (*)(void*, std::size_t);

    ParallelLoop(Queue& queue, std::size_t count, Body body, void* context) noexcept
        : queue_(queue), count_(count), body_(body), context_(context), unfinished_(count) {}

    void lead() noexcept {
        home_ = running_home();
        leader_ = Occupancy::innermost();
        guard(nullptr, [&] { call_helpers(); }); // It gets done without them too.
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
        threads_ = std::min(count_, workers::width());

        for (std::size_t i = 1; i < threads_; ++i)
            workers::submit(*Task::make(std::make_unique<Helper>(*this)).release(),
                            queue_.priority());
    }

    // Shares shrink toward the end, so that the threads finish together.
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
        std::optional<Occupancy> here;
        if (!queue_.is_global())
            here.emplace(queue_, queue_.is_serial(), leader_);
        else if (leader_)
            here.emplace(leader_->queue, leader_->is_exclusive, leader_);
        tn_error* raised = nullptr;
        guard(&raised, [&] {
            const Errand errand(home_, *queue_.header().gate, nullptr);
            for (std::size_t index = first; index < end; ++index) body_(context_, index);
            errand.entry.check();
        });
        if (tn_error* none = nullptr; !error_.compare_exchange_strong(none, raised))
            tn_error_release(raised);
    }

    Queue& queue_;
    const std::size_t count_;
    const Body body_;
    void* const context_;
    Home home_;
    const Occupancy* leader_ = nullptr;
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
