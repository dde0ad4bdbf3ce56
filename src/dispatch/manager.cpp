#include "dispatch/manager.hpp"

#include <unordered_map>

#include "dispatch/pool/thread_pool.hpp"
#include "lifetime/references.hpp"

namespace tenon::core {
namespace {

struct Manager {
    Manager() {
        make_immortal(header);
        scheduler::start_thread("tenon manager", [this] { serve(); });
    }

    [[noreturn]] void serve() {
        thread_pool::is_event_thread = true;
        for (std::array<std::uint64_t, 64> keys{};;) {
            const std::span<const std::uint64_t> ready = poller.wait(keys);
            const ManagerLock manager_lock;
            // Keys are never reused, so an event for a destroyed listener finds no entry.
            for (const std::uint64_t key : ready)
                if (const auto found = listeners.find(key); found != listeners.end())
                    found->second->ready();
        }
    }

    Object header{}; // The object header of `queue`. It has no class, as users get no handle to it.
    Queue queue{Queue::Role::Manager};
    Poller poller;
    std::unordered_map<std::uint64_t, Listener*> listeners TENON_GUARDED_BY(manager_access);
    std::uint64_t last_key TENON_GUARDED_BY(manager_access) = 0;
};

} // namespace

Queue& manager_queue() { return immortal<Manager>().queue; }

ManagerLock::ManagerLock() : queue_(manager_queue()), is_borrowed_(queue_.try_borrow()) {
    if (is_borrowed_) return;
    // Wait for exclusive use of the manager queue. Unlike a caller of sync(), this waiter brings no
    // code for another thread to run: the queue has no target, so a waiter always gets its turn on
    // its own thread.
    Waiter waiter(true);
    queue_.wait_for_turn(waiter);
}

ManagerLock::~ManagerLock() {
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
