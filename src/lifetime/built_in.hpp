// Functions, boxes and tasks are objects too, so that they pin the code that made them as cheaply
// as an instance does. They have no type. Their state is one of the library's own classes, and lies
// directly after the header.
#pragma once

#include "lifetime/arena.hpp"
#include "lifetime/entry.hpp"

namespace tenon::core {

// The room that each of those objects has for its state.
inline constexpr std::size_t built_in_state_bytes = 96;

// The base of the states of functions and boxes. A task has no references, and frees itself.
class BuiltInState {
public:
    // Runs the user's clean-up code and then the state's own destructor, inside the object's gate.
    virtual void destroy(const Entry& entry) noexcept = 0;

protected:
    ~BuiltInState() = default;
};

// Returns an object with one reference. The caller must construct its state, and make it live or
// give it to free_built_in(). Call both inside the arena's gate.
TN_INLINE Object& allocate_built_in(Arena& arena) {
    Object& object = arena.take_header();
    object.state = object.inline_state();
    TENON_UNPOISON(object.state, built_in_state_bytes);
    return object;
}

TN_INLINE void free_built_in(Arena& arena, Object& object) noexcept {
    object.set_phase(Object::Phase::Dead);
    TENON_POISON(object.inline_state(), built_in_state_bytes);
    arena.free_header(object);
}

// This is the deleter of the arenas of functions and boxes.
void delete_built_in(Object& object) noexcept;

} // namespace tenon::core
