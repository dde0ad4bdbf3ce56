// Group, which waits for many tasks, and Awaitable, the base class of Group and Future.
#pragma once

#include <tenon/group.h>
#include <tenon/queue.hpp>

namespace tenon {

// The base class of Group and Future.
class Awaitable : public DispatchObject {
public:
    using DispatchObject::DispatchObject;

    // Waits for the work to finish, and returns false if the time runs out first. Without a
    // timeout, it avoids deadlocks as Future::get() does.
    bool wait(detail::Time timeout = std::chrono::seconds::max()) const {
        return detail::bool_from(tn_group_wait, handle(), timeout.nanoseconds);
    }

    // Submits `task` to `queue` once, as soon as the work has finished, successfully or not.
    template <class F> TN_HIDDEN void notify(const Queue& queue, F task) const {
        detail::TaskOf<F>::submit(task, 0, nullptr, tn_group_notify, handle(), queue.handle());
    }
};

// Counts unfinished work. A group can be reused once its count is zero.
class Group : public Awaitable {
public:
    // A guard that counts as one piece of unfinished work until it is destroyed.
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

    // Submits `task` to `queue`, and counts it as unfinished work of this group until it has run
    // and been destroyed. An exception from the task goes to the runtime's error handler.
    template <class F> TN_HIDDEN void async(const Queue& queue, F task) const {
        detail::TaskOf<F>::submit(task, 0, require(), tn_queue_async, queue.handle());
    }

    Ticket enter() const { return Ticket(handle()); }
};

} // namespace tenon
