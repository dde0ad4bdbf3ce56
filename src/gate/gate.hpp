// Closing gates, and waiting at them. A gate is the flag that every call into a class's code reads.
// A reload closes it to keep callers out while it replaces that code.
//
// A caller stores its frame and then loads `closed`. The closing thread stores `closed` and then
// loads every thread's frames. Each has a barrier between its store and its load, so at least one
// sees the other: the caller asks whether it may pass, or the closing thread waits for it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/deadline.hpp"
#include "gate/thread.hpp"

namespace tenon::core {

inline bool is_closed(const tn_gate& gate) noexcept {
    return TN_UNLIKELY(__atomic_load_n(&gate.closed, __ATOMIC_ACQUIRE) != 0);
}

inline bool is_closing_thread() noexcept { return this_thread_closing != 0; }

// Guards which closing is in force, and the state of its Doorkeeper. Every gate's `closed` flag is
// also written under it.
extern TN_HIDDEN constinit Mutex closings_mutex;

// What a thread has come to a closed gate with.
struct Arrival {
    enum class Kind : std::uint8_t {
        Call,      // It can fail.
        CleanUp,   // It cannot fail, and is let in if the alternative is to hang.
        NewThread, // A hook has started the thread. Like cleaning up, that cannot fail.
        Event      // It is put off instead of waiting.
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

    // Runs on the thread that has arrived, which may be the closing thread.
    virtual Verdict judge(Arrival arrival) noexcept TENON_REQUIRES(closings_mutex) = 0;

    // Makes the frame's object ready for the call, which then passes. It runs under no lock.
    virtual void prepare(const tn_frame& frame) = 0;

    // Says why a call has been told to fail.
    virtual std::string explain_failure() const TENON_REQUIRES(closings_mutex) = 0;
};

// Tells a thread that has not been let in how long to sleep.
struct Ticket {
    std::uint64_t closing;
    std::uint64_t wakings;
    Doorkeeper::Verdict verdict;
};

// Returns nothing if the thread may go on. Otherwise it must pop its frame, call sleep_at_gate(),
// and ask again. Throws only for Arrival::Kind::Call.
std::optional<Ticket> ask_to_pass(Arrival arrival);

// `since` is when the thread first had to wait.
void sleep_at_gate(const Ticket& ticket, Clock::time_point since) noexcept;

// Waits like a call at the gates of the closing that has this number, if it is still in force.
void wait_for_closing(std::uint64_t closing, Arrival::Kind kind);

// Returns the number of the closing that is in force, or zero.
std::uint64_t closing_in_force() noexcept;

// How much a reload has disturbed other threads.
struct Disturbance {
    Clock::duration pause{};        // The total time for which gates were closed.
    Clock::duration longest_hold{}; // The longest that any one thread was held back.
};

// One closing. A process has only one at a time, so two reloads never hold back each other's
// callers.
class ClosedGates {
public:
    // Waits for any other closing to end, and fails at the deadline. It closes no gate yet.
    // `disturbance` is guarded by `closings_mutex`.
    ClosedGates(const std::vector<tn_gate*>& gates, std::shared_ptr<Doorkeeper> keeper,
                Clock::time_point deadline, Disturbance& disturbance);
    ClosedGates(const ClosedGates&) = delete;
    ClosedGates& operator=(const ClosedGates&) = delete;
    ~ClosedGates();

    // Afterwards each call is either visible in its thread's frames, or asks the Doorkeeper.
    void close() noexcept;

    // Makes the waiting threads that have this key ask again, or all of them if it is null.
    static void wake(const void* key) noexcept TENON_REQUIRES(closings_mutex);

private:
    const forks::Delay delay_;
    const std::vector<tn_gate*>& gates_;
    std::shared_ptr<Doorkeeper> keeper_;
    Disturbance& disturbance_;
    Clock::time_point began_;
};

} // namespace tenon::core
