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
    std::vector<tn_quark> prerequisites; // The prerequisites of those prerequisites are listed too.
    tn_quark required_class = 0;         // The one prerequisite that is not an interface, if any.
};

} // namespace tenon::core

// A table never changes once its initialisers have run. A derived class that overrides none of its
// methods shares it.
struct tn_table {
    // An interface's default method belongs to no level, and is given the object's state as it is.
    static constexpr std::size_t no_level = SIZE_MAX;

    struct Entry {
        tenon::core::Callable callable; // It has no code if the interface only declares the method.
        std::size_t level;              // The level of the object whose data the code is given.
        std::string_view description;
    };

    // Returns null unless the method is there and has code.
    const Entry* find(std::string_view method) const noexcept;

    // Adds or replaces a method, as code of the table's `level`. Fails if the signature would
    // change.
    void set(const tenon::core::Method& method);

    tn_quark interface = 0;
    const tn_type* type = nullptr;

    // It is null if no type declares the interface.
    const tenon::core::InterfaceDeclaration* declaration = nullptr;
    std::size_t level = no_level;
    bool is_open = false; // An initialiser is running, and may change the table.
    std::map<std::string_view, Entry> entries;
};
