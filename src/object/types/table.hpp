// The methods of one interface in one class, or those of a class outside any interface.
#pragma once

#include <map>
#include <string_view>

#include <tenon/class.h>

#include "object/types/definition.hpp"

namespace tenon::core {
class Layout;
} // namespace tenon::core

// Immutable once its initialisers have run. Descendants that change nothing share it.
struct tn_table {
    // The level of a default method, which gets the object's state as it is.
    static constexpr std::size_t no_level = SIZE_MAX;

    struct Entry {
        tenon::core::Callable callable; // Has no code if the interface only declares it.
        std::size_t level;              // Whose storage the code gets.
        std::string_view description;
    };

    // Null unless it has code.
    const Entry* find(std::string_view method) const noexcept;

    // As the code of `level`. A method that is known must keep its signature.
    void set(const tenon::core::Method& method);

    tn_quark interface = 0;
    const tn_type* type = nullptr;
    const tenon::core::Layout* declaration = nullptr; // Null if no type declares the interface.
    std::size_t level = no_level;
    bool is_open = false; // While an initialiser runs on it.
    std::map<std::string_view, Entry> entries;
};
