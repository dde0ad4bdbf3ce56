// What the tests of dispatch need.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "support/types.hpp"

namespace test {

using namespace std::chrono_literals;

// Only a test that is failing waits this long.
inline constexpr auto patience = 30s;

// Carries events from any thread to the test, without Tenon's help.
template <class T> class Mailbox {
public:
    void post(T item) {
        const std::lock_guard lock(mutex_);
        items_.push_back(std::move(item));
        arrived_.notify_all();
    }

    T take() {
        std::unique_lock lock(mutex_);
        if (!arrived_.wait_for(lock, patience, [&] { return !items_.empty(); }))
            throw std::runtime_error("nothing arrived");
        T first = std::move(items_.front());
        items_.pop_front();
        return first;
    }

    std::vector<T> take(std::size_t count) {
        std::vector<T> taken;
        while (taken.size() < count) taken.push_back(take());
        return taken;
    }

    bool empty() {
        const std::lock_guard lock(mutex_);
        return items_.empty();
    }

private:
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<T> items_;
};

// A task that keeps its queue busy until it is told to end, or this goes.
class Obstacle {
public:
    explicit Obstacle(const tenon::Queue& queue);
    Obstacle(const Obstacle&) = delete;
    Obstacle& operator=(const Obstacle&) = delete;
    ~Obstacle() { remove(); }

    void remove() const { lifted_->post(true); }

private:
    std::shared_ptr<Mailbox<bool>> lifted_ = std::make_shared<Mailbox<bool>>();
};

// Any error that the test does not take from `errors` fails it.
class WithQueues : public testing::Test {
public:
    WithQueues();
    ~WithQueues() override;

    // Gives the pool and the manager time for whatever they would do wrongly.
    void let_time_pass(std::chrono::milliseconds time = 5ms) const;

    Mailbox<std::string> events;
    Mailbox<std::string> errors;
    tenon::Runtime runtime;
    tenon::Queue queue = runtime.queue("work");
};

} // namespace test
