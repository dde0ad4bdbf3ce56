// The runtime's own calls into a plugin, and the work that waits for a call to end.
#pragma once

#include "base/failure.hpp"
#include "object/code/gate.hpp"

namespace tenon::core {

// A frame, for the length of a scope.
class Entry {
public:
    explicit Entry(tn_frame* entered) noexcept : frame_(entered) {}
    explicit Entry(tn_object& object) : Entry(enter(*object.gate, &object)) {}
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    TN_INLINE ~Entry() {
        if (tn_error* unchecked = tn_leave(frame_)) tn_error_release(unchecked);
    }

    tn_frame& frame() const noexcept { return *frame_; }

    // Throws the error that the code run so far has raised, if any.
    void check() const {
        if (TN_UNLIKELY(attention_bits() & attention::notes)) throw_raised(frame_);
    }
    TN_SLOW static void throw_raised(const tn_frame* frame);

    // The same for code whose errors have no caller: they go to the runtime's error handler.
    void report() const noexcept {
        if (TN_UNLIKELY(attention_bits() & attention::notes)) report_raised(frame_);
    }

private:
    TN_SLOW static void report_raised(const tn_frame* frame) noexcept;

    tn_frame* frame_;
};

// If this thread is in a call on `object`, lets that call keep the caller's reference.
bool hand_to_running_call(const tn_object* object) noexcept;

// Lets the call of a function keep the caller's reference to that function's home.
void hand_home_to(const tn_frame& frame, tn_object& home) noexcept;

// Gives up a reference when the running call ends, or the outermost destructor. False if there is
// no memory to remember it.
bool postpone_release(tn_object* object) noexcept;

} // namespace tenon::core
