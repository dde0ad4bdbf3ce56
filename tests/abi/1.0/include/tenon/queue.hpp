// Queues: where tasks run, in order or side by side.
#pragma once

#include <cstdint>
#include <string>

#include <tenon/dispatch.hpp>

namespace tenon {

// Higher priorities get more of the pool's turns, but never all of them.
enum class Priority : std::int8_t {
    Low = TN_PRIORITY_LOW,
    Normal = TN_PRIORITY_NORMAL,
    High = TN_PRIORITY_HIGH
};

struct QueueOptions {
    bool concurrent = false;
    Priority priority = Priority::Normal;
    bool inactive = false; // Nothing runs before activate().
};

// A task is any callable without arguments, and may be move-only. One of up to 40 bytes needs no
// allocation. It keeps its queue and its plugin alive. If it captures anything, it also keeps the
// object whose code submitted it, and a reload of that object waits for it.
class Queue : public Suspendable {
public:
    Queue() = default;
    explicit Queue(Ref<> object) : Suspendable(std::move(object), tenon_type()) {}

    static constexpr const char* tenon_type() noexcept { return TN_TYPE_QUEUE; }

    std::string label() const { return tn_queue_label(handle()); }

    // What the task throws goes to the runtime's error handler.
    template <class F> TN_HIDDEN void async(F task) const {
        detail::TaskOf<F>::submit(task, 0, nullptr, tn_queue_async, handle());
    }
    template <class F> TN_HIDDEN void after(detail::Time delay, F task) const {
        detail::TaskOf<F>::submit(task, 0, nullptr, tn_queue_after, handle(), delay.nanoseconds);
    }

    // Gives a Future of its result, which must be able to cross between binaries.
    template <class F> TN_HIDDEN auto submit(F task) const;

    // Waits, and gives what the code returns or throws. Waiting for a serial queue from one of its
    // own tasks is fatal.
    template <class F> TN_HIDDEN auto sync(F&& code) const {
        return detail::run_sync(handle(), 0, code);
    }

    // A barrier waits for earlier tasks, runs alone, and delays later ones; but not on a global
    // queue.
    template <class F> TN_HIDDEN void barrier_async(F task) const {
        detail::TaskOf<F>::submit(task, TN_TASK_BARRIER, nullptr, tn_queue_async, handle());
    }
    template <class F> TN_HIDDEN auto barrier_sync(F&& code) const {
        return detail::run_sync(handle(), TN_TASK_BARRIER, code);
    }

    // Calls code(index) for every index below `count`, in parallel if the queue allows, and waits.
    // If some throw, the others still run. The caller gets the first exception, as it was thrown.
    template <class F> TN_HIDDEN void apply(std::size_t count, F code) const {
        detail::Awaited<F, std::size_t>(code).pass_to(tn_queue_apply, handle(), count);
    }

    // Whether the running code is on this queue, or on one that targets it. False for a global
    // queue.
    bool is_current() const noexcept { return tn_queue_is_current(handle()); }
};

// The serial queue that runs on whichever thread drains it.
class MainQueue : public Queue {
public:
    using Queue::Queue;

    // Waits up to the timeout for work, and runs what is then pending. False if there was none.
    // Throws if the queue is being drained already, by this thread or another.
    bool drain(detail::Time timeout = std::chrono::seconds(0)) const {
        return detail::answer_of(tn_queue_drain, handle(), timeout.nanoseconds);
    }

    // For another event loop to poll: it is readable while there is work to drain. It is the
    // queue's, so never close it.
    int descriptor() const {
        int number = -1;
        checked(tn_queue_descriptor, handle(), &number);
        return number;
    }
};

// Like a thread_local, with a T for each queue. Its address is the key, so it should outlive them.
template <class T> class QueueLocal {
public:
    QueueLocal() = default;
    QueueLocal(const QueueLocal&) = delete;
    QueueLocal& operator=(const QueueLocal&) = delete;

    // The value is destroyed when it is replaced or erased, or the queue goes. Throws for a global
    // queue.
    TN_HIDDEN void set(const Queue& queue, T value) const {
        T* const kept = new T(std::move(value));
        tn_error* error = nullptr;
        if (tn_queue_set_local(queue.handle(), this, kept, &tn_this_module, destroy, &error) ==
            TN_OK)
            return;
        destroy(kept);
        detail::throw_error(error);
    }
    void erase(const Queue& queue) const {
        checked(tn_queue_set_local, queue.handle(), this, nullptr, nullptr, nullptr);
    }

    // That of the queue, by default the current one, or of the nearest of its targets; or null. It
    // is borrowed until it is replaced or erased, and is not locked.
    T* get(const Queue& queue = {}) const noexcept {
        return static_cast<T*>(tn_queue_local(queue.handle(), this));
    }

private:
    TN_HIDDEN static void destroy(void* value) noexcept { delete static_cast<T*>(value); }
};

inline detail::AnyQueue::AnyQueue(const Queue& queue) noexcept : Handle(share(queue.handle())) {}

inline Queue Object::queue() const { return detail::make<Queue>(tn_object_queue, object_); }

inline void Object::set_queue(const Queue& target) const {
    checked(tn_object_set_queue, object_, target.handle());
}

} // namespace tenon
