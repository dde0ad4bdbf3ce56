#include "dispatch/sources/manager.hpp"

#include <unordered_map>

namespace tenon::core {
namespace {

struct Manager {
    Manager() {
        header.make_immortal();
        scheduler::start_thread("tenon manager", [this] { serve(); });
    }

    [[noreturn]] void serve() {
        for (std::array<std::uint64_t, 64> keys{};;) {
            const std::span<const std::uint64_t> ready = poller.wait(keys);
            const ManagerTurn turn;
            // A key is never used again, so one whose listener has gone finds nothing.
            for (const std::uint64_t key : ready)
                if (const auto found = listeners.find(key); found != listeners.end())
                    found->second->ready();
        }
    }

    Object header{}; // No handle to it exists, so it needs no class.
    Queue queue{Queue::Role::Manager};
    Poller poller;
    std::unordered_map<std::uint64_t, Listener*> listeners;
    std::uint64_t last_key = 0;
};

} // namespace

Queue& manager_queue() { return immortal<Manager>().queue; }

ManagerTurn::ManagerTurn() : queue_(manager_queue()), is_borrowed_(queue_.try_borrow()) {
    if (is_borrowed_) return;
    Waiter waiter(true, nullptr, nullptr);
    queue_.wait_for_turn(waiter);
}

ManagerTurn::~ManagerTurn() {
    if (is_borrowed_)
        queue_.give_back();
    else
        queue_.leave();
}

Listener::Listener(int descriptor, Direction direction)
    : descriptor_(descriptor), direction_(direction), key_(++immortal<Manager>().last_key) {
    Manager& manager = immortal<Manager>();
    manager.listeners.emplace(key_, this);
    try {
        is_polled_ = manager.poller.add(descriptor, direction, key_);
    } catch (...) {
        manager.listeners.erase(key_);
        throw;
    }
}

Listener::~Listener() { // NOLINT(*-exception-escape): the manager exists by now.
    Manager& manager = immortal<Manager>();
    if (is_polled_) manager.poller.remove(descriptor_);
    manager.listeners.erase(key_);
}

void Listener::rearm() noexcept {
    if (is_polled_)
        immortal<Manager>().poller.arm(descriptor_, direction_, key_);
    else
        ready();
}

} // namespace tenon::core
