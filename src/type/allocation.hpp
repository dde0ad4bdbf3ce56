// Allocates memory for an object and its state. Each object has a fixed-size cell in its class's
// pool. The state lies in that cell's room if it fits, and otherwise on the heap. Call these
// functions only within a call that has entered the class's gate.
#pragma once

#include <cstring>

#include "base/platform/linker.hpp"
#include "type/class.hpp"

namespace tenon::core {

// Returns an object with one reference and a zeroed state, which has not been constructed.
Object& allocate_object(Class& of);

// A faster allocate_object(), for a class whose `simple.applies` is true.
TN_INLINE Object& allocate_simple_object(Class& of) {
    Object& object = of.take_header();
    char* const cell = static_cast<char*>(object.state);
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

// Returns zeroed memory for a state of `object`. It uses the object's room if the
// state fits and the object's present state is not already there, since a reload needs both states
// at once. Otherwise it uses the heap.
void* allocate_state(Object& object, const Storage& storage);

void free_state(Object& object, void* state, const Storage& storage) noexcept;

// Returns the addresses of a state and of its private data.
inline linker::Extent extent_of(const void* state, const Storage& storage) noexcept {
    const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(state) - storage.prefix;
    return {start, start + storage.size};
}

} // namespace tenon::core
