// From a type to the class that now serves it, and from that to an object.
#pragma once

#include <unordered_map>

#include "object/code/entry.hpp"

namespace tenon::core {

class Owner;

// Enters the class's gate, and gives a frame that names it. Loads the type's plugin if the
// catalogue has it; otherwise null if the type is not loaded.
tn_frame* try_enter_class(const tn_type& type);

// The same, but fails.
tn_frame* enter_class(const tn_type& type);

// Of the class that has been entered, which may be a singleton.
tn_object* create_object(const Entry& entry);

using ClassesByType = std::unordered_map<const tn_type*, Class*>;
ClassesByType classes_by_type(const Owner& owner);

// For the length of a scope, this thread alone sees classes that have not been published.
class Preview {
public:
    explicit Preview(const ClassesByType& classes);
    Preview(const Preview&) = delete;
    Preview& operator=(const Preview&) = delete;
    ~Preview();

private:
    const ClassesByType* outer_;
    tn_frame* limit_;
};

} // namespace tenon::core
