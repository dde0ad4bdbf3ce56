// An object's place in the tree, with the children, links and properties that have been added to
// that one object rather than declared by its type.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lifetime/side_table.hpp"
#include "type/layout.hpp"

namespace tenon::core {

// Guards every Node in the process, since a path can lead from any object to any other. Releasing
// an object or entering its gate may run users' code, so do neither while holding this mutex.
extern TN_HIDDEN constinit Mutex tree_mutex;

class Node final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::Node;
    using Attachment::Attachment;
    ~Node() override;

    // What one name stands for: a child, a link or a property.
    struct Member {
        Member clone() const;

        tn_member_kind kind = TN_MEMBER_PROPERTY;
        const Shape* shape = nullptr; // A property's type, or the type of a link's target.
        std::string description;

        // Owns the child, the target of a strong link, or the value of a property that has no
        // getter or setter.
        OwnedValue value;
        SharedPtr<Node> target; // The node of the child, or of the link's target.
        OwnedValue getter;
        OwnedValue setter; // For a link, this is the function that may veto a new target.

        // True for a link that the object's type declares. The Member then only stores its target.
        bool is_declared = false;
        std::uint64_t order = 0; // Members that were added later have higher numbers.
    };

    using Members = std::map<std::string, Member, std::less<>>;

    // Returns null if the node has no member of that name.
    Member* find(std::string_view wanted) noexcept TENON_REQUIRES(tree_mutex);

    // Moves `member` into the node under the name `wanted`, and returns the name that it got: a
    // final "[*]" becomes the lowest free index, such as "[0]". `layout` is that of the node's
    // object, whose property names are taken too. On failure, `member` is left as it was.
    const std::string& add(std::string_view wanted, Member& member, const Layout& layout)
        TENON_REQUIRES(tree_mutex);

    bool is_taken(std::string_view wanted, const Layout& layout) const noexcept
        TENON_REQUIRES(tree_mutex);

    // Removes and returns the member named `wanted`, which must exist. Destroying the result may
    // run users' code, so do that only after unlocking `tree_mutex`.
    Member remove(std::string_view wanted) noexcept TENON_REQUIRES(tree_mutex);

    Members remove_all() noexcept TENON_REQUIRES(tree_mutex);

    // Adds an empty entry for a link that the object's type declares. `wanted` must be free.
    Member& add_declared(std::string_view wanted) TENON_REQUIRES(tree_mutex);

    // Returns every node, in any tree, that has a child or a link of this name.
    static std::vector<const Node*> all_with_member(std::string_view wanted)
        TENON_REQUIRES(tree_mutex);

    // Returns every node, in any tree, that has a parent.
    static std::vector<Node*> all_children() TENON_REQUIRES(tree_mutex);

    // Change this only through the functions above, which also keep an index of the names.
    Members members TENON_GUARDED_BY(tree_mutex);
    Node* parent TENON_GUARDED_BY(tree_mutex) = nullptr;
    // This object's name among its parent's members.
    std::string_view name TENON_GUARDED_BY(tree_mutex);
    bool is_root TENON_GUARDED_BY(tree_mutex) = false;
    // True while the object's unparent hooks are running.
    bool is_leaving TENON_GUARDED_BY(tree_mutex) = false;
    // In the child process of an isolated plugin, this is true if the host may have given the
    // object a parent or members.
    bool is_shared TENON_GUARDED_BY(tree_mutex) = false;

private:
    // Tracks the indices of one "name[*]". Every index below `next` is in use, or is in `freed`.
    struct Indices {
        std::size_t next = 0;
        std::set<std::size_t> freed;
    };

    Members::iterator insert(std::string chosen, Member& member) TENON_REQUIRES(tree_mutex);
    std::string lowest_free(std::string_view stem, const Layout& layout) TENON_REQUIRES(tree_mutex);

    std::map<std::string, Indices, std::less<>> indices_ TENON_GUARDED_BY(tree_mutex);
    std::uint64_t additions_ TENON_GUARDED_BY(tree_mutex) = 0;
};

} // namespace tenon::core
