#include "object/instances/property.hpp"

#include <tenon/property.h>

#include "base/suggest.hpp"
#include "object/instances/state.hpp"
#include "object/signals/emission.hpp"
#include "object/tree/path.hpp"
#include "object/types/class.hpp"
#include "object/values/arguments.hpp"
#include "object/values/convert.hpp"
#include "object/values/parse.hpp"

namespace tenon::core {
namespace {

// What one name means on one object: something of its class's, or of its own.
class Access {
public:
    Access(const Entry& entry, const char* name)
        : entry_(entry), object_(*static_cast<Object*>(entry.frame().object)),
          class_(Class::of(object_)), name_(&require(name, "the property's name")),
          declared_(class_.layout().members.property(find_quark(name_))) {
        if (declared_) return;
        Extras* const extras = object_.find_extras();
        const std::lock_guard lock(tree_mutex);
        const Node::Slot* const slot = extras ? extras->node.find(name_) : nullptr;
        if (!slot) no_property(extras);
        own_ = slot->clone();
    }

    OwnedValue get() const {
        return explain([&] { return fmt::format("cannot get {}.{}", class_.name, name_); },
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
        changing([&] { store(value); });
    }

    void set_text(std::string_view text) const {
        changing(
            [&] { store((is_link() ? OwnedValue::string(text) : parse(text, shape())).get()); });
    }

private:
    const Property& property() const noexcept { return *declared_->property; }
    tn_member_kind kind() const noexcept { return declared_ ? property().kind : own_.kind; }
    bool is_link() const noexcept {
        return kind() == TN_MEMBER_LINK || kind() == TN_MEMBER_WEAK_LINK;
    }
    const Shape& shape() const noexcept { return declared_ ? *property().shape : *own_.shape; }

    template <class Change> void changing(Change change) const {
        explain([&] { return fmt::format("cannot set {}.{}", class_.name, name_); },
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
            value = (converted = convert(value, shape(), class_.runtime)).get();
        if (declared_) check_range(property(), value);
        if (declared_)
            write_property(property(), declared_->data(object_.state), value);
        else if (own_.setter.handle())
            call_function(*own_.setter.handle(), &value);
        else
            replace(OwnedValue::copy(value), {});
    }

    OwnedValue link_path() const {
        Extras* const extras = object_.find_extras();
        const std::lock_guard lock(tree_mutex);
        const Node::Slot* const slot = extras ? extras->node.find(name_) : nullptr;
        return OwnedValue::string(slot && slot->target ? canonical_path(*slot->target) : "");
    }

    void set_link(tn_value value) const {
        Object::whole(&object_);
        OwnedValue target;
        if (tn_value_kind(value) != TN_KIND_STRING)
            target = convert(value, shape());
        else if (tn_value_size(value) > 0)
            target = resolve(*class_.runtime, text_of(value), shape().subject);

        if (target.handle() && Class::of(*target.handle()).runtime != class_.runtime)
            fail(TN_INVALID_ARGUMENT, "the {} belongs to another runtime",
                 Class::of(*target.handle()).name);

        const tn_value argument = target.get();
        if (declared_ && property().setter)
            run(property().setter, declared_->data(object_.state), &argument);
        else if (!declared_ && own_.setter.handle())
            call_function(*own_.setter.handle(), &argument);

        SharedPtr<Extras> extras(target.handle() ? &Extras::of(Object::whole(target.handle()))
                                                 : nullptr);
        replace(kind() == TN_MEMBER_LINK ? std::move(target) : OwnedValue(), std::move(extras));
    }

    // The old contents go with the parameters, after the lock.
    void replace(OwnedValue value, SharedPtr<Extras> target) const {
        Node& node = Extras::of(object_).node;
        const std::lock_guard lock(tree_mutex);
        Node::Slot* slot = node.find(name_);
        if (!slot && declared_) {
            slot = &node.slots[std::string(name_)];
            slot->kind = kind();
            slot->shape = &shape();
            slot->is_declared = true;
        }
        // A reload may have changed a declared link.
        if (!slot ||
            (declared_ ? !slot->is_declared : slot->kind != kind() || slot->shape != &shape()))
            fail(TN_WRONG_STATE, "the object has put something else under that name");
        std::swap(slot->value, value);
        std::swap(slot->target, target);
    }

    // Call with the tree locked.
    [[noreturn]] void no_property(const Extras* extras) const {
        std::vector<std::string_view> names;
        for (const Members::BoundProperty& each : class_.layout().members.properties())
            names.emplace_back(each.name());
        if (extras)
            for (const auto& [name, slot] : extras->node.slots)
                if (!slot.is_declared) names.emplace_back(name);
        fail(TN_NOT_FOUND, "{} has no property {}{}", class_.name, name_, suggest(name_, names));
    }

    const Entry& entry_;
    Object& object_;
    const Class& class_;
    const std::string_view name_;
    const Members::BoundProperty* const declared_;
    Node::Slot own_; // A copy. Empty for something of the class's.
};

TN_SLOW tn_status get_in_full(tn_object* object, const char* property, tn_value* value,
                              tn_error** error) noexcept {
    return guard(error, [&] {
        require(value, "the value");
        hand_over(Access(Entry(Object::from(object)), property).get(), value);
    });
}

// Takes the type's name as a quark, because the getter may have released the object.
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
    if (tn_frame* const frame = TN_LIKELY(object) ? tn_enter(object, nullptr) : nullptr;
        TN_LIKELY(frame)) {
        const Class& of = Class::of(*object);
        if (const tn_shortcut* const found = tn_shortcut_find(&of.getters, name, nullptr, 0);
            TN_LIKELY(found)) {
            const tn_quark type = of.quark;
            const tn_status status =
                tn_shortcut_call(frame, found, object->state, nullptr, value, error);
            return TN_LIKELY(status == TN_OK) || !error ? status
                                                        : blame_getter(type, property, error);
        }
        tn_leave(frame);
    }
    return get_in_full(object, property, value, error);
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
        const Access exists(entry, property);
        notify(entry, property);
    });
}

tn_status tn_object_freeze_notify(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] { Extras::of(Object::whole(object)).handlers.freeze(); });
}

tn_status tn_object_thaw_notify(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& frozen = Object::whole(object);
        const Entry entry(frozen);
        const auto thaw = [&] { return Extras::of(frozen).handlers.thaw(); };
        for (const std::string& each :
             explain([&] { return "cannot thaw " + Class::of(frozen).name; }, thaw))
            notify(entry, each);
    });
}
