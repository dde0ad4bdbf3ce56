// A table holds the methods that one class has for one interface. Each class also has a table for
// its methods that belong to no interface.
#pragma once

#include <map>
#include <string_view>

#include <tenon/class.h>

#include "type/definition.hpp"

namespace tenon::core {

// What the type that declares an interface asks of the types that implement it.
struct InterfaceDeclaration {
    const Definition* definition = nullptr;
    // The types and interfaces that an implementer must also have, including indirect ones.
    std::vector<tn_quark> prerequisites;
    tn_quark required_class = 0; // The one prerequisite that is not an interface, if any.
};

} // namespace tenon::core

// The methods that one class has for one interface. A table never changes once its initialisers
// have run. A derived class that overrides none of these methods shares its parent's table.
struct tn_table {
    // The `level` of an interface's default method. No type in the object's hierarchy implements
    // such a method, so it takes the object's state pointer without any offset.
    static constexpr std::size_t no_level = SIZE_MAX;

    struct Entry {
        tenon::core::Callable callable; // Has no code if the interface only declares the method.
        // The depth in the hierarchy of the type that implements the method. It selects which
        // type's data the method is given.
        std::size_t level;
        std::string_view description;
        tenon::core::NativeEntry native;
    };

    // Returns the entry for `method`, or null if there is none or it has no code.
    const Entry* find(std::string_view method) const noexcept;

    // Adds or replaces a method, and records that the type at this table's `level` implements it.
    // Fails if it would replace a method whose callers the new signature does not fit.
    void set(const tenon::core::Method& method);

    tn_quark interface = 0;
    const tn_type* type = nullptr;

    // What the interface requires of its implementers, or null if no type declares the interface.
    const tenon::core::InterfaceDeclaration* declaration = nullptr;
    std::size_t level = no_level;
    bool is_open = false; // True while an initialiser is running, which may change the table.
    std::map<std::string_view, Entry> entries;
};
