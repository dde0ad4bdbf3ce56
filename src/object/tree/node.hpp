// An object's place in the tree, with the children, links and properties that are its own.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "base/counted.hpp"
#include "object/instances/object.hpp"
#include "object/types/definition.hpp"

namespace tenon::core {

class Layout;

// One for the whole process, since paths cross from any object to any other. It guards every node.
// No object may be released or entered under it.
extern constinit std::mutex tree_mutex;

class Node {
public:
    // What one name stands for.
    struct Slot {
        Slot();
        Slot(Slot&&) noexcept;
        Slot& operator=(Slot&&) noexcept;
        ~Slot();

        Slot clone() const;

        tn_member_kind kind = TN_MEMBER_PROPERTY;
        const Shape* shape = nullptr; // Of the value, or of a link's targets.
        std::string description;
        OwnedValue value;         // A child, a strong link's target, or a value without accessors.
        SharedPtr<Extras> target; // Of a child or a link.
        OwnedValue getter;
        OwnedValue setter;        // For a link, its check.
        bool is_declared = false; // It only holds the target of a link that the class has.
        std::uint64_t order = 0;
    };

    using Slots = std::map<std::string, Slot, std::less<>>;

    // Call these three with the tree locked. `layout` is the object's; add() gives the name that it
    // has chosen, and leaves `slot` alone if it fails.
    Slot* find(std::string_view wanted) noexcept;
    const std::string& add(std::string_view wanted, Slot& slot, const Layout& layout);
    Slot remove(std::string_view wanted) noexcept;

    // Unparents the children, last first, and releases everything else.
    void clear() noexcept;

    Slots slots;
    Extras* parent = nullptr;
    std::string_view name; // In the parent.
    bool is_root = false;
    bool is_leaving = false; // Its unparent hooks are running.

private:
    // For one "name[*]": every index below `next` is in use, or is in `freed`.
    struct Indices {
        std::size_t next = 0;
        std::set<std::size_t> freed;
    };

    bool is_taken(std::string_view wanted, const Layout& layout) const noexcept;
    std::string lowest_free(std::string_view stem, const Layout& layout);

    std::map<std::string, Indices, std::less<>> indices_;
    std::uint64_t additions_ = 0;
};

} // namespace tenon::core
