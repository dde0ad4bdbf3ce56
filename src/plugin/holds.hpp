// Counts a plugin's holds (see tn_plugin_hold). A reload cannot replace the plugin's code while
// there are any. Trying to take a hold, and releasing one, are wait-free.
//
// A reload sets the flag `closed`, the "door", and then reads the count. A thread that wants a hold
// raises the count and reads that flag, in one atomic operation. So either the reload waits for the
// hold, or the thread sees the flag and lowers the count again.
#pragma once

#include <atomic>

#include <tenon/plugin.h>

#include "base/deadline.hpp"

namespace tenon::core {

class Holds {
public:
    // These two take a hold, and store in `hold.reserved` what release() needs. While a reload
    // forbids new holds or makes this thread pause, try_take() returns false and take() waits.
    bool try_take(tn_hold& hold) noexcept;
    void take(tn_hold& hold);
    void release(const tn_hold& hold) noexcept;

    // Returns true if the calling thread has a hold on any plugin.
    static bool has_this_thread_any() noexcept;

    // The remaining public functions are only for the thread that is reloading the plugin.

    // Records whether a reload is waiting for the holds to end. While one is, a thread that
    // releases a long hold must pause before it takes another, so that the reload gets its chance.
    void set_waiting(bool is_waiting) noexcept;
    // Forbids new holds, or allows them again.
    void set_door(bool is_closed) noexcept;

    std::size_t count() const noexcept;

    // Returns a lower bound for the age of the oldest hold, if there is a hold. It only notices
    // which holds have outlasted earlier calls of look(), so call it regularly while the reload
    // waits.
    Clock::duration look() noexcept;

    // Records the age of the oldest call or hold that the reload is waiting for. A thread whose own
    // hold was much shorter than that need not pause before it takes another.
    void set_longest_obstacle(Clock::duration age) noexcept { longest_obstacle_ = age; }

private:
    // These constants give the layout of `word_`. It has two counts of holds, and new holds go to
    // the count that the bit `second_count` selects. look() flips that bit whenever the other count
    // is zero, so the holds in the unselected count are older than the last flip. The bits of
    // `process_mask` hold the low bits of forks::depth(), so that a forked child can tell that the
    // word is its parent's.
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
