// Where each level of a type keeps its data in an object.
//
//     [ leaf's private data | ... | root's private data ][ state, root's fields first ]
//                                                         ^ tn_object::state
//
// Private data grows downwards and the state upwards, so a derived type changes no offset.
#pragma once

#include <vector>

#include "type/definition.hpp"

namespace tenon::core {

// An object has one level for its own type, and one for each ancestor.
struct Level {
    void* data(void* state) const noexcept { return static_cast<char*>(state) + offset; }

    const Definition* definition;

    // These lead from the object's state to the pointer that the level's functions are given, and
    // to the level's private data.
    std::ptrdiff_t offset = 0;
    std::ptrdiff_t private_offset = 0;

    // This is the index of the level whose constructor builds this level's data. That is a derived
    // level if this level is its C++ base class, and otherwise this level itself.
    std::size_t built_by = 0;
};

struct Storage {
    // Adds a level. Fails if its sizes do not fit its parent's.
    void extend(const Definition& definition);

    std::vector<Level> levels; // The root comes first.
    std::size_t size = 0;      // The bytes of all the private data and the state.
    std::size_t prefix = 0;    // The bytes that lie before the state.
    std::size_t alignment = 1;

private:
    void embed_parent(const Definition& definition, std::ptrdiff_t offset);

    std::size_t state_size_ = 0;
    std::size_t private_size_ = 0;
    std::size_t inherited_private_size_ = 0; // The bytes of private data without the last level's.
};

} // namespace tenon::core
