// Running every level's code on one state. `entry` catches what that code raises.
#pragma once

#include "object/entry.hpp"
#include "object/layout.hpp"

namespace tenon::core {

// Constructors and defaults, root first. After a failure no level is left built.
void construct_state(const Entry& entry, const Layout& layout, void* state);

void destroy_state(const Entry& entry, const Layout& layout, void* state) noexcept;

// `data` is what the code of the property's level gets. The property must be readable.
OwnedValue read_property(const Entry& entry, const Property& property, void* data);

// The property must be writable, and the value must conform. Fails if it is out of range.
void write_property(const Entry& entry, const Property& property, void* data, tn_value value);

// A borrowed result is copied while its code is still in place.
TN_INLINE OwnedValue run(const Entry& entry, const Callable& callable, void* data,
                         const tn_value* arguments) {
    OwnedValue result(callable(data, arguments));
    entry.check();
    if (TN_UNLIKELY(is_borrowed(result.get()))) result = OwnedValue::copy(result.get());
    return result;
}

} // namespace tenon::core
