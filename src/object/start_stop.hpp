// Running objects' start and stop hooks. Call these functions inside the object's gate.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Records that the object's type has start or stop hooks, and that the object has not started. Call
// this before passing the object to the other functions in this header.
void expect_hooks(Object& object);

// Returns a number that is higher for an object that was created later. It may be zero for an
// object without hooks.
std::uint64_t creation_number(const Object& object) noexcept;

// Runs the object's stop hooks if the host has stopped it or a reload has paused it, and otherwise
// its start hooks. Does nothing if the object is in that state already.
void run_due_hooks(Object& object);

// Records whether the host wants the object to stay stopped, and then calls run_due_hooks().
void set_stopped_by_host(Object& object, bool is_stopped);
bool is_stopped_by_host(const Object& object) noexcept;

// Records that a reload wants the object to be stopped. The stop hooks do not run until
// run_due_hooks() is called.
void pause_object(const Object& object) noexcept;

// Returns true if the object has hooks, and a reload has stopped it or is starting or stopping it.
// Returns false on the thread that is running one of those hooks.
bool is_paused_for_others(const Object& object) noexcept;

// Returns true if a reload has paused the object, and no thread has begun to start it since.
bool awaits_resumption(const Object& object) noexcept;

// Says whether the object still counts as paused if a start hook fails in resume_object().
enum class IfStartFails : std::uint8_t { StayPaused, EndPause };
// Undoes pause_object(), and starts the object unless the host has stopped it. If another thread is
// in one of the object's hooks, first waits for that thread, and fails at the deadline.
void resume_object(Object& object, Clock::time_point deadline, IfStartFails otherwise);

// Runs the stop hooks of an object that is being destroyed.
void stop_for_good(const Entry& entry) noexcept;

// Returns how many of the object's levels have been started, and records that none is. The caller
// takes on the duty of stopping them, with stop_state().
std::size_t take_started_levels(const Object& object) noexcept;

// Runs the stop hooks of the first `started` levels of `state`, most derived first. Each level is
// the part that one type of the ancestry adds. Errors go to the error handler.
void stop_state(const Entry& entry, const Layout& layout, void* state,
                std::size_t started) noexcept;

} // namespace tenon::core
