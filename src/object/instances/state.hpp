// Running every level's code on one state. `entry` catches what that code raises.
#pragma once

#include "object/code/entry.hpp"
#include "object/types/layout.hpp"

namespace tenon::core {

// Constructors and defaults, root first. After a failure no level is left built.
void construct_state(const Entry& entry, const Layout& layout, void* state);

void destroy_state(const Entry& entry, const Layout& layout, void* state) noexcept;

// `data` is what the code of the property's level gets. The property must be readable.
OwnedValue read_property(const Property& property, void* data);

// The property must be writable, and the value must conform. Its range is not checked.
void write_property(const Property& property, void* data, tn_value value);

// Throws what the call has raised, or makes its result owned while its code is still in place.
tn_value settle_result(tn_value result);

// In a frame that the caller has pushed.
TN_INLINE OwnedValue run(const Callable& callable, void* data, const tn_value* arguments) {
    tn_value result = callable(data, arguments);
    if (TN_UNLIKELY((attention_bits() & attention::notes) || is_borrowed(result)))
        result = settle_result(result);
    return OwnedValue(result);
}

} // namespace tenon::core
