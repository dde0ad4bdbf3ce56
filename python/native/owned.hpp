// Owners of Tenon's values and references, which give up the GIL to release them.
#pragma once

#include <tenon/tenon.h>

#include "cpython.hpp"

namespace tenon::python {

// Returns the items of a list, a map, a record or a variant, and nothing for any other value.
std::span<const tn_value> items_of(tn_value value) noexcept;

// Clears values, and gives up the GIL meanwhile if that may run a destructor.
void clear_values(std::span<tn_value> values) noexcept;

class OwnedValue {
public:
    OwnedValue() = default;
    explicit OwnedValue(tn_value adopted) noexcept : value(adopted) {}
    OwnedValue(OwnedValue&& other) noexcept : value(other.detach()) {}
    OwnedValue& operator=(OwnedValue other) noexcept {
        std::swap(value, other.value);
        return *this;
    }
    ~OwnedValue() {
        if (value.tag & TN_VALUE_OWNED) clear_values({&value, 1});
    }

    // Takes over a reference to an object, a function or a box, which may be null.
    static OwnedValue adopt(tn_kind kind, tn_object* handle) noexcept {
        tn_value made = tn_value_handle(kind, handle);
        if (handle) made.tag |= TN_VALUE_OWNED;
        return OwnedValue(made);
    }

    tn_object* handle() const noexcept { return value.as.object; }
    tn_value detach() noexcept { return std::exchange(value, tn_value_none()); }

    tn_value value = tn_value_none();
};

// Holds a Python object on behalf of Tenon, where the garbage collector cannot see it.
class Kept {
public:
    explicit Kept(PyObject* object);
    Kept(const Kept&) = delete;
    Kept& operator=(const Kept&) = delete;
    ~Kept();

    // Returns null after release_all().
    PyObject* get() const noexcept { return object_.get(); }

    static std::size_t count();
    static void release_all();

private:
    Ref object_;
};

} // namespace tenon::python
