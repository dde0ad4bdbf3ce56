// A binding is the array of slots through which one view calls one class. Callers keep pointers to
// it, so it never moves: a reload rewrites the slots in place.
#pragma once

#include <list>

#include "type/view.hpp"

namespace tenon::core {

class Bindings {
public:
    // The slots that one binding will have under a reload's new code. swap() exchanges `slots` with
    // the binding's present slots, to which `target` points.
    struct Replacement {
        tn_slot* target;
        std::vector<tn_slot> slots;
        // Points to the binding's `is_revoked` flag if the new code lacks or has changed a method
        // that the binding needs. Otherwise it is null.
        std::atomic<bool>* to_revoke;
    };

    // Bindings are also entered in the gate's cache, which callers read inline.
    explicit Bindings(tn_gate& gate) noexcept : gate_(gate) {}

    // Returns the slots that bind() has made for this view and level, or null if there are none.
    // The caller need not hold a lock or be inside the gate.
    const tn_slot* find(const tn_view& view, std::size_t level) const noexcept;

    // Binds the view to the methods of the layout's ancestor at `level`, which may be the layout
    // itself. Call it inside the gate.
    const tn_slot* bind(const tn_view& view, const Layout& layout, std::size_t level);

    // Returns the name of the method whose slot lies at `address`, or nothing if no slot does.
    std::string_view method_at(const void* address);

    // Announces the layout that a reload is about to give the class. While the reload builds the
    // objects' new states, their code may then bind an interface that only `next` implements. Such
    // bindings are provisional. The gate must be closed, and stay closed until confirm().
    void expect(const Layout& next) noexcept { expected_ = &next; }
    const Layout* expected_layout() const noexcept { return expected_; }

    // Works out every binding's slots for new code. Fails if `next` lacks a method that is bound,
    // unless every binary that could call the method lies in `departing`, the address ranges of the
    // code that the reload replaces.
    std::vector<Replacement> match(const Layout& next,
                                   const std::vector<linker::Extent>& departing);

    // Revokes the bindings whose methods the new code lacks or has changed, so that look-ups no
    // longer find them. Call this once the reload can no longer be undone.
    void revoke_unfit(const std::vector<Replacement>& replacements) noexcept;

    // Exchanges each binding's slots with its replacement's, so a second call undoes the first. The
    // reload may still be undone, so a binding that is made from now on is only provisional. The
    // gate must be closed, and stay closed until confirm().
    void swap(std::vector<Replacement>& replacements) noexcept;

    // Matches the bindings that were made during a reload against `layout`, the class's layout now
    // that the reload has succeeded or been undone. If `layout` lacks a binding's interface, every
    // call through that binding raises an error.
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
    HashIndex<const Binding> index_; // Written under `mutex_`, and read without it.
    Mutex mutex_;
    std::list<Binding> bindings_ TENON_GUARDED_BY(mutex_);
    bool is_provisional_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::core
