// Closing gates, and waiting at them. A gate is the flag that every call into a class's code reads.
// A reload closes it to keep callers out while it replaces that code.
//
// A caller stores its frame and then loads `closed`. The closing thread stores `closed` and then
// loads every thread's frames. Each has a barrier between its store and its load, so at least one
// sees the other: the caller asks whether it may pass, or the closing thread waits for it.
//
// Two pairs order the data. A call ends with a release store of `top`, which find_frame() acquires,
// so a reload sees all that the ended calls did. A gate reopens with a release of `closed`, which
// every caller acquires before it reads a state, a slot or a shortcut. A thread that passes a
// closed gate is ordered by `closings_mutex` instead.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/deadline.hpp"
#include "gate/thread.hpp"

namespace tenon::core {

// A gate is abandoned once its objects have moved to another process. It then stays closed.
inline constexpr std::uint32_t closed_bit = 1;
inline constexpr std::uint32_t abandoned_bit = 2;
inline void abandon_gate(tn_gate& gate) noexcept {
    __atomic_fetch_or(&gate.closed, abandoned_bit, __ATOMIC_RELAXED);
}
inline bool is_abandoned(const tn_gate& gate) noexcept {
    return (__atomic_load_n(&gate.closed, __ATOMIC_ACQUIRE) & abandoned_bit) != 0;
}

inline bool is_closed(const tn_gate& gate) noexcept {
    return TN_UNLIKELY(__atomic_load_n(&gate.closed, __ATOMIC_ACQUIRE) != 0);
}

inline bool is_closing_thread() noexcept { return this_thread_closing != 0; }

// Guards the record of which reload has its gates closed, and the state of that reload's
// Doorkeeper. Every gate's `closed` flag is also written under this mutex.
extern TN_HIDDEN constinit Mutex closings_mutex;

// Describes why a thread wants to pass a closed gate.
struct Arrival {
    enum class Kind : std::uint8_t {
        Call,      // An ordinary call, which may be made to wait or to fail.
        CleanUp,   // Clean-up, such as a release. It cannot fail, so it passes if a hook is stuck.
        NewThread, // A thread that a hook has started is about to run. It cannot fail.
        Event      // A source's event, which is delivered later instead of waiting.
    };

    // The thread's innermost frame, whose gate is closed. It is null for a thread that waits for
    // the reload without entering a gate.
    const tn_frame* frame;
    Kind kind;
};

// Decides who may pass the closed gates. The reload that closes them implements this.
class Doorkeeper {
public:
    struct Verdict {
        enum class Action : std::uint8_t { Pass, Prepare, Wait, Fail };

        Action action;

        // A thread that waits asks again at this time, or when ClosedGates::wake() gets this key.
        Clock::time_point until = never;
        const void* key = nullptr;
    };

    virtual ~Doorkeeper() = default;

    // Decides what a thread at a closed gate must do. It runs on that thread, which may be the
    // thread that closed the gates.
    virtual Verdict judge(Arrival arrival) noexcept TENON_REQUIRES(closings_mutex) = 0;

    // Called, under no lock, after judge() returns Prepare. It does what must precede the call in
    // `frame`, such as restarting an object that the reload has stopped. The call then passes.
    virtual void prepare(const tn_frame& frame) = 0;

    // Returns the error message for a call that judge() has given the verdict Fail.
    virtual std::string explain_failure() const TENON_REQUIRES(closings_mutex) = 0;
};

// Tells a thread that has not been let in how long to sleep.
struct Ticket {
    std::uint64_t closing;
    std::uint64_t wakings;
    Doorkeeper::Verdict verdict;
};

// Asks the Doorkeeper whether the calling thread may pass a closed gate, and returns nothing if it
// may. Otherwise the thread must pop its frame, call sleep_at_gate() with the ticket, and ask
// again. Throws only for Arrival::Kind::Call.
std::optional<Ticket> ask_to_pass(Arrival arrival);

// Sleeps until the reload wakes the thread or the ticket's time is up. `since` is when the thread
// first had to wait, and serves to measure Disturbance::longest_pause.
void sleep_at_gate(const Ticket& ticket, Clock::time_point since) noexcept;

// Waits until the reload that made closing number `closing` reopens its gates, or lets this thread
// pass. Returns at once if that closing has ended.
void wait_for_closing(std::uint64_t closing, Arrival::Kind kind);

// Each time that a reload closes its gates is a numbered "closing". Returns the number of the
// closing that is in force, or zero if none is.
std::uint64_t closing_in_force() noexcept;

// How much a reload has disturbed other threads.
struct Disturbance {
    Clock::duration pause{};         // The total time for which gates were closed.
    Clock::duration longest_pause{}; // The longest that any one thread was held back.
};

// One "closing": keeps a reload's gates closed from close() until this object is destroyed. A
// process has only one closing at a time, so two reloads never hold back each other's callers.
class ClosedGates {
public:
    // Waits for any other closing to end, and fails at the deadline. It closes no gate yet.
    // `disturbance` is guarded by `closings_mutex`.
    ClosedGates(const std::vector<tn_gate*>& gates, std::shared_ptr<Doorkeeper> keeper,
                Clock::time_point deadline, Disturbance& disturbance);
    ClosedGates(const ClosedGates&) = delete;
    ClosedGates& operator=(const ClosedGates&) = delete;
    ~ClosedGates();

    // Closes the gates. Afterwards each call through them is either visible in its thread's frames,
    // or asks the Doorkeeper whether it may pass.
    void close() noexcept;

    // Wakes the threads that sleep at a gate with this Verdict::key, so that they ask to pass
    // again. A null key wakes all the sleeping threads.
    static void wake(const void* key) noexcept TENON_REQUIRES(closings_mutex);

private:
    const forks::Delay delay_;
    const std::vector<tn_gate*>& gates_;
    std::shared_ptr<Doorkeeper> keeper_;
    Disturbance& disturbance_;
    Clock::time_point began_;
};

} // namespace tenon::core
