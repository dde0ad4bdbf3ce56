// A binding is the array of slots through which one view calls one class. Callers keep pointers to
// it, so it never moves: a reload rewrites the slots in place.
#pragma once

#include <list>

#include "type/view.hpp"

namespace tenon::core {

class Bindings {
public:
    // Holds other contents for one binding's slots.
    struct Replacement {
        tn_slot* target;
        std::vector<tn_slot> slots;
        std::atomic<bool>* to_revoke; // It is set if the new code does not fit the binding.
    };

    // Bindings are also entered in the gate's cache, which callers read inline.
    explicit Bindings(tn_gate& gate) noexcept : gate_(gate) {}

    // Returns null until bind() has succeeded. It needs neither a lock nor the gate.
    const tn_slot* find(const tn_view& view, std::size_t level) const noexcept;

    // Binds the view to the methods of the layout's ancestor at `level`, which may be the layout
    // itself. Call it inside the gate.
    const tn_slot* bind(const tn_view& view, const Layout& layout, std::size_t level);

    // While a reload builds the new states, their code may bind views that only `next` fits. Those
    // bindings are provisional. The gate must be closed, and stay closed until confirm().
    void expect(const Layout& next) noexcept { expected_ = &next; }
    const Layout* expected_layout() const noexcept { return expected_; }

    // Works out every binding's slots for new code. Fails if `next` lacks a method that is bound,
    // unless all the code that could call it lies in `departing`.
    std::vector<Replacement> match(const Layout& next,
                                   const std::vector<linker::Extent>& departing);

    // Gives up the bindings that the new code does not fit, once it is certain to stay.
    void revoke_unfit(const std::vector<Replacement>& replacements) noexcept;

    // Exchanges each binding's slots with its replacement's, so a second call undoes the first. The
    // code may still change back, so a binding that is made from now on is only provisional. The
    // gate must be closed, and stay closed until confirm().
    void swap(std::vector<Replacement>& replacements) noexcept;

    // Matches the provisional bindings with the code that has stayed. If that code lacks the
    // interface, every call through the binding raises an error.
    void confirm(const Layout& layout) noexcept;

private:
    struct Binding {
        Binding(const tn_view& of, std::size_t at, std::vector<tn_slot> matched, bool provisional)
            : hash(of.hash + at), view(&of), level(at), slots(std::move(matched)),
              is_provisional(provisional) {}

        std::size_t hash;
        const tn_view* view;
        std::size_t level;
        std::vector<tn_slot> slots;
        bool is_provisional;
        std::atomic<bool> is_revoked = false;
    };

    void cache(const Binding& binding, const Layout& layout) noexcept TENON_REQUIRES(mutex_);

    tn_gate& gate_;
    std::atomic<const Layout*> expected_ = nullptr;
    HashIndex<const Binding> index_; // It is written under the mutex, and read without it.
    Mutex mutex_;
    std::list<Binding> bindings_ TENON_GUARDED_BY(mutex_);
    bool is_provisional_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::core
