#include "function/detached_threads.hpp"

#include <thread>

#include "function/home.hpp"

namespace tenon::core {

void DetachedThreads::note(pthread_t thread) noexcept {
    Object* const object = running_home().object;
    clockid_t clock{};
    if (!object || object->phase == Object::Phase::Dead ||
        pthread_getcpuclockid(thread, &clock) != 0)
        return;
    guard(nullptr, [&] {
        DetachedThreads& threads = attachment<DetachedThreads>(*object);
        const Lock lock(threads.mutex_);
        threads.forget_ended();
        threads.clocks_.push_back(clock);
    });
}

bool DetachedThreads::wait(Clock::time_point deadline) noexcept {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        const Lock lock(mutex_);
        forget_ended();
        if (clocks_.empty() || Clock::now() > deadline) return clocks_.empty();
    }
}

void DetachedThreads::forget_ended() noexcept {
    std::erase_if(clocks_, [](clockid_t each) {
        timespec time{};
        return clock_gettime(each, &time) != 0;
    });
}

} // namespace tenon::core
