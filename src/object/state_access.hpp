// Reads and writes one item of an object's state, whether it is a data member or has accessors.
#pragma once

#include "convert/convert.hpp"
#include "type/state_items.hpp"
#include "value/fresh_members.hpp"

namespace tenon::core {

// Converts a value for a new state. If `native` is not null, the value passes through an object of
// that C++ type, so that the fields which it lacks get their initialisers.
OwnedValue convert_for_state(Converter& converter, const Place& from, const Shape& to,
                             tn_native_type* native);

// Returns true if `to` is the place of a queue, a source or the like, and `from` holds a proxy for
// one. Dispatch objects work only in their own process.
bool is_foreign_dispatch_object(const Place& from, const Place& to);

// Reading or writing through an accessor must happen within a call on the object.
class ItemAccess : public StateItem {
public:
    // `layout` is that of the states that will be accessed. For a static variable it is null, and
    // so are the states.
    ItemAccess(const StateItem& item, const Layout* layout);

    // Returns true if the value lies in the state where Tenon can read it, without a getter.
    bool is_in_memory() const noexcept { return member || property->field; }
    bool needs_setter() const noexcept {
        return !is_in_memory() || (property && property->restores_by_setter);
    }

    // These three are for an item that is in memory. place() also needs it to have a shape.
    void* address(void* state) const noexcept {
        // NOLINTNEXTLINE(*-int-to-ptr)
        return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(state) + offset_);
    }
    Place place(void* state) const noexcept { return {shape_, native_, address(state)}; }
    tn_native_type* native_type() const noexcept {
        return member ? member->native : property->native;
    }

    OwnedValue read(void* state) const;

    // Returns the description of a fresh member that has one, together with its object.
    FreshMember fresh(void* state) const noexcept { return {member->fresh, address(state)}; }

    // Converts the value in `from`, and stores it. If `checks_range` is true, this fails for a
    // value outside the property's range.
    void write(Converter& converter, const Place& from, void* state, bool checks_range) const;

private:
    const Shape* shape_;
    const tn_native* native_ = nullptr;
    std::uintptr_t offset_ = 0;
    std::ptrdiff_t accessors_offset_ = 0;
};

} // namespace tenon::core
