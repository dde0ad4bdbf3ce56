// Adding to an object, and taking away.
#include <tenon/property.h>
#include <tenon/tree.h>

#include "base/descriptor.hpp"
#include "object/instances/extras.hpp"
#include "object/tree/path.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"
#include "object/values/arguments.hpp"
#include "object/values/convert.hpp"

using namespace tenon::core;

namespace {

// Walks up from one and down from the other in step, so that it takes the time of the shorter way.
// Call with the tree locked.
bool is_within(const Extras& descendant, const Extras& ancestor) {
    Descent below(ancestor);
    for (const Extras* above = &descendant; above && below.next(); above = above->node.parent)
        if (above == &ancestor) return true;
    return false;
}

// `prepare` fills the slot in, and `check` then runs with the tree locked.
template <class Prepare, class Check>
void add_slot(tn_object* object, const char* name, tn_value* chosen, Prepare prepare, Check check) {
    Object& holder = Object::whole(object);
    require(name, "the name");
    const Entry entry(holder);
    explain([&] { return fmt::format("cannot add {} to {}", name, layout_of(entry).name()); },
            [&] {
                Extras& extras = Extras::of(holder);
                Node::Slot slot;
                prepare(slot);
                Extras* const child = slot.kind == TN_MEMBER_CHILD ? slot.target.get() : nullptr;
                const std::lock_guard lock(tree_mutex);
                check(extras, slot);
                const std::string& key = extras.node.add(name, slot, layout_of(entry));
                if (child) {
                    child->node.parent = &extras;
                    child->node.name = key;
                }
                try {
                    if (chosen) *chosen = OwnedValue::string(key).detach();
                } catch (...) {
                    slot = extras.node.remove(key);
                    throw;
                }
            });
}

template <class Prepare>
void add_slot(tn_object* object, const char* name, tn_value* chosen, Prepare prepare) {
    add_slot(object, name, chosen, prepare, [](const Extras&, const Node::Slot&) {});
}

void add_child(tn_object* parent, const char* name, tn_object* child, tn_value* chosen) {
    const auto prepare = [&](Node::Slot& slot) {
        Object& added = Object::whole(&require(child, "the child"));
        if (Class::of(added).runtime != Class::of(*parent).runtime)
            fail(TN_INVALID_ARGUMENT, "the {} belongs to another runtime", Class::of(added).name);
        slot.kind = TN_MEMBER_CHILD;
        slot.value = OwnedValue::share(TN_KIND_OBJECT, child);
        slot.target = SharedPtr(&Extras::of(added));
    };
    const auto check = [&](const Extras& holder, const Node::Slot& slot) {
        const Node& node = slot.target->node;
        if (node.is_root) fail(TN_INVALID_ARGUMENT, "the root cannot be a child");
        if (node.parent)
            fail(TN_WRONG_STATE, "the {} has a parent already, in which it is {}",
                 Class::of(*child).name, node.name);
        if (is_within(holder, *slot.target))
            fail(TN_INVALID_ARGUMENT, "the {} would be its own ancestor", Class::of(*child).name);
    };
    add_slot(parent, name, chosen, prepare, check);
}

void run_unparent_hooks(Object& child) {
    const Entry entry(child);
    const std::vector<Level>& levels = layout_of(entry).storage.levels;
    for (std::size_t i = levels.size(); i-- > 0;) {
        if (levels[i].definition->unparent)
            levels[i].definition->unparent(levels[i].data(child.state));
        entry.report();
    }
}

} // namespace

tn_status tn_runtime_root(tn_runtime* runtime, tn_object** root, tn_error** error) noexcept {
    return guard(error, [&] {
        require(root, "the root");
        *root = require(runtime, "the runtime").root().detach().as.object;
    });
}

tn_status tn_object_add_child(tn_object* parent, const char* name, tn_object* child,
                              tn_value* chosen, tn_error** error) noexcept {
    return guard(error, [&] { add_child(parent, name, child, chosen); });
}

void tn_object_unparent(tn_object* child) noexcept {
    Extras* const extras = child ? static_cast<Object*>(child)->find_extras() : nullptr;
    if (!extras) return;
    Node& node = extras->node;
    Node::Slot removed; // These two go after the lock.
    OwnedValue kept;
    std::unique_lock lock(tree_mutex);
    if (!node.parent || std::exchange(node.is_leaving, true)) return;
    kept = extras->lock();
    const SharedPtr<Extras> parent(node.parent);
    lock.unlock();
    guard(nullptr, [&] { run_unparent_hooks(*static_cast<Object*>(child)); });
    lock.lock();
    node.is_leaving = false;
    if (node.parent == parent.get()) removed = parent->node.remove(node.name);
}

tn_object* tn_object_parent(tn_object* object) noexcept {
    const Extras* const extras = object ? static_cast<Object*>(object)->find_extras() : nullptr;
    const std::lock_guard lock(tree_mutex);
    return tn_weak_lock(extras ? extras->node.parent : nullptr);
}

tn_status tn_object_add_link(tn_object* object, const tn_link_desc* desc, tn_value* chosen,
                             tn_error** error) noexcept {
    return guard(error, [&] {
        add_slot(object, require_descriptor(desc, "the descriptor").name, chosen,
                 [&](Node::Slot& slot) {
                     slot.kind = desc->weak ? TN_MEMBER_WEAK_LINK : TN_MEMBER_LINK;
                     slot.shape = &link_shape(desc->target);
                     slot.setter = share_function(desc->check, Shape::parse("void(ref)"));
                 });
    });
}

tn_status tn_object_add_property(tn_object* object, const tn_property_desc* desc,
                                 tn_error** error) noexcept {
    return guard(error, [&] {
        add_slot(object, require_descriptor(desc, "the descriptor").name, nullptr,
                 [&](Node::Slot& slot) {
                     const Shape& shape = *(slot.shape = &Shape::parse_value(desc->signature));
                     slot.description = desc->description ? desc->description : "";
                     slot.getter = share_function(desc->getter, Shape::parse(shape.name + "()"));
                     slot.setter =
                         share_function(desc->setter, Shape::parse("void(" + shape.name + ")"));
                     if (!desc->getter && !desc->setter)
                         slot.value = convert(desc->value, shape, Class::of(*object).runtime);
                 });
    });
}

tn_status tn_object_remove(tn_object* object, const char* name, tn_error** error) noexcept {
    return guard(error, [&] {
        Extras* const extras = Object::whole(object).find_extras();
        require(name, "the name");
        Node::Slot removed; // These two go after the lock.
        OwnedValue child;
        {
            const std::lock_guard lock(tree_mutex);
            const Node::Slot* const slot = extras ? extras->node.find(name) : nullptr;
            if (!slot || slot->is_declared)
                fail(TN_NOT_FOUND,
                     "cannot remove {} from {}: nothing of that name has been added to it", name,
                     Class::of(*object).name);
            if (slot->kind == TN_MEMBER_CHILD)
                child = OwnedValue::copy(slot->value.get());
            else
                removed = extras->node.remove(name);
        }
        tn_object_unparent(child.handle());
    });
}
