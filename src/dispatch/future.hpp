// A future holds the result of work on a queue. It is a group that counts only that work, and
// stores the value or the error.
#pragma once

#include "dispatch/group.hpp"

namespace tenon::core {

class Future final : public Group {
public:
    static constexpr BuiltIn built_in = BuiltIn::Future;
    static constexpr const char* noun = "future";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_FUTURE; }

    Future() noexcept { enter(); }
    ~Future() override;

    tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_FUTURE; }
    const char* kind_name() const noexcept override { return noun; }

    // Stores the outcome and wakes the waiters. Takes ownership of `error`, which may be null. Call
    // this only once.
    void complete(OwnedValue result, tn_error* error) noexcept;

    // Records which queues the work needs: `queue`, and those that `earlier` needs, if it is not
    // null.
    void expect(Queue& queue, const Future* earlier) noexcept;

    // Call this when the work has returned, though the future may still wait for another.
    void note_return() noexcept { serial_queue_ = nullptr; }

    // Waits for the work. The thread that drains the main queue runs that queue's tasks meanwhile,
    // if the work needs that queue. This fails if the work is behind the calling task in a serial
    // queue.
    void wait_without_deadlock();

    // Waits in that way, and returns the work's result or throws its error.
    OwnedValue get();

    // Keeps the destructor from reporting the error to the runtime's error handler.
    void disregard() noexcept { is_observed_ = true; }

private:
    void run_main_queue();

    // This is the work's queue, if that is serial. Only its address is used.
    std::atomic<const Queue*> serial_queue_ = nullptr;
    bool needs_main_queue_ = false;

    // These two need no lock: complete() writes them before any wait() can return.
    OwnedValue result_;
    SharedPtr<tn_error> error_;
    std::atomic<bool> is_observed_ = false;
};

} // namespace tenon::core
