// A class is a type's definition in use. It is the arena of the type's objects, and ties them to
// the layout that they now have and to their callers' bindings.
#pragma once

#include <memory>

#include "lifetime/entry.hpp"
#include "type/bindings.hpp"
#include "type/layout.hpp"
#include "type/type.hpp"

namespace tenon::core {

// A reload gives a class another owner, definition and layout, so read those only inside its gate.
class Class final : public Arena {
public:
    // Most objects have a state that fits in their cell, one constructor and one destructor, and no
    // hooks. Creating and destroying such an object reads only this.
    struct SimpleState {
        std::atomic<bool> applies = false;
        StateHook construct = nullptr;
        StateHook destroy = nullptr;
        std::size_t prefix = 0;    // The bytes of private data that lie before the state.
        std::size_t size = 0;      // The bytes of all the data, rounded up to whole words.
        std::ptrdiff_t offset = 0; // It leads from the data's start to what the two functions get.
    };

    Class(Owner& owner, std::shared_ptr<const Definition> definition, tn_type& of_type,
          Deleter deletes);
    ~Class() override;

    // For these three, the object or the frame must not be that of a function, a box or a task.
    static Class& of(const tn_gate* gate) noexcept { return static_cast<Class&>(Arena::of(gate)); }
    static Class& of(const tn_object& object) noexcept { return of(object.gate); }
    static Class& of(const Entry& entry) noexcept { return of(entry.frame().gate); }

    // Returns null for the arena of functions, boxes or tasks.
    static Class* find(const tn_gate* gate) noexcept {
        return TN_LIKELY(Arena::of(gate).kind == Kind::Instances) ? &of(gate) : nullptr;
    }

    Owner& owner() const noexcept { return Owner::of(*this); }
    const Definition& definition() const noexcept { return *definition_; }
    const std::shared_ptr<const Definition>& shared_definition() const noexcept {
        return definition_;
    }

    // Returns null until the class has been built; see build.hpp.
    Layout* peek() const noexcept { return layout_.load(std::memory_order_acquire); }

    // These two need a built class, which any class with objects is. The ancestry never changes, so
    // it may be read outside the gate.
    Layout& layout() const noexcept { return *layout_.load(std::memory_order_relaxed); }
    const Ancestry& ancestry() const noexcept { return *ancestry_; }

    void set_first_layout(Layout& built) noexcept;

    // Gives the class the owner, the definition and the layout of new code. Returns the old layout,
    // with which a second call undoes the first. The gate must be closed.
    SharedPtr<Layout> replace_layout(Layout& next) noexcept;

    // These are copied from the layout, so that the fastest paths need not follow a pointer to it.
    tn_shortcuts getters = no_shortcuts;
    tn_shortcuts signals = no_shortcuts;
    bool has_class_handlers = false;
    SimpleState simple;

    tn_type& type;
    const std::uint32_t dispatch_type; // It is zero except for queues, sources and their kin.
    Bindings bindings{*this};
    Turnstile building;

private:
    void take_layout(Layout& next) noexcept;

    std::atomic<Layout*> layout_ = nullptr; // The class holds a reference to it.
    std::shared_ptr<const Definition> definition_;
    std::shared_ptr<const Ancestry> ancestry_;
};

// Returns the layout of the object that a call has entered, which must be an instance of a type.
inline const Layout& layout_of(const Entry& entry) noexcept { return Class::of(entry).layout(); }

// Accepts a function or a box too, and gives it a layout that has no members and no ancestors.
const Layout& layout_or_empty(const Entry& entry);

// Returns the owner's classes. They stay valid while the owner is not withdrawn.
std::vector<Class*> classes_of(const Owner& owner);

} // namespace tenon::core
