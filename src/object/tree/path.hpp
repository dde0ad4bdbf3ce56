// Paths in the tree.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "object/instances/extras.hpp"

namespace tenon::core {

// Visits an object and all below it, without recursion. Use it with the tree locked.
class Descent {
public:
    explicit Descent(const Extras& top) noexcept : top_(&top) {}

    // Null at the end.
    const Extras* next();

private:
    const Extras* top_;
    std::vector<std::pair<Node::Slots::const_iterator, Node::Slots::const_iterator>> rests_;
};

// Empty if the object is not under a root. Call with the tree locked.
std::string canonical_path(const Extras& object);

// As tn_runtime_resolve. `type` is empty for any.
OwnedValue resolve(tn_runtime& runtime, std::string_view path, std::string_view type);

} // namespace tenon::core
