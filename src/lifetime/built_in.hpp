// Functions, boxes and tasks have the same header as instances of users' types, so they keep their
// plugin mapped in the same cheap way. They have no tn_type. Their state is one of libtenon's own
// C++ classes, and lies directly after the header.
#pragma once

#include "lifetime/arena.hpp"
#include "lifetime/entry.hpp"

namespace tenon::core {

// The number of bytes that a function, a box or a task has for its state, after its header.
inline constexpr std::size_t built_in_state_bytes = 96;

// The base class of the states of functions and boxes. Tasks do not use it, because a task is not
// reference-counted and frees itself.
class BuiltInState {
public:
    // Runs the user's clean-up code and then the state's own destructor. `entry` is the call on the
    // object within which this runs.
    virtual void destroy(const Entry& entry) noexcept = 0;

    // Returns what stands for the object in a value's text, such as "fn void()" or "box demo.Mesh".
    virtual std::string describe() const = 0;

protected:
    ~BuiltInState() = default;
};

// Allocates a function, a box or a task, with one reference. The caller must construct its state,
// and then either set its phase to Live or pass it to free_built_in(). Both functions must be
// called inside the arena's gate, that is, during a call that has entered `arena`.
TN_INLINE Object& allocate_built_in(Arena& arena) {
    Object& object = arena.take_header();
    TENON_UNPOISON(object.state, built_in_state_bytes);
    return object;
}

TN_INLINE void free_built_in(Arena& arena, Object& object) noexcept {
    object.set_phase(Object::Phase::Dead);
    TENON_POISON(object.inline_state(), built_in_state_bytes);
    arena.free_header(object);
}

// Destroys and frees a function or a box when its last reference is released. It is the `deleter`
// of their arenas.
void delete_built_in(Object& object) noexcept;

} // namespace tenon::core
