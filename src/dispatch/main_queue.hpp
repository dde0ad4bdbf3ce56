// The main queue, whose tasks run on whichever thread of the program calls drain().
#pragma once

#include "base/deadline.hpp"
#include "dispatch/queue.hpp"

namespace tenon::core {

class MainQueue final : public Queue {
public:
    MainQueue() noexcept : Queue(Role::Main, Label("main")) {}

    // A type code does not tell the main queue from other queues, so use of() instead of from<>().
    static bool accepts(std::uint32_t code) = delete;

    // Fails unless `handle` is a main queue.
    static MainQueue& of(const tn_object* handle);

    // Waits until the queue has items, and runs the items that it holds at that moment. Returns
    // false if the queue is still empty at the deadline.
    bool drain(Clock::time_point deadline);

    // Returns a descriptor that is readable while the queue has work.
    int descriptor();

private:
    void on_released() noexcept override;
};

// The built-in queue type allocates the same amount of state for every queue.
static_assert(sizeof(MainQueue) == sizeof(Queue));

} // namespace tenon::core
