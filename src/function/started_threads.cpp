#include "function/started_threads.hpp"

#include <thread>
#include <utility>

#include "base/platform/heap.hpp"
#include "base/platform/thread_support.hpp"
#include "function/home.hpp"

namespace tenon::core {
namespace {

// Returns the first words of the heap block that `address` points to, or nothing. std::make_shared
// puts 16 bytes of its own before the object. The block's last word may lie beyond what was asked
// of malloc, and be stale, so it counts only if `is_argument` says that it may be the last capture.
StartedThreads::Pointers first_words_of(std::uintptr_t address, bool is_argument) {
    constexpr std::size_t most_bytes = 256;
    if (!may_be_pointer(address) || address != start_of_block(address)) return {};
    for (const std::uintptr_t block : {address, address - 16})
        if (const std::size_t size = size_of_block(block))
            return words_in(address,
                            block + std::min(is_argument ? size : size - sizeof block, most_bytes));
    return {};
}

} // namespace

SharedPtr<StartedThreads> StartedThreads::of_running_code() noexcept {
    Object* const object = running_home().object;
    if (!object) return SharedPtr(of_this_thread_);
    SharedPtr<StartedThreads> found;
    if (object->phase != Object::Phase::Dead)
        guard(nullptr, [&] {
            found = SharedPtr(&attachment<StartedThreads>(*object));
            found->object_ = object;
        });
    return found;
}

// Registering a thread_local's destructor takes the dynamic linker's lock. The thread's creator may
// hold that lock in a static initialiser, and be waiting for the thread.
void StartedThreads::adopt_this_thread() noexcept {
    guard(nullptr, [&] {
        static const ThreadExitHook exit_hook(
            [](void*) { std::exchange(of_this_thread_, nullptr)->release(); });
        exit_hook.arm(this);
        retain();
        of_this_thread_ = this;
    });
}

// A std::thread's argument is a block that holds its function's captures. Under std::async, that
// block points to another block with the captures. A Ref's pointer to the object is not followed,
// since calls through it reach the present state.
StartedThreads::Pointers StartedThreads::pointers_through(const void* argument) const noexcept {
    constexpr int most_levels = 2;
    const auto object = reinterpret_cast<std::uintptr_t>(object_.load());
    Pointers found;
    guard(nullptr, [&] {
        found.push_back(reinterpret_cast<std::uintptr_t>(argument));
        std::size_t next = 0;
        for (int level = 0; level < most_levels; ++level)
            for (const std::size_t end = found.size(); next < end; ++next) {
                if (found[next] != object)
                    std::ranges::copy(first_words_of(found[next], level == 0),
                                      std::back_inserter(found));
            }
    });
    return found;
}

void StartedThreads::note_detached(pthread_t handle) noexcept {
    if (!running_home().object) return;
    if (const SharedPtr<StartedThreads> threads = of_running_code()) threads->add(handle, true, {});
}

void StartedThreads::add(pthread_t handle, bool is_detached, Pointers given) noexcept {
    Thread thread{.is_detached = is_detached, .given = std::move(given)};
    if (pthread_getcpuclockid(handle, &thread.clock) != 0) return;
    guard(nullptr, [&] {
        const Lock lock(mutex_);
        if (threads_.size() >= 2 * running_before_) forget_ended();
        threads_.push_back(std::move(thread));
    });
}

template <class Counts>
bool StartedThreads::wait_for_all(Counts counts, Clock::time_point deadline) noexcept {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        const Lock lock(mutex_);
        forget_ended();
        const bool have_ended = std::ranges::none_of(threads_, counts);
        if (have_ended || Clock::now() > deadline) return have_ended;
    }
}

bool StartedThreads::wait_for_detached(Clock::time_point deadline) noexcept {
    return wait_for_all(&Thread::is_detached, deadline);
}

bool StartedThreads::wait_for_users_of(const Test& is_wanted, Clock::time_point deadline) noexcept {
    return wait_for_all(
        [&](const Thread& each) { return std::ranges::any_of(each.given, std::cref(is_wanted)); },
        deadline);
}

void StartedThreads::forget_ended() noexcept {
    std::erase_if(threads_, [](const Thread& each) {
        timespec time{};
        return clock_gettime(each.clock, &time) != 0;
    });
    running_before_ = threads_.size();
}

} // namespace tenon::core
