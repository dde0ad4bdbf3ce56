// A layout is a definition joined with all that it inherits: where its data lies, its members and
// its class struct. build.cpp makes it when the type is first used, and its finalisers run when the
// last reference to it goes.
#pragma once

#include <atomic>
#include <cstdlib>
#include <list>
#include <memory>

#include <tenon/class.h>

#include "gate/turn.hpp"
#include "lifetime/owner.hpp"
#include "type/members.hpp"
#include "type/storage.hpp"
#include "value/adapter.hpp"

namespace tenon::core {

// A type and its ancestors. A reload never changes the ancestry of a class that has objects.
struct Ancestry {
    struct Ancestor : Keyed {
        const tn_type* type;
        std::size_t level;
    };

    // Returns null if no ancestor has that name. If two do, it returns the more derived one.
    const Ancestor* find(tn_quark name) const noexcept { return find_keyed(index, name); }

    std::vector<const tn_type*> types; // The root comes first.
    std::vector<Ancestor> nodes;
    HashIndex<const Ancestor> index;
};

// Guards every layout's `children`, the layouts that derive directly from it. It is also held while
// an interface is added to a layout and its descendants.
extern TN_HIDDEN constinit Mutex hierarchy_mutex;

// Once built, a layout changes only by gaining interfaces. Readers need no lock even for that.
class Layout final : public Counted {
public:
    // Holds what building the class, or adding one interface to it later, has set up. Destroying it
    // runs the finalisers in reverse order.
    struct Setup {
        struct Finaliser {
            HookPair::Hook hook;
            void* target;
        };

        ~Setup();

        // These pin the other plugins whose code the class runs. They come first in the struct so
        // that they are destroyed last.
        std::list<Pin> pins;
        // Retains the layouts of the parent and of the types that declare the class's interfaces.
        std::vector<SharedPtr<Layout>> bases;
        // The definition of the interface that was added later, or null for the class's first
        // setup.
        std::shared_ptr<const Definition> addition;
        bool is_added_by_host = false;
        std::list<tn_table> tables;
        std::vector<Finaliser> finalisers;

        // For each interface that this class implements but no type declares, this points to the
        // registry's count of that interface's implementers. While the count is above zero, the
        // registry refuses to give the interface prerequisites or signals. ~Setup() decrements each
        // count.
        std::vector<std::atomic<std::size_t>*> undeclared_counts;
    };

    // Every table of a declared interface points to this, and so leads back to the interface.
    struct Declaration : InterfaceDeclaration {
        Layout* layout = nullptr;
    };

    struct FreeClassStruct {
        void operator()(tn_class* memory) const noexcept { std::free(memory); }
    };

    Layout(Owner* owner, std::shared_ptr<const Definition> definition);
    ~Layout() override;

    static Layout& of(const tn_class& klass) noexcept {
        return *static_cast<Layout*>(klass.reserved);
    }

    // Returns the layout of the type that declares the table's interface, or null if none does.
    static Layout* declarer_of(const tn_table& table) noexcept {
        return table.declaration ? static_cast<const Declaration*>(table.declaration)->layout
                                 : nullptr;
    }

    const Definition& definition() const noexcept { return *definition_; }
    const std::shared_ptr<const Definition>& shared_definition() const noexcept {
        return definition_;
    }
    const std::string& name() const noexcept { return definition_->name; }
    Owner& owner() const noexcept { return *owner_; }

    // Returns the number of the type's ancestors, which is also the type's own index in
    // `storage.levels`.
    std::size_t level() const noexcept { return storage.levels.size() - 1; }
    const Layout& ancestor(std::size_t at_level) const noexcept;

    // Returns true if `base` is the name of this type, of an ancestor, or of an interface that the
    // type implements.
    bool is(tn_quark base) const noexcept { return ancestry->find(base) || members.table(base); }

    // Finds a method by name. The name may be qualified by an interface or an ancestor, as in
    // "demo.Counter.add". Fails if the name matches no method or several.
    Members::BoundMethod require_method(std::string_view wanted) const;

    // These add and drop a user's reference to the class, or to an interface's default table, which
    // also keeps the plugin mapped. Call retain_and_pin() inside the class's gate.
    void retain_and_pin();
    void release_and_unpin() noexcept;

    Storage storage;
    Members members{storage};
    std::shared_ptr<const Ancestry> ancestry;
    Layout* parent = nullptr;
    std::uint32_t traits = 0;
    ValueTable values;

    // If the constructor and destructor of a single type in the ancestry are all that an object's
    // state needs, this points to that type's level. Otherwise it is null.
    const Level* sole_level = nullptr;

    // Each flag says whether the type or any of its ancestors has that hook.
    struct {
        bool post_init = false;
        bool start_or_stop = false;
        bool save = false;
        bool restore = false;
    } hooks;

    // The type's class struct, or null if the type lacks TN_TRAIT_CLASSED.
    std::unique_ptr<tn_class, FreeClassStruct> klass;
    std::size_t class_size = sizeof(tn_class);
    Declaration declaration; // Filled in only if the type is an interface.

    // The first Setup holds what building the class has made. Each interface that is added later
    // appends another Setup, while the adding thread holds a Turn on `adding_interface`.
    std::list<Setup> setups{1};
    Turnstile adding_interface;

    // The text of each number, enumerator and string in the state of the first object, just after
    // its construction. A reload compares them to report changed defaults. The thread that sets
    // `is_noting_first_values` writes them, and others read them only behind the closed gate.
    mutable std::atomic<bool> is_noting_first_values = false;
    mutable std::map<tn_quark, std::string> first_values;

    // The adapters for callers whose signatures differ from those of the class's methods.
    mutable Adapters adapters;

    std::list<Layout*> children TENON_GUARDED_BY(hierarchy_mutex);
    std::optional<std::list<Layout*>::iterator> among_siblings TENON_GUARDED_BY(hierarchy_mutex);

private:
    SharedPtr<Owner> owner_;
    std::shared_ptr<const Definition> definition_;

    Mutex user_pins_mutex_;
    std::list<Pin> user_pins_ TENON_GUARDED_BY(user_pins_mutex_);
};

} // namespace tenon::core
