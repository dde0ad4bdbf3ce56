// The peers that have a type system of their own. A peer that is not installed has empty loops.
#pragma once

#include "harness.hpp"

namespace bench {

struct ReflectionPeer {
    Peer row(Loop ReflectionPeer::* work) const { return {name, this->*work}; }

    std::string name;
    Loop cast_class{};
    Loop cast_interface{};
    Loop invoke_cached{};
    Loop invoke_name{};
    Loop property_name{};
    Loop emit_signal{};
};

// Each registers its types, so call it once.
ReflectionPeer make_gobject();
ReflectionPeer make_qt();
ReflectionPeer make_rttr();

Peer qt_discover();

} // namespace bench
