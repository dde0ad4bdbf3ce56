// Decides which part of the tree a peer can reach.
#pragma once

#include <tenon/tenon.hpp>

#include "remote/common.hpp"

namespace tenon::remote {

// A confined peer sees one object as the root. No path, parent or link leads it out of that
// object's subtree. It can still use an object outside if a method or a signal hands that object
// out.
class Scope {
public:
    Scope() = default; // The peer reaches the whole tree.
    // Confines the peer. If `root` is null, it reaches no object by the tree at all.
    explicit Scope(const Ref<>& root) : is_confined_(true), root_(root) {}

    bool is_confined() const noexcept { return is_confined_; }

    // Follows a path from `start` or, if that is null, from the root.
    Ref<> resolve(tn_runtime& runtime, const Ref<>& start, std::string_view path) const;

    // These return an empty path and null for what the peer may not see.
    std::string path_of(const Ref<>& object) const;
    Ref<> parent_of(const Ref<>& object) const;

private:
    // Throws TN_DENIED if the object is outside. `way` is the path that leads to it.
    void require_inside(const Ref<>& object, std::string_view way) const;
    bool contains(const Ref<>& object) const;

    bool is_confined_ = false;
    Weak<> root_;
};

} // namespace tenon::remote
