// Asks another process about a part of the tree that this process does not have. That is the case
// for a proxy, and for any object in the child process of an isolated plugin.
//
// A child process keeps the edges that it has made between two of its own objects. The host keeps
// all others. So an isolated plugin's object may have a node in each process, and its parent and
// each of its members are in just one of the two.
#pragma once

#include <algorithm>

#include "function/proxy.hpp"
#include "tree/node.hpp"

namespace tenon::core {

// Describes a child, a link or a property that has been added to one object.
struct AddedMember {
    tn_member_kind kind;
    std::uint32_t access;
    std::string name;
    std::string signature;
    std::string description;
};
std::vector<AddedMember> added_members(const Node& node);

// What the node that an object has in the other process holds.
struct OtherNode {
    bool has(std::string_view wanted) const noexcept {
        return std::ranges::find(members, wanted, &AddedMember::name) != members.end();
    }

    std::string name; // This is the object's name in its parent, or empty if it has none there.
    std::vector<AddedMember> members;
};

// Returns null unless this is the child process of an isolated plugin, and its host is there.
const HostProcess* host_of(const tn_runtime& runtime) noexcept;

// Returns true in a host, if the object is a proxy for an object in one of its child processes.
bool is_isolated(const tn_object& object) noexcept;

// Returns true in a child process, if the object is a proxy.
bool is_hosts(const tn_object& object) noexcept;

// Returns true if the object is an isolated plugin's, and its node in the other process may hold
// something.
bool has_other_node(const tn_object& object) noexcept;

// Asks for the object's other node. The result is empty unless has_other_node() is true.
OtherNode other_node(tn_object& object);

// Gives the answer to other_node(), and sets Node::is_shared.
OwnedValue describe_node(Object& object);
void share_node(Object& object);

// Sends a request about the object from a host to its child process, or the other way round.
OwnedValue ask_other(tn_object& object, std::string_view request, std::string_view name = {},
                     tn_value value = tn_value_none());

// Becomes true when an object for which is_isolated() is true first gets a parent. Until then, no
// path from a root leads into a child process.
extern TN_HIDDEN constinit std::atomic<bool> has_isolated_children;

// Returns true if another process may know more about the object's place in the tree.
bool may_ask_elsewhere(const tn_object& object) noexcept;

// Each of these needs may_ask_elsewhere() to be true. The first two give an empty string or none if
// the other process has died.
std::string path_elsewhere(tn_object& object);
OwnedValue parent_elsewhere(tn_object& object);
OwnedValue resolve_elsewhere(tn_object& object, std::string_view path);

// Fails unless `answer`, which has come from another process, is an object.
OwnedValue checked_object(OwnedValue answer);

// While this exists, the calling thread answers a child process's question about `object`, and so
// does not ask the child the same question in turn.
class AnsweringFor {
public:
    explicit AnsweringFor(const tn_object* object) noexcept;
    AnsweringFor(const AnsweringFor&) = delete;
    AnsweringFor& operator=(const AnsweringFor&) = delete;
    ~AnsweringFor();

private:
    const tn_object* const outer_;
};

} // namespace tenon::core
