// The signatures of plain C functions. The grammar is in docs/helpers.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tenon/scalar.h>

#include "value/shape.hpp"

namespace tenon::core {

struct Prototype {
    struct Type {
        const Shape* shape; // The shape of the dynamic values for this argument or result.
        tn_scalar scalar;   // The type that C sees. It is TN_SCALAR_VOID for a struct.
    };

    static Prototype of_helper(std::string_view text);
    static Prototype of_foreign(std::string_view text);

    // Both format a helper's signature, such as "i32(ptr,u64)". text() also appends the flags.
    std::string types_text() const;
    std::string text() const;

    std::string name; // A foreign function's name, if its signature gives one.
    Type result{};
    std::vector<Type> arguments;
    std::optional<std::size_t> fixed; // How many arguments come before "...".
    std::uint32_t flags = 0;          // A helper's TN_HELPER_* flags, including implied flags.

    // Clang 18 and 19 leave the last integer register unused if an i128 argument does not fit in
    // it, even if a later argument would. For a function that they have compiled, this is the index
    // of that i128 argument, so that calls can skip the register too. Otherwise it is zero.
    std::size_t gap = 0;
};

} // namespace tenon::core
