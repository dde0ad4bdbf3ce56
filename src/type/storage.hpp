// Where a type and each of its ancestors keep their data in an object.
//
//     [ leaf's private data | ... | root's private data ][ state, root's fields first ]
//                                                         ^ tn_object::state
//
// Private data grows downwards and the state upwards, so a derived type changes no offset.
#pragma once

#include <vector>

#include "type/definition.hpp"

namespace tenon::core {

// Says where one type's data lies in an object. An object has one Level for its own type, and one
// for each ancestor.
struct Level {
    void* data(void* state) const noexcept { return static_cast<char*>(state) + offset; }

    const Definition* definition;

    // Both are offsets from the object's state pointer. `offset` gives the pointer that this type's
    // methods and hooks take, and `private_offset` gives its private data.
    std::ptrdiff_t offset = 0;
    std::ptrdiff_t private_offset = 0;

    // The index in Storage::levels of the level whose constructor builds this level's data. That is
    // normally this level itself, but a C++ base class is built by the class that derives from it.
    std::size_t built_by = 0;

    // For a C struct, these are the offsets of the bytes that its listed fields leave out, and
    // that may be padding.
    std::vector<std::size_t> unlisted_bytes{};
};

struct Storage {
    // Adds a level for `definition`, which derives from the last level's type. Fails if its data is
    // inconsistent, as when its state is smaller than its parent's.
    void extend(const Definition& definition);

    std::vector<Level> levels; // The root comes first.
    std::size_t size = 0;      // The bytes of all the private data and the state.
    std::size_t prefix = 0;    // The bytes that lie before the state.
    std::size_t alignment = 1;

private:
    void embed_parent(const Definition& definition, std::ptrdiff_t offset);

    std::size_t state_size_ = 0;
    std::size_t private_size_ = 0;
    // The bytes of private data that belong to the last level's ancestors. Ancestors that are C++
    // base classes of the last level do not count, since their data lies inside its own.
    std::size_t inherited_private_size_ = 0;
};

// Fails if a field that `own` lists shows that `own` was built for a smaller state than `ancestor`
// has now. The two types must come from different binaries.
void check_overlap(const Definition& own, const Definition& ancestor);

// Fails if the fields that a C type lists leave a gap in its struct that cannot be padding. The
// struct's first `inherited` bytes are its ancestors'. If `may_have_shrunk` is true, the type may
// have been compiled when they took more.
// Returns the offsets of the bytes in the other gaps.
std::vector<std::size_t> check_every_field_is_listed(const Definition& own, std::size_t inherited,
                                                     bool may_have_shrunk);

} // namespace tenon::core
