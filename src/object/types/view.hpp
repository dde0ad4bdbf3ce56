// Views: interfaces as their callers know them, and how they match a class.
#pragma once

#include <string>
#include <vector>

#include <tenon/cast.h>

#include "base/hash_index.hpp"
#include "object/types/layout.hpp"

// `name` spells out the whole description. Views are immortal, and equal views are the same object.
struct tn_view : tn_cast_key, tenon::core::Named {
    struct Method {
        std::string name;
        const tenon::core::Shape* shape;
        bool optional;
    };

    explicit tn_view(std::string_view text) : tn_cast_key{}, Named(text) {}

    // One slot for each method as the ancestor at `level` has it, or a failure that names the one
    // at fault.
    std::vector<tn_slot> match(const tenon::core::Layout& layout, std::size_t level) const;
    // The same in place, which needs no memory to succeed.
    void match(const tenon::core::Layout& layout, std::size_t level, tn_slot* slots) const;

    tn_quark interface = 0;
    std::vector<Method> methods;
};
