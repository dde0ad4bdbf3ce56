// Views: interfaces as their callers know them, and how they match a definition.
#pragma once

#include <string>
#include <vector>

#include <tenon/object.h>

#include "base/hash_index.hpp"
#include "object/definition.hpp"

// `name` spells out the whole description. Views are immortal, and equal views are the same object.
struct tn_view : tenon::core::Named {
    struct Method {
        std::string name;
        const tenon::core::Shape* shape;
        bool optional;
    };

    using Named::Named;

    // One slot for each method, or a failure that names the one at fault.
    std::vector<tn_slot> match(const tenon::core::Definition& definition) const;

    std::string interface;
    std::vector<Method> methods;
};
