// Adding children, links and properties to an object, and taking them away.
#pragma once

#include <string>

#include "lifetime/header.hpp"

namespace tenon::core {

// Unparents the object's children, the last added first, and then drops its links and its own
// properties.
void remove_all_members(Object& object) noexcept;

// Unparents the object if this process keeps the edge to its parent. Returns false if it does not.
bool unparent_here(Object& child) noexcept;

// These two move an edge from one node to another, so they ask no other process and run no hooks.
void attach_child(Object& parent, const std::string& name, Object& child);
void detach_child(Object& child) noexcept;

// Runs the object's unparent hooks, and passes their errors to the error handler.
void run_unparent_hooks(Object& child);

} // namespace tenon::core
