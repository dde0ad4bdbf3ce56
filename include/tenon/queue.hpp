// Queues, which run tasks in order or concurrently.
#pragma once

#include <cstdint>
#include <string>

#include <tenon/detail/named_method.hpp>
#include <tenon/dispatch.hpp>

namespace tenon {

// Work of a higher priority gets a larger share of the thread pool, but never starves lower
// priorities.
enum class Priority : std::int8_t {
    Low = TN_PRIORITY_LOW,
    Normal = TN_PRIORITY_NORMAL,
    High = TN_PRIORITY_HIGH
};

struct QueueOptions {
    bool concurrent = false;
    Priority priority = Priority::Normal;
    bool inactive = false; // If true, the queue runs nothing before activate().
};

// A handle to a queue of tasks. A task is any callable without arguments, and may be move-only; up
// to 40 bytes, it needs no allocation. A task keeps its queue alive and its plugin mapped. If it
// captures anything, it also retains the object whose code submitted it, and a reload of that
// object waits for the task.
class Queue : public Suspendable {
public:
    Queue() = default;
    explicit Queue(Ref<> object) : Suspendable(std::move(object), tenon_type()) {}

    static constexpr const char* tenon_type() noexcept { return TN_TYPE_QUEUE; }

    std::string label() const { return tn_queue_label(handle()); }

    // Submits a task and returns at once. An exception from the task goes to the runtime's error
    // handler.
    template <class F> TN_HIDDEN void async(F task) const {
        detail::TaskOf<F>::submit(task, 0, nullptr, tn_queue_async, handle());
    }
    template <class F> TN_HIDDEN void after(detail::Time delay, F task) const {
        detail::TaskOf<F>::submit(task, 0, nullptr, tn_queue_after, handle(), delay.nanoseconds);
    }

    // Calls a method on this queue after the delay, as in after<&Job::retry>(5s). The method is
    // called on the object whose code is running now, and that object's type must export the
    // method. No reload waits for the delayed call, which runs whatever code the object has by
    // then. The call is skipped if the object has been destroyed.
    template <auto Method> TN_HIDDEN void after(detail::Time delay) const {
        const detail::NamedMethod<Method> method(nullptr);
        checked(tn_queue_after_method, handle(), delay.nanoseconds, &method.desc);
    }

    // Submits a task, and returns a Future of its result. The result must have a type that can be
    // passed between binaries.
    template <class F> TN_HIDDEN auto submit(F task) const;

    // Runs `code` on the queue, waits, and returns its result or rethrows its exception. Calling
    // this on a serial queue from one of that queue's own tasks ends the process.
    template <class F> TN_HIDDEN auto sync(F&& code) const {
        return detail::run_sync(handle(), 0, code);
    }

    // A barrier task waits for earlier tasks, runs alone, and delays later tasks. On a global queue
    // it runs as an ordinary task.
    template <class F> TN_HIDDEN void barrier_async(F task) const {
        detail::TaskOf<F>::submit(task, TN_TASK_BARRIER, nullptr, tn_queue_async, handle());
    }
    template <class F> TN_HIDDEN auto barrier_sync(F&& code) const {
        return detail::run_sync(handle(), TN_TASK_BARRIER, code);
    }

    // Calls code(index) for every index below `count`, in parallel if the queue allows, and waits.
    // If some calls throw, the others still run, and the first exception is rethrown unchanged.
    template <class F> TN_HIDDEN void apply(std::size_t count, F code) const {
        detail::BlockingCall<F, std::size_t>(code).pass_to(tn_queue_apply, handle(), count);
    }

    // Returns true if the calling code runs on this queue, or on a queue that targets it. Always
    // returns false for a global queue.
    bool is_current() const noexcept { return tn_queue_is_current(handle()); }
};

// The runtime's serial queue whose tasks run on whichever thread calls drain().
class MainQueue : public Queue {
public:
    using Queue::Queue;

    // Waits up to the timeout for work, and runs the pending work on this thread. Returns false if
    // there was no work. Throws if this thread or another is already draining the queue.
    bool drain(detail::Time timeout = std::chrono::seconds(0)) const {
        return detail::bool_from(tn_queue_drain, handle(), timeout.nanoseconds);
    }

    // Returns a file descriptor for another event loop to poll, which is readable while there is
    // work to drain. The queue owns the descriptor, so never close it.
    int descriptor() const {
        int number = -1;
        checked(tn_queue_descriptor, handle(), &number);
        return number;
    }
};

// A variable that has a separate T for each queue, as a thread_local has for each thread. Its
// address is the key, so it should outlive the queues that hold its values.
template <class T> class QueueLocal {
public:
    QueueLocal() = default;
    QueueLocal(const QueueLocal&) = delete;
    QueueLocal& operator=(const QueueLocal&) = delete;

    // Sets the value for `queue`. The value is destroyed when it is replaced or erased, or with the
    // queue. Throws for a global queue.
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

    // Returns the value for `queue` (by default the current queue), or else for the nearest of its
    // target queues, or else null. The value is not locked, and is valid until it is replaced or
    // erased.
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
