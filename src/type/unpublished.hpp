// A plugin's init hook, and the hooks that a reload runs, may use the plugin's new types before any
// other thread may. This lets one thread see classes that are not yet published as their types'
// current classes.
#pragma once

#include <unordered_map>

#include "type/class.hpp"

namespace tenon::core {

using ClassesByType = std::unordered_map<const tn_type*, Class*>;

ClassesByType classes_by_type(const Owner& owner);

// For the length of a scope, makes the calling thread use the class that `classes` gives for a
// type, in place of the type's published class. Other threads are not affected.
class UnpublishedScope {
public:
    explicit UnpublishedScope(const ClassesByType& classes);
    UnpublishedScope(const UnpublishedScope&) = delete;
    UnpublishedScope& operator=(const UnpublishedScope&) = delete;
    ~UnpublishedScope();

    // Returns the class that the calling thread's scopes give for the type, or null.
    static Class* find(const tn_type& type) noexcept;

private:
    const ClassesByType& classes_;
    const UnpublishedScope* outer_ = nullptr;
};

// Returns whether the type is loaded, or the calling thread can see its unpublished class.
inline bool is_usable(const tn_type& type) noexcept {
    return type.current.load() || UnpublishedScope::find(type);
}

} // namespace tenon::core
