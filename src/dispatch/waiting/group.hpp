// A count of unfinished work. While it is not zero, it holds an internal reference.
#pragma once

#include <list>

#include "base/deadline.hpp"
#include "dispatch/queues/queue.hpp"
#include "dispatch/task.hpp"

namespace tenon::core {

class Group : public Dispatchable {
public:
    static constexpr BuiltIn built_in = BuiltIn::Group;
    static constexpr const char* noun = "group";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_GROUP; }

    Group() noexcept : Dispatchable(true, TN_PRIORITY_NORMAL) {}

    tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_GROUP; }
    const char* kind_name() const noexcept override { return noun; }

    void enter() noexcept {
        if (count_.fetch_add(1, std::memory_order_relaxed) == 0) retain();
    }
    void leave(std::int64_t times) noexcept;
    bool wait(Clock::time_point deadline) noexcept;

    // A null queue is the pool. `make_task` is called when nothing else can fail.
    template <class MakeTask> void notify(Queue* queue, MakeTask make_task) {
        prepare_target(queue);
        Notifications added(1);
        added.front() = {External(queue), make_task()};
        add(added);
    }

private:
    struct Notification {
        External<Queue> queue;
        Task::Ptr task;
    };
    using Notifications = std::list<Notification>;

    void add(Notifications& added) noexcept;
    static void submit(Notifications& due) noexcept;

    std::atomic<std::int64_t> count_ = 0;   // It reaches zero only under the lock.
    std::atomic<std::uint32_t> rounds_ = 0; // How often it has.
    bool has_waiters_ = false;
    Notifications notifications_;
};

} // namespace tenon::core
