// Waiting for many tasks.
#pragma once

#include <tenon/group.h>
#include <tenon/queue.hpp>

namespace tenon {

// A group or a future.
class Awaitable : public DispatchObject {
public:
    using DispatchObject::DispatchObject;

    // False if the time runs out first. It drains no queue.
    bool wait(detail::Time timeout = std::chrono::seconds::max()) const {
        return detail::answer_of(tn_group_wait, handle(), timeout.nanoseconds);
    }

    // Submits the task once, as soon as the work has finished, however that went.
    template <class F> TN_HIDDEN void notify(const Queue& queue, F task) const {
        detail::TaskOf<F>::submit(task, 0, nullptr, tn_group_notify, handle(), queue.handle());
    }
};

// Counts unfinished work. It can be used again once that has finished.
class Group : public Awaitable {
public:
    // Counts as work while it lives.
    class [[nodiscard]] Ticket {
    public:
        Ticket() = default;
        Ticket(Ticket&&) noexcept = default;
        Ticket& operator=(Ticket other) noexcept {
            std::swap(group_, other.group_);
            return *this;
        }
        ~Ticket() {
            if (group_.get()) tn_group_leave(group_.get(), nullptr);
        }

    private:
        friend class Group;

        explicit Ticket(tn_object* group) : group_(detail::Handle::share(group)) {
            checked(tn_group_enter, group);
        }

        detail::Handle group_;
    };

    Group() = default;
    explicit Group(Ref<> object) : Awaitable(std::move(object), tenon_type()) {}

    static constexpr const char* tenon_type() noexcept { return TN_TYPE_GROUP; }

    // The task counts until it has run and been destroyed. What it throws goes to the runtime's
    // error handler.
    template <class F> TN_HIDDEN void async(const Queue& queue, F task) const {
        detail::TaskOf<F>::submit(task, 0, require(), tn_queue_async, queue.handle());
    }

    Ticket enter() const { return Ticket(handle()); }
};

} // namespace tenon
