// An object's place in the tree, with the children, links and properties that have been added to
// that one object rather than declared by its type.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "lifetime/side_table.hpp"
#include "type/layout.hpp"

namespace tenon::core {

// Guards every node in the process, since a path can lead from any object to any other. Releasing
// or entering an object may run users' code, so do neither while holding it.
extern TN_HIDDEN constinit Mutex tree_mutex;

class Node final : public Attachment {
public:
    static constexpr AttachmentKey key = AttachmentKey::Node;
    using Attachment::Attachment;

    // What one name stands for: a child, a link or a property.
    struct Member {
        Member clone() const;

        tn_member_kind kind = TN_MEMBER_PROPERTY;
        const Shape* shape = nullptr; // A property's shape, or what a link's target must be.
        std::string description;

        // It holds a child, the target of a strong link, or the value of a property that has no
        // getter or setter.
        OwnedValue value;
        SharedPtr<Node> target; // The node of the child, or of the link's target.
        OwnedValue getter;
        OwnedValue setter; // For a link, this is the function that may veto a new target.

        // The object's type declares this link, and the member only stores its target.
        bool is_declared = false;
        std::uint64_t order = 0; // Members that were added later have higher numbers.
    };

    using Members = std::map<std::string, Member, std::less<>>;

    // Returns null if the node has no member of that name.
    Member* find(std::string_view wanted) noexcept TENON_REQUIRES(tree_mutex);

    // Returns the name that the member gets: a name that ends in "[*]" takes the lowest free index.
    // `layout` is that of the node's object. On failure, `member` is left as it was.
    const std::string& add(std::string_view wanted, Member& member, const Layout& layout)
        TENON_REQUIRES(tree_mutex);

    // The member must exist. Destroy the result only after unlocking the tree.
    Member remove(std::string_view wanted) noexcept TENON_REQUIRES(tree_mutex);

    Members members TENON_GUARDED_BY(tree_mutex);
    Node* parent TENON_GUARDED_BY(tree_mutex) = nullptr;
    std::string_view name TENON_GUARDED_BY(tree_mutex); // The name under which the parent has it.
    bool is_root TENON_GUARDED_BY(tree_mutex) = false;
    bool is_leaving TENON_GUARDED_BY(tree_mutex) = false; // Its unparent hooks are running.

private:
    // Tracks the indices of one "name[*]". Every index below `next` is in use, or is in `freed`.
    struct Indices {
        std::size_t next = 0;
        std::set<std::size_t> freed;
    };

    bool is_taken(std::string_view wanted, const Layout& layout) const noexcept
        TENON_REQUIRES(tree_mutex);
    std::string lowest_free(std::string_view stem, const Layout& layout) TENON_REQUIRES(tree_mutex);

    std::map<std::string, Indices, std::less<>> indices_ TENON_GUARDED_BY(tree_mutex);
    std::uint64_t additions_ TENON_GUARDED_BY(tree_mutex) = 0;
};

} // namespace tenon::core
