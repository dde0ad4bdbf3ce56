// Running objects' start and stop hooks.
//
// A reload stops objects while their gate is still open, and so cannot look for them in their
// class's slabs. Objects that have these hooks are therefore also kept in a list for each class.
#pragma once

#include "type/class.hpp"

namespace tenon::core {

// Lists an object whose type has start or stop hooks, unless it is listed. Call this and the next
// two inside the object's gate.
void list_for_hooks(Object& object);

// Runs whichever hooks a listed object is due. It is due to be started, unless the host has stopped
// it or its class is paused, in which case it is due to be stopped.
void run_due_hooks(Object& object);

// Says whether the host wants the object to stay stopped, and runs the hooks that are then due.
void set_stopped_by_host(Object& object, bool is_stopped);

// Takes an object that is being destroyed off its list, and runs its stop hooks.
void stop_for_good(const Entry& entry) noexcept;

// Returns how many of the object's levels have been started, and records that none is. The caller
// takes on the duty of stopping them, with stop_state().
std::size_t take_started_levels(const Object& object) noexcept;

// Runs the stop hooks of the first `started` levels, last first. Errors go to the error handler.
void stop_state(const Entry& entry, const Layout& layout, void* state,
                std::size_t started) noexcept;

// Stops the class's objects, newest first, and keeps any that are created from starting. One of the
// next two functions must follow, even if this fails.
void pause_class(const Class& of);

// Ends the pause and starts the class's objects, oldest first. Fails at the first error.
void resume_class(const Class& of);

// Does the same, but gives errors to the error handler and goes on.
void resume_class_regardless(const Class& of) noexcept;

} // namespace tenon::core
