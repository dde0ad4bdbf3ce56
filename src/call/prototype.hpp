// The signatures of plain C functions. The grammar is in docs/helpers.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tenon/scalar.h>

#include "object/values/shape.hpp"

namespace tenon::core {

struct Prototype {
    struct Type {
        const Shape* shape; // Of its dynamic values.
        tn_scalar scalar;   // Void for a struct.
    };

    static Prototype of_helper(std::string_view text);
    static Prototype of_foreign(std::string_view text);

    // These two are of a helper's: "i32(ptr,u64)", and the same with its flags.
    std::string types_text() const;
    std::string text() const;

    std::string name; // Of a foreign function, if its signature has one.
    Type result{};
    std::vector<Type> arguments;
    std::optional<std::size_t> fixed; // How many arguments come before "...".
    std::uint32_t flags = 0;          // With those that they imply.
    std::size_t gap = 0;              // As in tn_prototype.
};

} // namespace tenon::core
