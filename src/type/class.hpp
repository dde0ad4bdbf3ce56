// A Class is the run-time form of a loaded type. It allocates the type's objects (it is their
// Arena). It also holds their current Layout, which is the type joined with all that it inherits,
// and the arrays of methods that callers have looked up (Bindings).
#pragma once

#include <memory>

#include "lifetime/entry.hpp"
#include "type/bindings.hpp"
#include "type/layout.hpp"
#include "type/type.hpp"

namespace tenon::core {

// A reload replaces a class's owner, definition and layout. Read those only within a call that has
// entered the class's gate, since a reload waits for such calls.
class Class final : public Arena {
public:
    // Most objects have a state small enough to lie directly after their header, one constructor
    // and one destructor, and no hooks. This struct holds all that the fast paths need to create
    // and destroy such an object. `applies` is true if the class is of that kind.
    struct SimpleState {
        std::atomic<bool> applies = false;
        StateHook construct = nullptr;
        StateHook destroy = nullptr;
        std::size_t prefix = 0; // The bytes of private data that lie before the state.
        std::size_t size = 0;   // The bytes of private data and state, rounded up to whole words.
        // `construct` and `destroy` take a pointer to this many bytes from the state pointer.
        std::ptrdiff_t offset = 0;
    };

    Class(Owner& owner, std::shared_ptr<const Definition> definition, tn_type& of_type,
          Deleter deletes);
    ~Class() override;

    // These return the class of a gate, of an object or of a running call. The argument must not
    // belong to a function, a box or a task, since those have no class.
    static Class& of(const tn_gate* gate) noexcept { return static_cast<Class&>(Arena::of(gate)); }
    static Class& of(const tn_object& object) noexcept { return of(object.gate); }
    static Class& of(const Entry& entry) noexcept { return of(entry.frame().gate); }

    // Returns the class that `gate` belongs to, or null if the gate is for functions, boxes or
    // tasks.
    static Class* find(const tn_gate* gate) noexcept {
        return TN_LIKELY(Arena::of(gate).kind == Kind::Instances) ? &of(gate) : nullptr;
    }

    Owner& owner() const noexcept { return Owner::of(*this); }
    const Definition& definition() const noexcept { return *definition_; }
    const std::shared_ptr<const Definition>& shared_definition() const noexcept {
        return definition_;
    }

    // Returns the class's layout, or null until the class has been built; see build.hpp.
    Layout* peek() const noexcept { return layout_.load(std::memory_order_acquire); }

    // layout() and ancestry() require that the class has been built, which is true of any class
    // that has objects. A reload never changes the ancestry, so it may be read without entering the
    // gate.
    Layout& layout() const noexcept { return *layout_.load(std::memory_order_relaxed); }
    const Ancestry& ancestry() const noexcept { return *ancestry_; }

    void set_first_layout(Layout& built) noexcept;

    // Switches the class to a reload's new code: the layout `next`, with its owner and its
    // definition. Returns the old layout; passing that to a second call undoes the switch. The
    // class's gate must be closed.
    SharedPtr<Layout> replace_layout(Layout& next) noexcept;

    // These are copied from the layout, so that the fastest paths need not follow a pointer to it.
    tn_shortcuts getters = no_shortcuts;
    tn_shortcuts signals = no_shortcuts;
    bool has_class_handlers = false;
    SimpleState simple;

    // This gets a number that no class has had before, whenever the class gets another layout.
    std::atomic<std::uint64_t> revision = 0;

    tn_type& type;
    // The tn_dispatch_type of a built-in type such as a queue or a source; zero for other types.
    const std::uint32_t dispatch_type;
    const bool is_proxy; // The objects stand for objects in another process.
    Bindings bindings{*this};
    Turnstile building;

private:
    void take_layout(Layout& next) noexcept;

    std::atomic<Layout*> layout_ = nullptr; // The class owns one reference to this layout.
    std::shared_ptr<const Definition> definition_;
    std::shared_ptr<const Ancestry> ancestry_;
};

// Returns the layout of the object that a call has entered, which must be an instance of a type.
inline const Layout& layout_of(const Entry& entry) noexcept { return Class::of(entry).layout(); }

// Like layout_of(), but also accepts a call on a function or a box, for which it returns a layout
// with no members and no ancestors.
const Layout& layout_or_empty(const Entry& entry);

// Returns the classes of `owner`, a loaded plugin or the host. They stay valid until that owner is
// unloaded or replaced.
std::vector<Class*> classes_of(const Owner& owner);

} // namespace tenon::core
