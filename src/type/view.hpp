// A view is an interface as one caller was compiled to know it: a list of methods and signatures.
#pragma once

#include <string>
#include <vector>

#include <tenon/cast.h>

#include "base/hash_index.hpp"
#include "base/platform/linker.hpp"
#include "type/layout.hpp"

// An interface as one caller knows it. The inherited field `name` is a key that spells out the
// interface's name and all its methods. Views are interned and never freed, so two views are equal
// only if they have the same address.
struct tn_view : tn_cast_key, tenon::core::Named {
    struct Method {
        std::string name;
        const tenon::core::Shape* shape;
        bool optional;
        std::uint32_t native_mask; // Says which parts the caller passes as C++ objects.
    };

    explicit tn_view(std::string_view text) : tn_cast_key{}, Named(text) {}

    // Returns a slot for each of the view's methods, as the layout's ancestor at `level` implements
    // it. Fails, naming the method, if one is missing or its signature does not fit.
    std::vector<tn_slot> match(const tenon::core::Layout& layout, std::size_t level) const;

    // Returns a slot for one method, or a null slot if the layout has no such method.
    tn_slot try_match(const tenon::core::Layout& layout, std::size_t level,
                      const Method& method) const noexcept;

    // Returns true if every binary that has interned the view lies in one of these extents.
    bool is_used_only_in(const std::vector<tenon::core::linker::Extent>& extents) const noexcept;

    // Fails, saying that the layout does not implement the view's interface.
    [[noreturn]] void refuse(const tenon::core::Layout& layout) const;

    tn_quark interface = 0;
    std::vector<Method> methods;
};

namespace tenon::core {

// name_user_of_views() records the name that errors use for the plugin mapped at `code`, when that
// plugin calls through a mismatched interface. forget_user_of_views() forgets that name, and which
// views the plugin has used.
void name_user_of_views(linker::Extent code, const std::string& name);
void forget_user_of_views(linker::Extent code) noexcept;

} // namespace tenon::core
