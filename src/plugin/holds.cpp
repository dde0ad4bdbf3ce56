#include "plugin/holds.hpp"

#include <array>
#include <thread>

#include "gate/call_watch.hpp"

namespace tenon::core {
namespace {

// Indices into tn_hold::reserved. `Unit` has the amount that the hold added to Holds::word_, ORed
// with this_process() so that a forked child can recognise its parent's holds. `Start` has the time
// when the hold was taken, or zero if no reload was waiting then. `Taker` is the index in
// `hold_counts` of the thread that took the hold.
enum Reserved : std::uint8_t { Unit, Start, Taker };

constinit thread_local struct {
    std::size_t number; // It is zero until the thread first needs it.
    const Holds* gives_way_to;
    Clock::time_point gives_way_until;
} own_holds{};

// Counts each thread's holds. The counts are not thread-local, because another thread may release a
// hold. Two threads may share a count. A thread without a hold may then seem to have one, which
// only means that it is not made to pause for a waiting reload.
constinit std::array<std::atomic<std::uint32_t>, 509> hold_counts{};

std::size_t this_taker() noexcept {
    static constinit std::atomic<std::size_t> takers = 0;
    if (own_holds.number == 0) own_holds.number = ++takers;
    return own_holds.number % hold_counts.size();
}

} // namespace

bool Holds::has_this_thread_any() noexcept {
    return own_holds.number != 0 && hold_counts[this_taker()] > 0;
}

std::uint64_t Holds::this_process() noexcept {
    return std::uint64_t{forks::depth()} << 2 * count_bits & process_mask;
}

// Resets `word_` if it was written before this process was forked, because the threads that had
// holds or were reloading do not exist in the child. Returns the word's present value.
std::uint64_t Holds::forget_parents_holds() noexcept {
    std::uint64_t word = word_.load(std::memory_order_relaxed);
    if ((word & process_mask) == this_process()) return word;
    return word_.compare_exchange_strong(word, this_process()) ? this_process() : word;
}

bool Holds::is_reloading(std::uint64_t word, std::uint64_t flag) noexcept {
    return (word & flag) != 0 && (word & process_mask) == this_process();
}

bool Holds::is_giving_way() const noexcept {
    return own_holds.gives_way_to == this && !has_this_thread_any() &&
           is_reloading(word_, waiting) && !is_closing_thread() &&
           Clock::now() < own_holds.gives_way_until;
}

// Counts one more hold and fills in `hold`, whether or not a reload forbids new holds. Returns the
// value that `word_` had before.
std::uint64_t Holds::add(tn_hold& hold) noexcept {
    const std::uint64_t unit = forget_parents_holds() & second_count ? count_mask + 1 : 1;
    const std::uint64_t before = word_.fetch_add(unit);
    hold.reserved[Unit] = unit | this_process();
    hold.reserved[Start] =
        before & waiting ? static_cast<std::uint64_t>(Clock::now().time_since_epoch().count()) : 0;
    hold.reserved[Taker] = this_taker();
    ++hold_counts[hold.reserved[Taker]];
    return before;
}

void Holds::withdraw(const tn_hold& hold) noexcept {
    if ((hold.reserved[Unit] & process_mask) == this_process())
        word_.fetch_sub(hold.reserved[Unit] & ~process_mask);
    --hold_counts[hold.reserved[Taker]];
}

bool Holds::try_take(tn_hold& hold) noexcept {
    if (is_giving_way()) return false;
    if (!is_reloading(add(hold), closed) || is_closing_thread()) return true;
    withdraw(hold);
    return false;
}

// While a reload forbids new holds, the thread asks the reload's keeper whether it may pass, as it
// would at a closed gate, and sleeps if it may not. So a thread that the reload or one of its hooks
// is waiting for still gets its hold. A thread that already has a hold on the plugin sleeps only
// until the reload gives up its present attempt to close the gates.
void Holds::take(tn_hold& hold) {
    while (is_giving_way()) std::this_thread::sleep_for(slow_call / 8);
    for (Clock::time_point since = never; is_reloading(add(hold), closed);) {
        since = std::min(since, Clock::now());
        std::optional<Ticket> ticket;
        try {
            ticket = ask_to_pass({nullptr, Arrival::Kind::Call});
        } catch (...) {
            withdraw(hold);
            throw;
        }
        if (!ticket) return;
        withdraw(hold);
        sleep_at_gate(*ticket, since);
    }
}

void Holds::release(const tn_hold& hold) noexcept {
    if (is_reloading(word_, waiting)) {
        const Clock::time_point now = Clock::now();
        const Clock::time_point start{Clock::duration(hold.reserved[Start])};
        own_holds.gives_way_to = this;
        own_holds.gives_way_until =
            now + time_to_give_way(now - std::max(start, waiting_since_.load()), longest_obstacle_);
    }
    withdraw(hold);
}

void Holds::set_waiting(bool is_waiting) noexcept {
    if (!is_waiting) return void(word_ &= ~waiting);
    forget_parents_holds();
    waiting_since_ = switched_at_ = Clock::now();
    longest_obstacle_ = Clock::duration();
    word_ |= waiting;
}

void Holds::set_door(bool is_closed) noexcept {
    if (is_closed)
        word_ |= closed;
    else
        word_ &= ~closed;
}

std::size_t Holds::count() const noexcept { return count_in(word_); }

Clock::duration Holds::look() noexcept {
    const std::uint64_t word = word_;
    const Clock::time_point now = Clock::now();
    if ((word >> (word & second_count ? 0 : count_bits) & count_mask) == 0) {
        word_ ^= second_count;
        switched_at_ = now;
    }
    return now - switched_at_;
}

} // namespace tenon::core
