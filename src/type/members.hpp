// Finds a class's methods, properties and signals by name, including those that it inherits.
#pragma once

#include <list>
#include <vector>

#include "type/shortcuts.hpp"
#include "type/storage.hpp"
#include "type/table.hpp"

namespace tenon::core {

class Members {
public:
    // A method as one class has it. In BoundMethod and BoundProperty, `offset` is added to an
    // object's state pointer to give the pointer that the member's code takes.
    struct BoundMethod : Keyed {
        Callable callable;
        std::ptrdiff_t offset;
        // True if two interfaces have methods of this name with different signatures.
        bool ambiguous = false;
    };

    struct BoundProperty : Keyed {
        void* data(void* state) const noexcept { return static_cast<char*>(state) + offset; }

        const Property* property;
        std::size_t level;
        std::ptrdiff_t offset;
    };

    // A handler that a type gives for a signal, or an interface's default handler, whose `level` is
    // tn_table::no_level. `replaced` is the inherited or default handler that it overrides, or
    // null.
    struct ClassHandler {
        Callable callable;
        std::size_t level;
        const ClassHandler* replaced;
        tn_quark interface; // The interface whose default handler this is, or zero.
    };

    // A signal as one class has it. A type and several interfaces may all declare one signal.
    // `signal` is then the declaration whose accumulator applies, or else the first one.
    struct BoundSignal : Keyed {
        const Signal* signal;
        // The depth of the type that declares the signal, or tn_table::no_level if only interfaces
        // declare it.
        std::size_t level;
        bool is_built_in;
        bool has_result = signal->shape->part().form != Shape::Form::Void;
        const ClassHandler* first = nullptr;
        const ClassHandler* last = nullptr;
        tn_quark interface = 0; // The interface that `signal` belongs to, or zero for a type.
    };

    explicit Members(const Storage& storage) noexcept : storage_(storage) {}

    // Collects the properties, the signals and the methods outside any interface, both those
    // inherited from `parent` and those that the type itself defines. `parent` is null for a root
    // type.
    void inherit(const Members* parent, bool is_instantiable);

    // Gives a class that is being built the signals of an interface, whose own members are
    // `interface`. Does nothing if the class has them already. Fails if a name clashes.
    void adopt_signals(const Members& interface);

    // Adds the type's own first and last handlers. Call this after adopt_signals(), since they may
    // be for an interface's signals.
    void add_class_handlers();

    // Indexes all methods by name. `tables` has the class's table of methods for each interface.
    // Call this last, once the class's initialisers have filled those tables.
    void index_methods(const std::vector<const tn_table*>& tables);

    // These add an interface to a finished class in two steps: prepare_table() allocates all that
    // is needed, so that add_table() cannot fail. They do nothing if the class already has the
    // interface. The caller must hold other writers off from the first call until the second
    // returns. `interface` has the members of the type that declares the interface, or is null.
    struct Addition;
    Addition prepare_table(const tn_table& added, const Members* interface);
    void add_table(Addition addition) noexcept;

    // table(), method(), property() and signal() look a name up, and return null if the class has
    // no such member. They need no lock.
    const tn_table* table(tn_quark interface) const noexcept {
        const BoundTable* const found = find_keyed(table_index_, interface);
        return found ? found->table : nullptr;
    }
    const BoundMethod* method(tn_quark name) const noexcept {
        return find_keyed(method_index_, name);
    }
    const BoundProperty* property(tn_quark name) const noexcept {
        return find_keyed(property_index_, name);
    }
    const BoundSignal* signal(tn_quark name) const noexcept {
        return find_keyed(signal_index_, name);
    }

    // Throws the error for the unknown signal `wanted`, suggesting signals with similar names.
    [[noreturn]] void no_signal(std::string_view wanted) const;

    std::ptrdiff_t offset_of(std::size_t level) const noexcept;

    // Returns the tables of the interfaces, in the order in which they were added.
    std::vector<const tn_table*> tables() const;

    // Returns the name of the method or the property whose code is at `code`, or an empty string.
    std::string_view name_of_code(const void* code) const noexcept;

    const tn_table& own_methods() const noexcept { return own_methods_; }
    const std::list<BoundProperty>& properties() const noexcept { return properties_; }
    // Returns all the signals, including those of interfaces that were added later.
    std::vector<const BoundSignal*> signals() const;
    bool has_class_handlers() const noexcept;
    const ClassShortcuts& shortcuts() const noexcept { return shortcuts_; }

private:
    // One interface's table of methods. BoundTables form a linked list, newest first, which readers
    // walk without a lock.
    struct BoundTable : Keyed {
        const tn_table* table = nullptr;
        const BoundTable* earlier = nullptr;
        // The signals that the interface brought, if it was added to a finished class.
        std::vector<BoundSignal> signals{};
    };

    const Definition& definition() const noexcept { return *storage_.levels.back().definition; }
    std::size_t level() const noexcept { return storage_.levels.size() - 1; }

    void inherit_methods(const Members* parent);
    void inherit_properties();
    void inherit_signals(const Members* parent, bool is_instantiable);
    void declare_signal(const Signal& declared);
    void merge_signal(BoundSignal& known, const BoundSignal& declared) const;
    std::vector<BoundSignal> signals_to_add(const Members& interface) const;
    void add_handlers(const std::vector<Method>& handlers,
                      const ClassHandler* BoundSignal::* stage);
    void index_shortcuts();
    void link_table(const tn_table& table);
    BoundMethod& index_method(std::string_view name, const tn_table::Entry& entry);

    const Storage& storage_;
    HashIndex<BoundMethod> method_index_;
    HashIndex<const BoundProperty> property_index_;
    HashIndex<BoundSignal> signal_index_;
    HashIndex<const BoundTable> table_index_;
    std::atomic<const BoundTable*> last_table_ = nullptr;

    tn_table own_methods_;
    std::list<BoundTable> tables_;
    std::list<BoundMethod> methods_;
    std::list<BoundProperty> properties_;
    // The signals that the class was built with, and the interfaces that contributed to them.
    // Neither changes once the class is built.
    std::list<BoundSignal> signals_;
    std::vector<const Members*> adopted_;
    std::list<ClassHandler> handlers_;
    ClassShortcuts shortcuts_;
    std::vector<tn_shortcut> shortcut_entries_[3];
};

struct Members::Addition {
    std::list<BoundTable> table;
    std::list<BoundMethod> methods;
};

// These are the two signals that every object has.
struct BuiltInSignals {
    BuiltInSignals();

    Signal notify;
    Signal destroyed;
};

} // namespace tenon::core
