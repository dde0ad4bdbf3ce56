// The main queue, whose tasks run on whichever thread of the program calls drain().
#pragma once

#include <thread>

#include "base/deadline.hpp"
#include "dispatch/group.hpp"

namespace tenon::core {

// Records the main queue's thread. That is the thread that drained the queue last, or else the
// thread that created the runtime.
class MainThread final : public Service {
public:
    static constexpr ServiceKey key = ServiceKey::MainThread;
    using Service::Service;

    bool is_this_thread() const noexcept { return id == std::this_thread::get_id(); }

    // The runtime's creator may be about to leave the queue to another thread, so only a thread
    // that has drained the queue is certain to be the one that the queue's work waits for.
    bool has_this_thread_drained() const noexcept { return has_drained && is_this_thread(); }

    // Call this before waiting for work of the main queue. If the calling thread is the main
    // queue's and has never drained it, this gives another thread a few seconds to take the queue
    // over, and fails if none does.
    void require_drainer() const;

    std::atomic<std::thread::id> id = std::this_thread::get_id();
    std::atomic<bool> has_drained = false; // It is written after `id`.
    std::atomic<bool> is_promised = false; // Another thread has asked for the descriptor.
};

class MainQueue final : public Queue {
public:
    MainQueue() noexcept : Queue(Role::Main, Label("main")) {}

    // Deleted so that from<MainQueue>() does not compile: it checks only the tn_dispatch_type,
    // which cannot tell the main queue from other queues. Use of() instead.
    static bool accepts(std::uint32_t code) = delete;

    // Fails unless `handle` is a main queue.
    static MainQueue& of(const tn_object* handle);

    // Waits until the queue has items, and runs the items that it holds at that moment. Returns
    // false if the queue is still empty at the deadline.
    bool drain(Clock::time_point deadline);

    // Returns a descriptor that is readable while the queue has work.
    int descriptor();

    // Returns true if a thread has drained the queue, or has asked for its descriptor.
    bool has_been_served() const noexcept;

    // If the calling thread is draining the queue, returns the items that it has taken but not yet
    // run. Otherwise returns null.
    WorkList* rest_of_batch() const noexcept;

    // Runs the next item, even if the calling thread is in a task of the queue. Returns false if
    // there is none, or if another thread is draining the queue.
    bool run_next() noexcept;

    // If the calling thread is the one that drains the queue, this runs the queue's items until the
    // group has finished.
    void run_until_finished(Group& group);

    // Keeps any thread from draining the queue until leave(). Returns false, and does nothing, if a
    // thread is draining the queue now.
    bool try_occupy() noexcept;

private:
    void on_released() noexcept override;
};

// The built-in queue type allocates the same amount of state for every queue.
static_assert(sizeof(MainQueue) == sizeof(Queue));

} // namespace tenon::core
