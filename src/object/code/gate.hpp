// Passing gates, and closing them.
//
// A caller stores its frame and then loads `closed`; a closer stores `closed` and then loads every
// frame. With a barrier between each one's store and load, at least one sees the other: the caller
// turns back, or the closer waits for it.
#pragma once

#include <optional>
#include <vector>

#include "base/deadline.hpp"
#include "object/code/thread.hpp"

namespace tenon::core {

TN_SLOW tn_frame* push_frame_slow(const tn_gate* gate, tn_object* object);
TN_SLOW tn_frame* push_frame_regardless(const tn_gate* gate, tn_object* object) noexcept;

// `frame` is the thread's top, and below its limit.
TN_INLINE void push_frame_at(tn_frame* frame, const tn_gate* gate, tn_object* object) noexcept {
    frame->object = object;
    __atomic_store_n(&frame->gate, gate, __ATOMIC_RELEASE);
    __atomic_store_n(&tn_this_thread.top, frame + 1, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

// The first half of tn_enter. It does not touch the gate, and keeps it from being freed.
TN_INLINE tn_frame* push_frame(const tn_gate* gate, tn_object* object) {
    tn_frame* const frame = tn_this_thread.top;
    if (TN_UNLIKELY(!std::less()(frame, tn_this_thread.limit)))
        return push_frame_slow(gate, object);
    push_frame_at(frame, gate, object);
    return frame;
}

inline bool is_closed(const tn_gate& gate) noexcept {
    return TN_UNLIKELY(__atomic_load_n(&gate.closed, __ATOMIC_ACQUIRE) != 0);
}

// For a pushed frame whose gate was seen closed. True if the call may go on all the same; otherwise
// pops the frame and returns when the gate has reopened.
TN_SLOW bool pass_or_wait(tn_frame* frame) noexcept;

// Returns when the frame may go on.
TN_SLOW void wait_at_gate(tn_frame* frame) noexcept;

TN_INLINE tn_frame* enter(const tn_gate& gate, tn_object* object) {
    tn_frame* const frame = push_frame(&gate, object);
    if (is_closed(gate)) wait_at_gate(frame);
    return frame;
}

// For work that has nobody to refuse, on a thread that is attached. It may use the spare frames
// past the limit of calls; whatever it then calls is refused.
TN_INLINE tn_frame* enter_regardless(const tn_gate& gate, tn_object* object) noexcept {
    tn_frame* frame = tn_this_thread.top;
    if (TN_LIKELY(std::less()(frame, tn_this_thread.limit)))
        push_frame_at(frame, &gate, object);
    else
        frame = push_frame_regardless(&gate, object);
    if (is_closed(gate)) wait_at_gate(frame);
    return frame;
}

bool is_closing_thread() noexcept;

// Identifies the closing that this thread is in, if any, so that another can wait for its end.
std::optional<std::uint64_t> this_threads_closing() noexcept;
void wait_for_reopening(std::uint64_t openings) noexcept;

// While it lives, only this thread is inside the gates. One exists at a time in a process, so two
// reloads never hold back each other's callers.
class ClosedGates {
public:
    // A running call may be waiting for a thread that the gates hold back, so this closes them for
    // growing intervals and reopens them in between, until the calls drain or the deadline passes.
    // `pending` counts queued work that must finish too. Threads that drain queues are let in until
    // it has.
    ClosedGates(std::vector<tn_gate*> gates, const std::function<std::size_t()>& pending,
                Clock::time_point deadline, Clock::duration& pause);
    ClosedGates(const ClosedGates&) = delete;
    ClosedGates& operator=(const ClosedGates&) = delete;
    ~ClosedGates() { reopen(); }

private:
    void close(Clock::time_point deadline);
    static void shut_out_queues() noexcept;
    GateFilter filter() const noexcept;
    void reopen() noexcept;

    std::vector<tn_gate*> gates_;
    Clock::duration& pause_; // Grows by the time for which the gates are closed.
    Clock::time_point closed_at_;
};

} // namespace tenon::core
