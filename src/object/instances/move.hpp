// The move of one class's objects to new code. Each object has a spare state: the new one until
// commit(), and the old one after it.
#pragma once

#include <vector>

#include "object/types/class.hpp"

namespace tenon::core {

class Handlers;
class Node;

// Fails unless `next`, which may be null, can take the value of the stored property `old`.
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
    void copy_properties() const;

    // Comes last, because the code that has run may have bound, connected and made functions.
    void verify();

    // Gives the number of objects.
    std::size_t commit() noexcept;

    // Inside a gate of the spare states' code.
    void destroy_spares(const Entry& entry) noexcept;

private:
    struct Pair {
        const Members::BoundProperty* from;
        const Members::BoundProperty* to;
    };

    class SpareScope;

    static std::vector<Pair> match_properties(const Layout& from, const Layout& to);
    static std::vector<Class::Rebinding> match_bindings(Class& of, const Layout& next);
    void require_no_closures() const;
    void verify_connections(Handlers& handlers) const;
    void verify_names(Node& node) const;
    void discard(Object& object, void* state) const noexcept;

    Class& class_;
    const Class& successor_;
    SharedPtr<Layout> spare_layout_;
    std::vector<Pair> properties_;
    std::vector<Class::Rebinding> rebindings_;
    std::vector<Object*> objects_; // Retained.
    std::vector<void*> spares_;
};

} // namespace tenon::core
