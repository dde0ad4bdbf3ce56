// Where each level of a type keeps its data in an object.
//
//     [ leaf's private data | ... | root's private data ][ state, root's fields first ]
//                                                         ^ tn_object::state
//
// Private data grows downwards and the state upwards, so a descendant moves neither.
#pragma once

#include <vector>

#include "object/types/definition.hpp"

namespace tenon::core {

// One type in a chain of ancestors.
struct Level {
    void* data(void* state) const noexcept { return static_cast<char*>(state) + offset; }

    const Definition* definition;
    std::ptrdiff_t offset = 0; // Of what its functions get.
    std::ptrdiff_t private_offset = 0;
    std::size_t built_by =
        0; // The level whose constructor builds it: a later one if it is embedded.
};

struct Storage {
    // Adds a level. Fails if its sizes do not fit its parent's.
    void extend(const Definition& definition);

    std::vector<Level> levels; // Root first.
    std::size_t size = 0;      // Of the whole block,
    std::size_t prefix = 0;    // and of the part before the state.
    std::size_t alignment = 1;

private:
    void embed_parent(const Definition& definition, std::ptrdiff_t offset);

    std::size_t state_size_ = 0;
    std::size_t private_size_ = 0;
    std::size_t inherited_private_size_ = 0; // Before the last level.
};

} // namespace tenon::core
