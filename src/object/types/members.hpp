// A class's methods, properties and signals by name, inherited ones too.
#pragma once

#include <list>
#include <vector>

#include "object/types/shortcuts.hpp"
#include "object/types/table.hpp"

namespace tenon::core {

class Members {
public:
    // `offset` leads from an object's state to what the code gets.
    struct BoundMethod : Keyed {
        Callable callable;
        std::ptrdiff_t offset;
        bool ambiguous = false; // Another interface gives the name another signature.
    };

    struct BoundProperty : Keyed {
        void* data(void* state) const noexcept { return static_cast<char*>(state) + offset; }

        const Property* property;
        std::size_t level;
        std::ptrdiff_t offset;
    };

    struct ClassHandler {
        Callable callable;
        std::size_t level;
        const ClassHandler* replaced;
    };

    struct BoundSignal : Keyed {
        const Signal* signal;
        std::size_t level;
        bool is_built_in;
        bool has_result = signal->shape->part().form != Shape::Form::Void;
        const ClassHandler* first = nullptr;
        const ClassHandler* last = nullptr;
    };

    explicit Members(const Layout& layout) noexcept : layout_(layout) {}

    // The two halves of building. The first runs none of the type's code.
    void inherit();
    void index_methods(const std::vector<const tn_table*>& tables);

    // Adding an interface, in two steps of which only the first can fail. They do nothing if it has
    // the interface. Writers need a lock of their own, across both.
    struct Addition;
    Addition prepare_table(const tn_table& added);
    void add_table(Addition addition) noexcept;

    // Null if there is none.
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

    // Takes a qualified name too, and fails with a reason.
    BoundMethod require_method(std::string_view wanted) const;
    [[noreturn]] void no_signal(std::string_view wanted) const;

    std::ptrdiff_t offset_of(std::size_t level) const noexcept;

    // In the order of their addition, which puts a parent's first.
    std::vector<const tn_table*> tables() const;
    const tn_table& own_methods() const noexcept { return own_methods_; }
    const std::list<BoundProperty>& properties() const noexcept { return properties_; }
    const std::list<BoundSignal>& signals() const noexcept { return signals_; }
    const ClassShortcuts& shortcuts() const noexcept { return shortcuts_; }

private:
    // A list that readers walk without a lock.
    struct BoundTable : Keyed {
        const tn_table* table = nullptr;
        const BoundTable* earlier = nullptr;
    };

    void inherit_methods();
    void inherit_properties();
    void inherit_signals();
    void add_handlers(const std::vector<Method>& handlers,
                      const ClassHandler* BoundSignal::* stage);
    void index_shortcuts();
    void link_table(const tn_table& table);
    BoundMethod& index_method(std::string_view name, const tn_table::Entry& entry);

    const Layout& layout_;
    HashIndex<BoundMethod> method_index_;
    HashIndex<const BoundProperty> property_index_;
    HashIndex<BoundSignal> signal_index_;
    HashIndex<const BoundTable> table_index_;
    std::atomic<const BoundTable*> last_table_ = nullptr;

    tn_table own_methods_;
    std::list<BoundTable> tables_;
    std::list<BoundMethod> methods_;
    std::list<BoundProperty> properties_;
    std::list<BoundSignal> signals_;
    std::list<ClassHandler> handlers_;
    ClassShortcuts shortcuts_;
    std::vector<tn_shortcut> shortcut_entries_[3];
};

struct Members::Addition {
    std::list<BoundTable> table;
    std::list<BoundMethod> methods;
};

// The signals that every object has.
struct BuiltInSignals {
    BuiltInSignals();

    Signal notify;
    Signal destroyed;
};

} // namespace tenon::core
