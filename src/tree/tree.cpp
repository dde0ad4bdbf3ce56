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
#include "tree/root.hpp"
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

// Returns the node's topmost ancestor in this process, which may be the node's own object.
OwnedValue top_of(const Node& node) {
    const Lock lock(tree_mutex);
    const Node* at = &node;
    while (at->parent) at = at->parent;
    return strong_reference(at->table);
}

// Does what check_can_adopt() does, for the edges that other processes keep.
void check_can_adopt_elsewhere(Object& parent, Object& child) {
    const std::string& type = Class::of(child).name;
    if (const std::string name = other_node(child).name; !name.empty())
        fail(TN_WRONG_STATE, "the {} has a parent already, in which it is {}", type, name);
    if (!has_isolated_children && !is_isolated(child) && !has_other_node(child) &&
        !host_of(*Class::of(child).runtime))
        return;
    // Two processes that add children at the same moment can make a cycle, so the walk has a limit.
    constexpr int most_crossings = 4096;
    OwnedValue at = top_of(attachment<Node>(parent));
    for (int i = 0; at.handle(); ++i) {
        if (at.handle() == &child || i == most_crossings)
            fail(TN_INVALID_ARGUMENT, "the {} would be its own ancestor", type);
        if (!has_other_node(*at.handle()) && !is_hosts(*at.handle())) return;
        const OwnedValue above = parent_elsewhere(*at.handle());
        at = above.handle() ? top_of(attachment<Node>(Object::from(above.handle()))) : OwnedValue();
    }
}

// Fails if the object's node in the other process has a member called `name`. If that node has any
// members, a final "[*]" is replaced by the lowest index that is free in both nodes.
std::string name_free_in_both(const Node& node, const OtherNode& other, std::string_view name,
                              const Layout& layout) TENON_REQUIRES(tree_mutex) {
    constexpr std::string_view any_index = "[*]";
    if (other.has(name)) fail(TN_ALREADY_EXISTS, "it has a property, link or child of that name");
    if (other.members.empty() || !name.ends_with(any_index)) return std::string(name);
    name.remove_suffix(any_index.size());
    for (std::size_t index = 0;; ++index)
        if (std::string candidate = fmt::format("{}[{}]", name, index);
            !node.is_taken(candidate, layout) && !other.has(candidate))
            return candidate;
}

Node::Member child_member(Object& child) {
    Node::Member member;
    member.kind = TN_MEMBER_CHILD;
    member.value = OwnedValue::share(TN_KIND_OBJECT, &child);
    member.target = SharedPtr(&attachment<Node>(child));
    if (is_isolated(child)) has_isolated_children = true;
    return member;
}

// Adds `member` to `node` under `name`. Returns the name that the member got, which differs from
// `name` if that ends in "[*]".
OwnedValue insert(Node& node, const char* name, Node::Member& member, const Layout& layout,
                  const OtherNode& other) {
    Node* const child = member.kind == TN_MEMBER_CHILD ? member.target.get() : nullptr;
    const Lock lock(tree_mutex);
    if (child) check_can_adopt(node, member);
    const std::string& given =
        node.add(name_free_in_both(node, other, name, layout), member, layout);
    if (child) {
        child->parent = &node;
        child->name = given;
    }
    try {
        return OwnedValue::string(given);
    } catch (...) {
        member = node.remove(given);
        throw;
    }
}

// Another process may have added the same name or the same child at the same moment. Each side
// looks again after it has added, so at least one sees the clash. This takes the new member back
// unless it finds none. It returns false for a clash of names. `child` may be null.
bool confirm_elsewhere(Object& holder, std::string_view name, Object* child) {
    Node& node = attachment<Node>(holder);
    const auto take_back = [&] {
        Node::Member removed;
        const Lock lock(tree_mutex);
        if (node.find(name)) removed = node.remove(name);
    };
    try {
        if (child) check_can_adopt_elsewhere(holder, *child);
        if (!other_node(holder).has(name)) return true;
    } catch (...) {
        take_back();
        throw;
    }
    take_back();
    return false;
}

[[noreturn]] void refuse_in_hosts_object(const Object& holder) {
    if (Class::of(holder).runtime->get<Root>().is_loading)
        fail(TN_WRONG_STATE, "an isolated plugin cannot add to its host's tree while it loads; do "
                             "that in an object's post-init or start hook");
    fail(TN_WRONG_STATE,
         "an isolated plugin can add only children to an object of another process");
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
                if (is_hosts(holder)) refuse_in_hosts_object(holder);
                Node& node = attachment<Node>(holder);
                for (bool is_added = false; !is_added;) {
                    Node::Member member;
                    prepare(member);
                    const OwnedValue child = member.kind == TN_MEMBER_CHILD
                                                 ? OwnedValue::copy(member.value.get())
                                                 : OwnedValue();
                    OwnedValue given =
                        insert(node, name, member, layout_of(entry), other_node(holder));
                    is_added = confirm_elsewhere(holder, text_of(given.get()),
                                                 static_cast<Object*>(child.handle()));
                    if (is_added) hand_over(std::move(given), chosen);
                }
            });
}

void add_child(tn_object* parent, const char* name, tn_object* child, tn_value* chosen) {
    if (Object& holder = live_instance(parent);
        child && (is_hosts(holder) || is_hosts(*child)) &&
        !Class::of(holder).runtime->get<Root>().is_loading) {
        OwnedValue given =
            ask_other(holder, "tree.add", &require(name, "the name"), object_value(child));
        if (chosen) *chosen = given.detach();
        return;
    }
    add_member(parent, name, chosen, [&](Node::Member& member) {
        Object& added = live_instance(&require(child, "the child"));
        if (Class::of(added).runtime != Class::of(*parent).runtime)
            fail(TN_INVALID_ARGUMENT, "the {} belongs to another runtime", Class::of(added).name);
        check_can_adopt_elsewhere(Object::from(parent), added);
        member = child_member(added);
    });
}

// Unparents an object that has no parent in this process.
void unparent_elsewhere(Object& child) {
    if (is_hosts(child) || !other_node(child).name.empty())
        ask_other(child, "tree.unparent");
    else if (is_proxy(child) && !is_isolated(child) && parent_elsewhere(child).handle())
        fail(TN_DENIED, "its parent is in a server, whose tree only its manager can change");
}

} // namespace

void tenon::core::attach_child(Object& parent, const std::string& name, Object& child) {
    const Entry entry(parent);
    Node::Member member = child_member(child);
    insert(attachment<Node>(parent), name.c_str(), member, layout_of(entry), {});
}

void tenon::core::detach_child(Object& child) noexcept {
    Node* const node = find_attachment<Node>(child);
    // Declared before the lock, because releasing the child may run users' code.
    Node::Member removed;
    const Lock lock(tree_mutex);
    if (node && node->parent) removed = node->parent->remove(node->name);
}

void tenon::core::run_unparent_hooks(Object& child) {
    const Entry entry(child);
    // Only the classes of an isolated plugin's own types have a hook that forwards to the process.
    if (has_other_node(child) && is_proxy(child) && !Class::of(child).type.is_listed)
        ask(child, Operation::Isolation, "unparent");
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
            unparent_here(Object::from(children.back().second.handle()));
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

bool tenon::core::unparent_here(Object& child) noexcept {
    Node* const node = find_attachment<Node>(child);
    if (!node) return false;
    // Releasing any of these three may run users' code. They are declared before the locks, so that
    // they are released after unlocking.
    Node::Member removed;
    OwnedValue kept;
    SharedPtr<Node> parent;
    {
        const Lock lock(tree_mutex);
        if (!node->parent) return false;
        if (std::exchange(node->is_leaving, true)) return true;
        kept = strong_reference(node->table);
        parent = SharedPtr(node->parent);
    }
    guard(nullptr, [&] { run_unparent_hooks(child); });
    const Lock lock(tree_mutex);
    node->is_leaving = false;
    if (node->parent == parent.get()) removed = parent->remove(node->name);
    return true;
}

void tn_object_unparent(tn_object* child) noexcept {
    Object* const object = static_cast<Object*>(child);
    if (!object || unparent_here(*object) || !may_ask_elsewhere(*object)) return;
    // The caller may be relying on the parent's reference.
    const OwnedValue kept = OwnedValue::share(TN_KIND_OBJECT, object);
    run_unattended(
        Arena::of(*object).runtime,
        [&] { return "cannot unparent the " + Arena::of(*object).name; },
        [&] { unparent_elsewhere(*object); });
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
        if (is_hosts(*object) || other_node(*object).has(name))
            return void(ask_other(*object, "tree.remove", name));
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
