// Tells the suspensions that a reload's hooks have made from those that were there before.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace tenon::core {

// Records the queues and sources that the calling thread suspends, for the length of a scope.
class SuspensionLog {
public:
    SuspensionLog() noexcept { running_ = this; }
    SuspensionLog(const SuspensionLog&) = delete;
    SuspensionLog& operator=(const SuspensionLog&) = delete;
    ~SuspensionLog() { running_ = nullptr; }

    // Call this before suspending `object`, which has `count` suspensions so far.
    static void note(const void* object, std::uint32_t count) {
        if (running_) running_->first_counts_.try_emplace(object, count);
    }

    // Returns how many of the `count` suspensions that `object` has now are older than the scope.
    std::uint32_t older(const void* object, std::uint32_t count) const noexcept {
        const auto found = first_counts_.find(object);
        return found != first_counts_.end() ? std::min(found->second, count) : count;
    }

private:
    static inline constinit thread_local SuspensionLog* running_ = nullptr;

    std::map<const void*, std::uint32_t> first_counts_;
};

} // namespace tenon::core
