#include "object/property.hpp"

#include <tenon/property.h>

#include "base/suggest.hpp"
#include "convert/convert.hpp"
#include "convert/parse.hpp"
#include "convert/range.hpp"
#include "function/proxy.hpp"
#include "object/state.hpp"
#include "signal/notify.hpp"
#include "tree/elsewhere.hpp"
#include "tree/path.hpp"
#include "type/class.hpp"

namespace tenon::core {
namespace {

// Reads or writes the member of one object that has a given name. That member is either a property
// or link that the object's type declares, or a member that has been added to the object itself.
class Access {
public:
    Access(const Entry& entry, const char* name)
        : entry_(entry), object_(*static_cast<Object*>(entry.frame().object)),
          layout_(layout_or_empty(entry)), runtime_(Arena::of(object_).runtime),
          name_(&require(name, "the property's name")),
          declared_(layout_.members.property(find_quark(name_))) {
        is_elsewhere_ = layout_.definition().is_proxy;
        if (declared_) return;
        Node* const node = find_attachment<Node>(object_);
        if (copy_own(node) || is_elsewhere_) return;
        is_in_host_ = other_node(object_).has(name_);
        if (is_in_host_) return;
        const Lock lock(tree_mutex);
        no_property(node);
    }

    OwnedValue get() const {
        if (is_in_host_) return ask_other(object_, "tree.get", name_);
        if (is_elsewhere_) return ask(object_, Operation::Get, name_);
        return explain([&] { return fmt::format("cannot get {}.{}", layout_.name(), name_); },
                       [&] {
                           if (is_link()) return link_path();
                           if (declared_ ? !property().is_readable()
                                         : own_.setter.handle() && !own_.getter.handle())
                               fail(TN_INVALID_ARGUMENT, "it is write-only");
                           if (declared_)
                               return read_property(property(), declared_->data(object_.state));
                           if (own_.getter.handle())
                               return call_function(*own_.getter.handle(), nullptr);
                           return OwnedValue::copy(own_.value.get());
                       });
    }

    void set(tn_value value) const {
        if (is_in_host_) return void(ask_other(object_, "tree.set", name_, value));
        if (is_elsewhere_) return void(ask(object_, Operation::Set, name_, {&value, 1}));
        changing([&] { store(value); });
    }

    void announce() const {
        is_elsewhere_ ? void(ask(object_, Operation::Notify, name_)) : notify(entry_, name_);
    }

    void set_text(std::string_view text) const {
        if (is_in_host_) return void(ask_other(object_, "tree.set_text", name_, text_value(text)));
        if (is_elsewhere_)
            return void(ask(object_, Operation::SetText, name_, std::array{text_value(text)}));
        changing(
            [&] { store((is_link() ? OwnedValue::string(text) : parse(text, shape())).get()); });
    }

private:
    // Returns false if this process has added no member of that name to the object.
    bool copy_own(Node* node) {
        const Lock lock(tree_mutex);
        const Node::Member* const member = node ? node->find(name_) : nullptr;
        if (!member) return false;
        is_elsewhere_ = false;
        own_ = member->clone();
        return true;
    }

    const Property& property() const noexcept { return *declared_->property; }
    tn_member_kind kind() const noexcept { return declared_ ? property().kind : own_.kind; }
    bool is_link() const noexcept {
        return kind() == TN_MEMBER_LINK || kind() == TN_MEMBER_WEAK_LINK;
    }
    const Shape& shape() const noexcept { return declared_ ? *property().shape : *own_.shape; }

    template <class Change> void changing(Change change) const {
        explain([&] { return fmt::format("cannot set {}.{}", layout_.name(), name_); },
                [&] {
                    if (kind() == TN_MEMBER_CHILD) fail(TN_INVALID_ARGUMENT, "it is a child");
                    if (declared_ ? !property().is_writable()
                                  : own_.getter.handle() && !own_.setter.handle())
                        fail(TN_INVALID_ARGUMENT, "it is read-only");
                    change();
                });
        notify(entry_, name_);
    }

    void store(tn_value value) const {
        if (is_link()) return set_link(value);
        OwnedValue converted;
        if (!conforms(value, shape()))
            value = (converted = convert(value, shape(), runtime_)).get();
        if (declared_) check_range(property(), value);
        if (declared_)
            write_property(property(), declared_->data(object_.state), value);
        else if (own_.setter.handle())
            call_function(*own_.setter.handle(), &value);
        else
            replace(OwnedValue::copy(value), {});
    }

    OwnedValue link_path() const {
        SharedPtr<Node> target;
        if (Node* const node = find_attachment<Node>(object_)) {
            const Lock lock(tree_mutex);
            if (const Node::Member* const member = node->find(name_)) target = member->target;
        }
        return OwnedValue::string(target ? path_of(*target) : "");
    }

    void set_link(tn_value value) const {
        live_instance(&object_);
        OwnedValue target;
        if (tn_value_kind(value) != TN_KIND_STRING)
            target = convert(value, shape());
        else if (tn_value_size(value) > 0)
            target = resolve(*runtime_, text_of(value), shape().subject);

        if (target.handle() && Arena::of(*target.handle()).runtime != runtime_)
            fail(TN_INVALID_ARGUMENT, "the {} belongs to another runtime",
                 Arena::of(*target.handle()).name);

        const tn_value argument = target.get();
        if (declared_ && property().setter)
            call_in_frame(property().setter, declared_->data(object_.state), &argument);
        else if (!declared_ && own_.setter.handle())
            call_function(*own_.setter.handle(), &argument);

        SharedPtr<Node> node(target.handle() ? &attachment<Node>(live_instance(target.handle()))
                                             : nullptr);
        replace(kind() == TN_MEMBER_LINK ? std::move(target) : OwnedValue(), std::move(node));
    }

    // Stores a value or a link's target in the object's node. The old contents are swapped into the
    // parameters, so that they are released after the lock.
    void replace(OwnedValue value, SharedPtr<Node> target) const {
        Node& node = attachment<Node>(object_);
        const Lock lock(tree_mutex);
        Node::Member* member = node.find(name_);
        if (!member && declared_) {
            member = &node.add_declared(name_);
            member->kind = kind();
            member->shape = &shape();
        }
        // The tree has been unlocked since the constructor found the member, so a user's callback
        // or another thread may have removed or replaced it.
        if (!member || (declared_ ? !member->is_declared
                                  : member->kind != kind() || member->shape != &shape()))
            fail(TN_WRONG_STATE, "the object has put something else under that name");
        std::swap(member->value, value);
        std::swap(member->target, target);
    }

    [[noreturn]] void no_property(const Node* node) const TENON_REQUIRES(tree_mutex) {
        std::vector<std::string_view> names;
        for (const Members::BoundProperty& each : layout_.members.properties())
            names.emplace_back(each.name());
        if (node)
            for (const auto& [name, member] : node->members)
                if (!member.is_declared) names.emplace_back(name);
        fail(TN_NOT_FOUND, "{} has no property {}{}", layout_.name(), name_, suggest(name_, names));
    }

    const Entry& entry_;
    Object& object_;
    const Layout& layout_;
    tn_runtime* const runtime_;
    const std::string_view name_;
    const Members::BoundProperty* const declared_;
    // A copy of the member, if it was added to this object alone. It is unused if the type declares
    // the member, in which case `declared_` is set.
    Node::Member own_;
    // True if the object is a proxy, and the member is left to the object that it stands for.
    bool is_elsewhere_ = false;
    // True if the object is an isolated plugin's, and its host has added the member.
    bool is_in_host_ = false;
};

TN_SLOW tn_status get_in_full(tn_object* object, const char* property, tn_value* value,
                              tn_error** error) noexcept {
    return guard(error, [&] {
        require(value, "the value");
        hand_over(Access(Entry(Object::from(object)), property).get(), value);
    });
}

// Does the work of tn_object_try_get, within a call that has entered the object.
TN_INLINE bool load_data_member(const Class& of, void* state, tn_quark name, tn_value& value) {
    const Members::BoundProperty* const found = of.layout().members.property(name);
    if (!found) return false;
    const Property& property = *found->property;
    const Shape& shape = *property.shape;
    if (shape.form != Shape::Form::Number && shape.form != Shape::Form::Bool) return false;
    if (property.getter_only_loads)
        value = property.getter(found->data(state), nullptr);
    else if (property.field)
        value = load_plain(shape, static_cast<char*>(found->data(state)) + *property.field);
    return property.getter_only_loads || property.field;
}

// Adds the names of the type and the property to a getter's error. The getter may have released the
// object and so freed its class, which is why this takes the type's name as a quark.
TN_SLOW tn_status blame_getter(tn_quark type, const char* property, tn_error** error) noexcept {
    return guard(error, [&] {
        explain([&] { return fmt::format("cannot get {}.{}", text_of(type), property); },
                [&] { throw Failure(*error); });
    });
}

} // namespace

void set_property(const Entry& entry, const char* name, tn_value value) {
    Access(entry, name).set(value);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_get(tn_object* object, const char* property, tn_value* value,
                        tn_error** error) noexcept {
    const tn_quark name = property && value ? find_quark(property) : 0;
    if (tn_frame* const frame = TN_LIKELY(object) ? tn_detail_enter(object, nullptr) : nullptr;
        TN_LIKELY(frame)) {
        const Class* const of = Class::find(object->gate);
        if (const tn_shortcut* const found =
                TN_LIKELY(of) ? tn_shortcut_find(&of->getters, name, nullptr, 0) : nullptr;
            TN_LIKELY(found)) {
            const tn_quark type = of->type.quark;
            const tn_status status =
                tn_shortcut_call(frame, found, object->state, nullptr, value, error);
            return TN_LIKELY(status == TN_OK) || !error ? status
                                                        : blame_getter(type, property, error);
        }
        tn_leave(frame);
    }
    return get_in_full(object, property, value, error);
}

// This enters and leaves as tn_enter and tn_leave do, but without their slow paths, which may wait
// or run users' code. Whatever needs attention meanwhile gets it when the thread's next call ends.
bool tn_object_try_get(tn_object* object, tn_quark property, tn_value* value) noexcept {
    const Class* const of = object && value ? Class::find(object->gate) : nullptr;
    tn_frame* const frame = tn_this_thread.top;
    if (!of || of->is_proxy || !can_push_quickly(frame) || attention_bits() != 0) return false;
    push_frame_at(frame, object->gate, object);
    const bool has_read =
        !is_closed(*object->gate) && load_data_member(*of, object->state, property, *value);
    __atomic_store_n(&tn_this_thread.top, frame, __ATOMIC_RELEASE);
    return has_read;
}

tn_status tn_object_set(tn_object* object, const char* property, tn_value value,
                        tn_error** error) noexcept {
    return guard(error, [&] { set_property(Entry(Object::from(object)), property, value); });
}

tn_status tn_object_set_text(tn_object* object, const char* property, const char* text,
                             tn_error** error) noexcept {
    return guard(error, [&] {
        const Entry entry(Object::from(object));
        Access(entry, property).set_text(&require(text, "the text"));
    });
}

tn_status tn_object_notify(tn_object* object, const char* property, tn_error** error) noexcept {
    return guard(error, [&] {
        const Entry entry(Object::from(object));
        Access(entry, property).announce();
    });
}
