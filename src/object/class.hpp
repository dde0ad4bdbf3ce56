// A class: a definition in use, with its gate, its objects and its callers' bindings.
#pragma once

#include <cstdlib>
#include <cstring>
#include <list>
#include <memory>
#include <mutex>

#include "base/platform/barrier.hpp"
#include "object/function.hpp"
#include "object/owner.hpp"
#include "object/pool.hpp"
#include "object/view.hpp"

namespace tenon::core {

// A reload gives a class another owner and definition, so read those only inside its gate.
class Class final : public tn_gate {
public:
    // New slots for one binding.
    struct Rebinding {
        tn_slot* target;
        std::vector<tn_slot> slots;
    };

    Class(Owner& owner, std::shared_ptr<const Definition> definition, tn_type* of_type);

    static Class& of(const tn_gate* gate) noexcept {
        return *static_cast<Class*>(const_cast<tn_gate*>(gate));
    }
    static Class& of(const tn_object& object) noexcept { return of(object.gate); }

    Owner& owner() const noexcept { return *owner_; }
    const Definition& definition() const noexcept { return *definition_; }
    const std::shared_ptr<const Definition>& shared_definition() const noexcept {
        return definition_;
    }

    // Null until bind() has succeeded. Needs no gate.
    const tn_slot* find_binding(const tn_view& view) const noexcept {
        const Binding* found = binding_index_.find(
            view.hash, [&](const Binding& other) { return other.view == &view; });
        return found ? found->slots.data() : nullptr;
    }
    const tn_slot* bind(const tn_view& view);

    // Fails if `next` lacks something that a caller has bound.
    std::vector<Rebinding> match_bindings(const Definition& next);

    // The gate must be closed.
    void redefine(Owner& owner, std::shared_ptr<const Definition> next,
                  const std::vector<Rebinding>& rebindings) noexcept;

    // The rest must be called inside the gate.

    // An object with one reference and a zeroed state, not yet constructed.
    Object& allocate();

    // Ends the state, whether built or not, and gives up the caller's reference.
    void destroy(Object& object) noexcept;

    // Zeroed. It lies in the object's own cell if that is vacant and large enough.
    void* allocate_state(Object& object, const Definition& definition) const;
    static void free_state(Object& object, void* state, const Definition& definition) noexcept;

    Pool pool;
    const std::string name;
    tn_type* const type; // Null for the classes of functions and boxes.
    tn_runtime* const runtime;

private:
    struct Binding {
        std::size_t hash;
        const tn_view* view;
        std::vector<tn_slot> slots;
    };

    static void* allocate_apart(const Definition& definition);
    void free_header(Object& object) noexcept;
    void note_change(Pool::Cache& cache) const noexcept {
        light_barrier();
        if (TN_UNLIKELY(owner_->is_withdrawn())) owner_->settle(cache);
    }

    Owner* owner_;
    std::shared_ptr<const Definition> definition_;
    HashIndex<const Binding> binding_index_;
    std::mutex bindings_mutex_;
    std::list<Binding> bindings_;
};

inline void* Class::allocate_state(Object& object, const Definition& definition) const {
    void* const cell = object.inline_state();
    const std::size_t size = definition.state_size;
    if (TN_UNLIKELY(object.state == cell || !pool.has_room_for(size, definition.state_alignment)))
        return allocate_apart(definition);
    TENON_UNPOISON(cell, (size + 7) / 8 * 8);
    // Cells are whole words. For so few of them, a call of memset would cost more than the stores.
    for (std::size_t at = 0; at < size; at += 8) {
        std::memset(static_cast<char*>(cell) + at, 0, 8);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    return cell;
}

inline void Class::free_state(Object& object, void* state, const Definition& definition) noexcept {
    if (state == object.inline_state())
        TENON_POISON(state, (definition.state_size + 7) / 8 * 8);
    else
        std::free(state);
}

TN_INLINE void Class::destroy(Object& object) noexcept {
    const Object::Phase phase = object.phase.load(std::memory_order_relaxed);
    if (phase != Object::Phase::Dead) {
        object.set_phase(Object::Phase::Dead);
        if (phase == Object::Phase::Live && definition_->destroy)
            definition_->destroy(object.state);
        if (Closures* closures = Closures::of(object)) closures->revoke();
        free_state(object, object.state, *definition_);
        if (object.release_if_shared()) return;
    }
    delete Closures::of(object);
    object.references.store(0, std::memory_order_relaxed);
    free_header(object);
}

TN_INLINE void Class::free_header(Object& object) noexcept {
    guard(nullptr, [&] { // A thread with no memory for a cache leaks the cell.
        Pool::Cache& cache = pool.cache();
        pool.give_back(cache, object);
        note_change(cache);
    });
}

TN_INLINE Object& Class::allocate() {
    Pool::Cache& cache = pool.cache();
    Object& object = pool.take(cache);
    note_change(cache);
    object.gate = this;
    object.state = nullptr;
    object.closures = nullptr;
    try {
        object.state = allocate_state(object, *definition_);
    } catch (...) {
        free_header(object);
        throw;
    }
    object.references.store(1, std::memory_order_relaxed);
    object.set_phase(Object::Phase::Building);
    return object;
}

} // namespace tenon::core
