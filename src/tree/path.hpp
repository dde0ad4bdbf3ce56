// Finding an object by its path in the tree, and the path of an object.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tree/node.hpp"

namespace tenon::core {

// Visits a node, its children, their children and so on, without recursion. Keep the tree locked
// from the first step to the last.
class TreeWalk {
public:
    explicit TreeWalk(const Node& top) noexcept : top_(&top) {}

    // Returns the next node, or null once every node has been visited.
    const Node* next() TENON_REQUIRES(tree_mutex);

private:
    using Position = Node::Members::const_iterator;

    const Node* top_;
    // For each depth of the walk, holds the range of members that are still to be visited.
    std::vector<std::pair<Position, Position>> unvisited_;
};

// Returns the absolute path of `node`, such as "/a/b", which goes through children and never
// through links. Returns an empty string if the node is not under a root, here or in the
// process that has the rest of its tree.
std::string path_of(const Node& node);

// Returns the objects of `runtime`, under its root or not, from which this process can take `step`.
// An empty step stands for a path without any.
std::vector<OwnedValue> objects_with_step(const tn_runtime& runtime, std::string_view step);

// Follows an absolute path, or finds the one object that a partial path matches anywhere in the
// tree. Unless `type` is empty, the object must be of that type.
OwnedValue resolve(const tn_runtime& runtime, std::string_view path, std::string_view type);

} // namespace tenon::core
