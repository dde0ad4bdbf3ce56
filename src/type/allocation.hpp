// Finding memory for an object and its state. A state lies in the object's own cell, directly after
// the header, if it fits there, and otherwise on the heap. Call all of these inside the gate.
#pragma once

#include <cstring>

#include "type/class.hpp"

namespace tenon::core {

// Returns an object with one reference and a zeroed state, which has not been constructed.
Object& allocate_object(Class& of);

// Does the same more quickly, for a class whose `simple.applies` is true.
TN_INLINE Object& allocate_simple_object(Class& of) {
    Object& object = of.take_header();
    char* const cell = static_cast<char*>(object.inline_state());
    const std::size_t size = of.simple.size;
    object.state = cell + of.simple.prefix;
    TENON_UNPOISON(cell, size);
    // For so few words, a call of memset would cost more than the stores. The fence keeps the
    // compiler from turning the loop into that call.
    for (std::size_t at = 0; at < size; at += 8) {
        std::memset(cell + at, 0, 8);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    return object;
}

// Returns zeroed memory for a state. It uses the object's cell only if the object's present state
// is not there, since a reload needs both states at once.
void* allocate_state(Object& object, const Storage& storage);

void free_state(Object& object, void* state, const Storage& storage) noexcept;

} // namespace tenon::core
