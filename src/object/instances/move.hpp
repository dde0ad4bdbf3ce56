// The move of one class's objects to new code. Each object has a spare state: the new one until
// commit(), and the old one after it, unless that is undone.
#pragma once

#include <vector>

#include "object/types/class.hpp"

namespace tenon::core {

class Handlers;
class Node;

// Whether `next`, which may be null, can take the value of the stored property `old`.
bool carries(const Property& old, const Property* next) noexcept;
void check_carries(const std::string& type, const Property& old, const Property* next);

// All but destroy_spares() need the class's gate closed.
class Move {
public:
    // Whether every level with storage says that it is reloadable.
    static bool is_wanted_by(const Layout& layout) noexcept;

    // Runs no code, and fails if the objects' properties or bindings would not survive. The gate
    // may be open.
    static void check(Class& of, const Layout& next);

    Move(Class& of, const Class& successor, std::vector<Object*> objects);
    Move(const Move&) = delete;
    Move& operator=(const Move&) = delete;
    ~Move();

    void construct();
    void carry_state() const;

    // Comes last, because the code that has run may have bound, connected and made functions.
    void verify();

    // The objects run the new code from commit() on, and one of the last two must follow.
    void commit() noexcept;
    void start();
    void confirm() noexcept;
    void undo() noexcept;

    const std::string& type_name() const noexcept { return class_.name; }
    std::size_t size() const noexcept { return objects_.size(); }

    // Their functions run no more. It must come before the gate reopens, if the move has failed.
    void revoke_spares() const noexcept;

    // Stops them first. Inside a gate of their code.
    void destroy_spares(const Entry& entry) noexcept;

private:
    struct Pair {
        const Members::BoundProperty* from;
        const Members::BoundProperty* to; // Null if it is left to the restore hooks.
    };

    class SpareScope;

    static std::vector<Pair> match_properties(const Layout& from, const Layout& to);
    static std::vector<Class::Rebinding> match_bindings(Class& of, const Layout& next);

    void copy_property(const Entry& entry, const Pair& pair, std::size_t index) const;
    void run_carry_hooks(const Entry& entry, std::size_t index) const;
    void require_no_closures() const;
    void verify_connections(Handlers& handlers) const;
    void verify_names(Node& node) const;
    void discard(Object& object, void* state) const noexcept;

    Class& class_;

    SharedPtr<Layout> spare_layout_;
    std::vector<Pair> properties_;
    std::vector<Class::Rebinding> rebindings_;
    std::vector<Object*> objects_; // Retained.
    std::vector<void*> spares_;
    std::vector<std::size_t> started_; // How many levels of each spare state are.
};

} // namespace tenon::core
