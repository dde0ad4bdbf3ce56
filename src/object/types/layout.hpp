// A layout: a definition joined with all that it inherits. This is the "class" of the C API, which
// is built when its type is first used and finalised when the last reference to it goes.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

#include <tenon/class.h>
#include <tenon/type.h>

#include "base/turn.hpp"
#include "object/code/owner.hpp"
#include "object/types/members.hpp"
#include "object/types/storage.hpp"

namespace tenon::core {

class Entry;

// A type and its ancestors. Objects keep theirs through a reload.
struct Ancestry {
    struct Ancestor : Keyed {
        const tn_type* type;
        std::size_t level;
    };

    // The nearest, if two plugins' types of that name are both ancestors.
    const Ancestor* find(tn_quark name) const noexcept { return find_keyed(index, name); }

    std::vector<const tn_type*> types; // Root first.
    std::vector<Ancestor> nodes;
    HashIndex<const Ancestor> index;
};

// Immutable, but for interfaces that are added later; readers need no lock for those either.
class Layout final : public Counted {
public:
    // Runs the class's initialisers. Call inside its gate.
    static SharedPtr<Layout> build(Class& of);

    // For functions and boxes, which have no type. It is immortal.
    static Layout& built_in(const char* name, Extent state, StateHook destructor);

    static Layout& of(const tn_class& klass) noexcept {
        return *static_cast<Layout*>(klass.reserved);
    }

    ~Layout() override;

    const Definition& definition() const noexcept { return *definition_; }
    const std::shared_ptr<const Definition>& shared_definition() const noexcept {
        return definition_;
    }
    const std::string& name() const noexcept { return definition_->name; }
    std::size_t level() const noexcept { return storage.levels.size() - 1; }
    const Layout* parent() const noexcept { return parent_; }
    const Layout& ancestor(std::size_t at_level) const noexcept;
    Owner& owner() const noexcept { return *owner_; }
    const tn_class* klass() const noexcept { return klass_.get(); } // Null unless it is classed.

    // Whether it has that name, an ancestor of that name, or that interface.
    bool is(tn_quark base) const noexcept { return ancestry->find(base) || members.table(base); }

    // For this class and its descendants. The code of `added` belongs to `author`. Call inside the
    // class's gate.
    void add_interface(Class& of, std::shared_ptr<const Definition> added, Owner& author);

    // Whether the host has added an interface, which a reload would lose.
    bool is_extended() const noexcept { return extended_; }

    // For references that users hold. The first needs the gate.
    void retain_and_pin();
    void release_and_unpin() noexcept;

    Storage storage;
    Members members{*this};
    std::shared_ptr<const Ancestry> ancestry;
    std::uint32_t traits = 0;
    ValueTable values;

    // Set if building and destroying a state takes no more than this level's two functions.
    const Level* sole_level = nullptr;

    // Whether any level has them.
    struct {
        bool post_init = false;
        bool start_or_stop = false;
        bool save = false;
        bool restore = false;
    } life;

private:
    struct FreeClass {
        void operator()(tn_class* klass) const noexcept { std::free(klass); }
    };

    // What building the class, or adding one interface to it, has set up. It is undone as a whole.
    struct Part {
        struct Finaliser {
            HookPair::Hook hook;
            void* target;
        };

        ~Part();

        std::list<Pin> pins; // On the other plugins whose code it runs. They go last.
        std::vector<SharedPtr<Layout>> bases;
        std::shared_ptr<const Definition> addition;
        std::list<tn_table> tables;                        // An interface has one: the default.
        std::vector<std::atomic<std::size_t>*> undeclared; // The counts that it has raised.
        std::vector<Finaliser> finalisers;
    };

    Layout(Owner* owner, std::shared_ptr<const Definition> definition);

    // In layout.cpp.
    Layout& use(const Entry& base);
    void inherit(Class& of);
    void check_derivable() const;
    void check_contents() const;
    void find_sole_level() noexcept;
    void make_class(const tn_type& type);
    void initialise(Class& of, const HookPair& hooks, void* target);

    // In interfaces.cpp.
    void declare_interface(Class& of);
    tn_table& start_table(Class& of, tn_quark interface);
    void check_prerequisites(const tn_table& table,
                             const std::vector<Implementation>& beside) const;
    void initialise(Class& of, const HookPair& hooks, tn_table& table);
    void fill_table(Class& of, tn_table& table, const Implementation& implementation);
    std::vector<tn_table*> start_tables(Class& of);
    void finish_tables(Class& of, const std::vector<tn_table*>& started);
    void join_hierarchy(const std::vector<tn_table*>& started);
    void leave_hierarchy() noexcept;
    std::vector<const tn_table*> inherited_tables() const;
    std::vector<Layout*> with_descendants();

    SharedPtr<Owner> owner_;
    std::shared_ptr<const Definition> definition_;
    Layout* parent_ = nullptr;
    std::unique_ptr<tn_class, FreeClass> klass_;
    std::size_t class_size_ = sizeof(tn_class);
    std::list<Part> parts_{1};

    std::vector<tn_quark> prerequisites_; // Of an interface, transitively.
    tn_quark required_class_ = 0;

    Turnstile adding_;
    std::atomic<bool> extended_ = false;

    // All layouts share one mutex for these.
    std::list<Layout*> children_;
    std::optional<std::list<Layout*>::iterator> among_siblings_;

    std::mutex user_pins_mutex_;
    std::list<Pin> user_pins_;
};

} // namespace tenon::core
