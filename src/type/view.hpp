// A view is an interface as one caller was compiled to know it: a list of methods and signatures.
#pragma once

#include <string>
#include <vector>

#include <tenon/cast.h>

#include "base/hash_index.hpp"
#include "type/layout.hpp"

// `name` is a key that spells out the whole view. Views are interned and never freed, so two views
// are equal only if they have the same address.
struct tn_view : tn_cast_key, tenon::core::Named {
    struct Method {
        std::string name;
        const tenon::core::Shape* shape;
        bool optional;
    };

    explicit tn_view(std::string_view text) : tn_cast_key{}, Named(text) {}

    // Returns a slot for each of the view's methods, as the layout's ancestor at `level` implements
    // it. Fails, naming the method, if one is missing or has another signature.
    std::vector<tn_slot> match(const tenon::core::Layout& layout, std::size_t level) const;

    // Does the same into an existing array. It allocates only to report a failure.
    void match(const tenon::core::Layout& layout, std::size_t level, tn_slot* slots) const;

    // Fails, saying that the layout does not implement the view's interface.
    [[noreturn]] void refuse(const tenon::core::Layout& layout) const;

    tn_quark interface = 0;
    std::vector<Method> methods;
};
