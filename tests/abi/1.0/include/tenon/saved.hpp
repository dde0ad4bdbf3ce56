// What an object's old state hands to its new one in a reload, beside its stored properties.
#pragma once

#include <optional>

#include <tenon/saved.h>
#include <tenon/value.hpp>

namespace tenon {

// Named values, valid while a hook runs. It also gets each stored property that the new code drops
// or retypes. Whatever the restore hooks leave in it refuses the reload.
class Saved {
public:
    // From the C API.
    explicit Saved(tn_saved* borrowed) noexcept : saved_(borrowed) {}
    Saved(const Saved&) = delete;
    Saved& operator=(const Saved&) = delete;

    // Throws if the name is taken.
    void put(detail::Name name, const Value& value) {
        checked(tn_saved_put, saved_, name.c_str(), value.handle());
    }

    // Takes the value out. None if the old code has left nothing of that name. Throws if it cannot
    // become a T, and the value is gone all the same.
    template <class T = Value> std::optional<T> take(detail::Name name) {
        tn_value taken{};
        if (!tn_saved_take(saved_, name.c_str(), &taken)) return std::nullopt;
        return Value::adopt(taken).as<T>();
    }

private:
    tn_saved* saved_;
};

} // namespace tenon
