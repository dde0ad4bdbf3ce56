// A class: a definition in use, with its gate, its objects and its callers' bindings.
#pragma once

#include <cstring>
#include <list>
#include <memory>
#include <mutex>

#include "base/platform/barrier.hpp"
#include "base/turn.hpp"
#include "object/code/entry.hpp"
#include "object/code/owner.hpp"
#include "object/instances/pool.hpp"
#include "object/instances/roster.hpp"
#include "object/types/layout.hpp"
#include "object/types/view.hpp"

namespace tenon::core {

// A reload gives a class another owner, definition and layout, so read those only inside its gate.
class Class final : public tn_gate {
public:
    // New slots for one binding.
    struct Rebinding {
        tn_slot* target;
        std::vector<tn_slot> slots;
    };

    // How to build and destroy an object that lies in its cell and has one level of code. That is
    // most objects, and this is all that they need to read.
    struct Recipe {
        std::atomic<bool> applies = false;
        StateHook construct = nullptr;
        StateHook destroy = nullptr;
        std::size_t prefix = 0;
        std::size_t size = 0;
        std::ptrdiff_t offset = 0; // Of what the two hooks get, from the start of the cell.
    };

    Class(Owner& owner, std::shared_ptr<const Definition> definition, tn_type& of_type);
    Class(Owner& owner, Layout& built_in);
    ~Class();

    static Class& of(const tn_gate* gate) noexcept {
        return *static_cast<Class*>(const_cast<tn_gate*>(gate));
    }
    static Class& of(const tn_object& object) noexcept { return of(object.gate); }

    Owner& owner() const noexcept { return *owner_; }
    const Definition& definition() const noexcept { return *definition_; }
    const std::shared_ptr<const Definition>& shared_definition() const noexcept {
        return definition_;
    }

    // A class with objects has been built.
    Layout* peek() const noexcept { return layout_.load(std::memory_order_acquire); }
    Layout& layout() const noexcept { return *layout_.load(std::memory_order_relaxed); }
    Layout& build() { return TN_LIKELY(peek()) ? layout() : build_once(); }

    // These two need a built class, but no gate. The second is null until bind() has succeeded.
    const Ancestry& ancestry() const noexcept { return *ancestry_; }
    const tn_slot* find_binding(const tn_view& view, std::size_t level) const noexcept;

    // To the methods of the ancestor at `level`, which may be the class itself.
    const tn_slot* bind(const tn_view& view, std::size_t level);

    // Fails if `next` lacks something that a caller has bound.
    std::vector<Rebinding> match_bindings(const Layout& next);

    // Takes the code of `next`, and gives back the old layout and slots, with which that can be
    // undone. The gate must be closed, until end_trial() has matched the bindings that were made
    // meanwhile with whichever code has stayed.
    SharedPtr<Layout> redefine(Layout& next, std::vector<Rebinding>& rebindings) noexcept;
    void end_trial() noexcept;

    // The rest must be called inside the gate.

    // An object with one reference and a zeroed state, not yet constructed.
    Object& allocate();
    Object& allocate_by_recipe();

    // The same for the library's own states, which it builds and ends in the cell itself.
    Object& take_header();
    void free_header(Object& object) noexcept;

    // Ends the state, whether built or not, and gives up the caller's reference.
    void destroy(const Entry& entry, Object& object) noexcept;

    // Zeroed. It lies in the object's own cell if that is vacant and large enough.
    void* allocate_state(Object& object, const Storage& storage) const;
    static void free_state(Object& object, void* state, const Storage& storage) noexcept;

    tn_shortcuts getters{}; // Like the gate's `methods`, those of the layout.
    tn_shortcuts signals{};
    bool has_class_handlers = false;
    Recipe recipe;
    Pool pool;
    const std::string name;
    const tn_quark quark = intern(name);
    tn_type* const type; // Null for the classes of functions, boxes and tasks.
    tn_runtime* const runtime;
    const std::uint32_t dispatch_type = 0;
    std::atomic<std::size_t> pending_work = 0; // Of its objects; see PendingWork.
    Roster roster;

private:
    struct Binding {
        Binding(const tn_view& of, std::size_t at, std::vector<tn_slot> matched, bool on_trial)
            : hash(of.hash + at), view(&of), level(at), slots(std::move(matched)),
              is_on_trial(on_trial) {}

        std::size_t hash;
        const tn_view* view;
        std::size_t level;
        std::vector<tn_slot> slots;
        bool is_on_trial;
        std::atomic<bool> is_revoked = false;
    };

    void cache(const Binding& binding) noexcept;
    Layout& build_once();
    void start_with(Layout& built) noexcept;
    void take_layout(Layout& next) noexcept;
    void destroy_in_full(const Entry& entry, Object& object) noexcept;
    void finish_destroying(Object& object) noexcept;
    void release_header(Object& object) noexcept;
    TN_SLOW void free_stray(Object& object) noexcept;
    void note_change(Pool::Cache& cache) const noexcept {
        light_barrier();
        if (TN_UNLIKELY(owner_->is_withdrawn())) owner_->settle(cache);
    }

    Owner* owner_;
    std::atomic<Layout*> layout_ = nullptr; // Retained.
    std::shared_ptr<const Definition> definition_;
    std::shared_ptr<const Ancestry> ancestry_;
    Turnstile building_;

    HashIndex<const Binding> binding_index_;
    std::mutex bindings_mutex_;
    std::list<Binding> bindings_;
    bool is_on_trial_ = false;
};

// The layout of the object that a call has entered.
inline const Layout& layout_of(const Entry& entry) noexcept {
    return Class::of(entry.frame().gate).layout();
}

TN_INLINE Object& Class::take_header() {
    Pool::Cache& cache = pool.cache();
    Object& object = pool.take(cache);
    note_change(cache);
    object.gate = this;
    object.extras = nullptr;
    object.references.store(1, std::memory_order_relaxed);
    object.set_phase(Object::Phase::Building);
    return object;
}

TN_INLINE Object& Class::allocate_by_recipe() {
    Object& object = take_header();
    char* const cell = static_cast<char*>(object.inline_state());
    const std::size_t size = recipe.size;
    object.state = cell + recipe.prefix;
    TENON_UNPOISON(cell, size);
    // Cells are whole words. For so few of them, a call of memset would cost more than the stores.
    for (std::size_t at = 0; at < size; at += 8) {
        std::memset(cell + at, 0, 8);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    return object;
}

TN_INLINE void Class::destroy(const Entry& entry, Object& object) noexcept {
    char* const cell = static_cast<char*>(object.inline_state());
    if (TN_UNLIKELY(!recipe.applies.load(std::memory_order_relaxed) || !object.is_live() ||
                    object.state != cell + recipe.prefix || object.find_extras()))
        return destroy_in_full(entry, object);
    object.set_phase(Object::Phase::Dead);
    if (recipe.destroy) {
        recipe.destroy(cell + recipe.offset);
        entry.report();
        if (TN_UNLIKELY(object.find_extras())) return finish_destroying(object);
    }
    TENON_POISON(cell, recipe.size);
    free_header(object);
}

TN_INLINE void Class::free_header(Object& object) noexcept {
    object.references.store(0, std::memory_order_relaxed);
    const tn_status status = guard(nullptr, [&] {
        Pool::Cache& cache = pool.cache();
        pool.give_back(cache, object);
        note_change(cache);
    });
    if (TN_UNLIKELY(status != TN_OK)) free_stray(object);
}

} // namespace tenon::core
