// Counts a plugin's holds, which keep a reload from landing. Taking and releasing a hold is
// wait-free.
//
// A reload closes a door and then reads the count. A thread raises the count and then looks at the
// door, in the same atomic operation. So either the reload waits for the hold, or the thread
// withdraws it.
#pragma once

#include <atomic>

#include <tenon/plugin.h>

#include "base/deadline.hpp"

namespace tenon::core {

class Holds {
public:
    // These two fill in the hold's reserved words. take() waits where try_take() returns false.
    bool try_take(tn_hold& hold) noexcept;
    void take(tn_hold& hold);
    void release(const tn_hold& hold) noexcept;

    // Returns true if the calling thread has a hold on any plugin.
    static bool has_this_thread_any() noexcept;

    // The rest is for the reload that has the turn at changing the plugin.

    // While a reload is waiting, a thread whose hold has lasted long gives way before its next.
    void set_waiting(bool is_waiting) noexcept;
    void set_door(bool is_closed) noexcept;

    std::size_t count() const noexcept;

    // Returns a time for which the oldest hold has lasted at least. Call it regularly.
    Clock::duration look() noexcept;

    // Tells the age of the oldest thing of any kind that the reload is waiting for.
    void set_longest_obstacle(Clock::duration age) noexcept { longest_obstacle_ = age; }

private:
    // The word has two counts, and new holds go to the one that `second_count` selects. The reload
    // switches when the other count is zero, and so knows how old the other count's holds are. It
    // also has the low bits of forks::depth(), since the rest counts only in the process that wrote
    // it.
    static constexpr int count_bits = 26;
    static constexpr std::uint64_t count_mask = (std::uint64_t{1} << count_bits) - 1;
    static constexpr std::uint64_t process_mask = std::uint64_t{0xff} << 2 * count_bits;
    static constexpr std::uint64_t second_count = std::uint64_t{1} << 60;
    static constexpr std::uint64_t waiting = std::uint64_t{1} << 61;
    static constexpr std::uint64_t closed = std::uint64_t{1} << 62;

    static std::uint64_t count_in(std::uint64_t word) noexcept {
        return (word & count_mask) + (word >> count_bits & count_mask);
    }

    std::uint64_t add(tn_hold& hold) noexcept;
    void withdraw(const tn_hold& hold) noexcept;
    static std::uint64_t this_process() noexcept;
    std::uint64_t forget_parents_holds() noexcept;
    static bool is_reloading(std::uint64_t word, std::uint64_t flag) noexcept;
    bool is_giving_way() const noexcept;

    std::atomic<std::uint64_t> word_ = 0;
    std::atomic<Clock::time_point> waiting_since_{};
    std::atomic<Clock::duration> longest_obstacle_{};
    Clock::time_point switched_at_;
};

} // namespace tenon::core
