#include "tree/tree.hpp"

#include <algorithm>

#include <tenon/property.h>
#include <tenon/tree.h>

#include "base/descriptor.hpp"
#include "convert/convert.hpp"
#include "function/error_handler.hpp"
#include "function/function.hpp"
#include "tree/elsewhere.hpp"
#include "tree/path.hpp"
#include "type/class.hpp"

using namespace tenon::core;

namespace {

// Returns whether `descendant` is `ancestor` or lies below it. The walk up from `descendant` cannot
// need more steps than `ancestor` has nodes below it, so a walk down runs in step with it, and the
// search stops when either walk ends.
bool is_within(const Node& descendant, const Node& ancestor) TENON_REQUIRES(tree_mutex) {
    TreeWalk below(ancestor);
    for (const Node* above = &descendant; above && below.next(); above = above->parent)
        if (above == &ancestor) return true;
    return false;
}

void check_can_adopt(const Node& parent, const Node::Member& member) TENON_REQUIRES(tree_mutex) {
    const Node& child = *member.target;
    const char* const type = tn_object_type_name(member.value.handle());
    if (child.is_root) fail(TN_INVALID_ARGUMENT, "the root cannot be a child");
    if (child.parent)
        fail(TN_WRONG_STATE, "the {} has a parent already, in which it is {}", type, child.name);
    if (is_within(parent, child))
        fail(TN_INVALID_ARGUMENT, "the {} would be its own ancestor", type);
}

// Adds `member` to `node` under `name`. Unless `chosen` is null, it receives the name that the
// member got, which differs from `name` if that ends in "[*]".
void insert(Node& node, const char* name, Node::Member& member, const Layout& layout,
            tn_value* chosen) {
    Node* const child = member.kind == TN_MEMBER_CHILD ? member.target.get() : nullptr;
    const Lock lock(tree_mutex);
    if (child) check_can_adopt(node, member);
    const std::string& given = node.add(name, member, layout);
    if (child) {
        child->parent = &node;
        child->name = given;
    }
    try {
        if (chosen) *chosen = OwnedValue::string(given).detach();
    } catch (...) {
        member = node.remove(given);
        throw;
    }
}

// Adds a child, a link or a property called `name` to `object`. `prepare` fills in the new
// Node::Member, and runs inside the object's gate but before the tree is locked. Unless `chosen` is
// null, it receives the name that the member got.
template <class Prepare>
void add_member(tn_object* object, const char* name, tn_value* chosen, Prepare prepare) {
    Object& holder = live_instance(object);
    require(name, "the name");
    const Entry entry(holder);
    explain([&] { return fmt::format("cannot add {} to {}", name, layout_of(entry).name()); },
            [&] {
                Node& node = attachment<Node>(holder);
                Node::Member member;
                prepare(member);
                insert(node, name, member, layout_of(entry), chosen);
            });
}

void add_child(tn_object* parent, const char* name, tn_object* child, tn_value* chosen) {
    add_member(parent, name, chosen, [&](Node::Member& member) {
        Object& added = live_instance(&require(child, "the child"));
        if (Class::of(added).runtime != Class::of(*parent).runtime)
            fail(TN_INVALID_ARGUMENT, "the {} belongs to another runtime", Class::of(added).name);
        member.kind = TN_MEMBER_CHILD;
        member.value = OwnedValue::share(TN_KIND_OBJECT, child);
        member.target = SharedPtr(&attachment<Node>(added));
    });
}

} // namespace

void tenon::core::run_unparent_hooks(Object& child) {
    const Entry entry(child);
    const std::vector<Level>& levels = layout_of(entry).storage.levels;
    for (std::size_t i = levels.size(); i-- > 0;) {
        if (levels[i].definition->unparent)
            levels[i].definition->unparent(levels[i].data(child.state));
        report_raised(entry);
    }
}

void tenon::core::remove_all_members(Object& object) noexcept {
    Node* const node = find_attachment<Node>(object);
    if (!node) return;
    // List the children and unparent them, the last added first. If there is no memory for the
    // list, the code below still releases the children, but their unparent hooks do not run.
    guard(nullptr, [&] {
        std::vector<std::pair<std::uint64_t, OwnedValue>> children;
        {
            const Lock lock(tree_mutex);
            children.reserve(node->members.size());
            for (const auto& [name, member] : node->members)
                if (member.kind == TN_MEMBER_CHILD)
                    children.emplace_back(member.order, OwnedValue::copy(member.value.get()));
        }
        std::ranges::sort(children, {}, [](const auto& child) { return child.first; });
        for (; !children.empty(); children.pop_back())
            tn_object_unparent(children.back().second.handle());
    });
    // Declared before the lock, because releasing the members runs users' code, which must happen
    // after unlocking.
    Node::Members rest;
    const Lock lock(tree_mutex);
    for (const auto& [name, member] : node->members)
        if (member.kind == TN_MEMBER_CHILD) member.target->parent = nullptr;
    rest = node->remove_all();
}

tn_status tn_object_add_child(tn_object* parent, const char* name, tn_object* child,
                              tn_value* chosen, tn_error** error) noexcept {
    return guard(error, [&] { add_child(parent, name, child, chosen); });
}

void tn_object_unparent(tn_object* child) noexcept {
    Node* const node = child ? find_attachment<Node>(*child) : nullptr;
    if (!node) return;
    // Releasing any of these three may run users' code. They are declared before the locks, so that
    // they are released after unlocking.
    Node::Member removed;
    OwnedValue kept;
    SharedPtr<Node> parent;
    {
        const Lock lock(tree_mutex);
        if (!node->parent || std::exchange(node->is_leaving, true)) return;
        kept = strong_reference(node->table);
        parent = SharedPtr(node->parent);
    }
    guard(nullptr, [&] { run_unparent_hooks(*static_cast<Object*>(child)); });
    const Lock lock(tree_mutex);
    node->is_leaving = false;
    if (node->parent == parent.get()) removed = parent->remove(node->name);
}

tn_object* tn_object_parent(tn_object* object) noexcept {
    if (const Node* const node = object ? find_attachment<Node>(*object) : nullptr) {
        const Lock lock(tree_mutex);
        if (node->parent) return node->parent->table.retain_object();
    }
    tn_object* parent = nullptr;
    if (object && may_ask_elsewhere(*object))
        guard(nullptr, [&] { parent = parent_elsewhere(*object).detach().as.object; });
    return parent;
}

tn_status tn_object_add_link(tn_object* object, const tn_link_desc* desc, tn_value* chosen,
                             tn_error** error) noexcept {
    return guard(error, [&] {
        add_member(object, require_descriptor(desc, "the descriptor").name, chosen,
                   [&](Node::Member& member) {
                       member.kind = desc->weak ? TN_MEMBER_WEAK_LINK : TN_MEMBER_LINK;
                       member.shape = &Shape::of_link(desc->target);
                       member.setter = share_function(desc->check, Shape::parse("void(ref)"));
                   });
    });
}

tn_status tn_object_add_property(tn_object* object, const tn_property_desc* desc,
                                 tn_error** error) noexcept {
    return guard(error, [&] {
        add_member(object, require_descriptor(desc, "the descriptor").name, nullptr,
                   [&](Node::Member& member) {
                       const Shape& shape = *(member.shape = &Shape::parse_value(desc->signature));
                       member.description = desc->description ? desc->description : "";
                       member.getter =
                           share_function(desc->getter, Shape::parse(shape.name + "()"));
                       member.setter =
                           share_function(desc->setter, Shape::parse("void(" + shape.name + ")"));
                       if (!desc->getter && !desc->setter)
                           member.value = convert(desc->value, shape, Class::of(*object).runtime);
                   });
    });
}

tn_status tn_object_remove(tn_object* object, const char* name, tn_error** error) noexcept {
    return guard(error, [&] {
        Node* const node = find_attachment<Node>(live_instance(object));
        require(name, "the name");
        // Releasing either of these may run users' code. They are declared before the lock, so that
        // they are released after unlocking.
        Node::Member removed;
        OwnedValue child;
        {
            const Lock lock(tree_mutex);
            const Node::Member* const member = node ? node->find(name) : nullptr;
            if (!member || member->is_declared)
                fail(TN_NOT_FOUND,
                     "cannot remove {} from {}: nothing of that name has been added to it", name,
                     Class::of(*object).name);
            if (member->kind == TN_MEMBER_CHILD)
                child = OwnedValue::copy(member->value.get());
            else
                removed = node->remove(name);
        }
        tn_object_unparent(child.handle());
    });
}
