// Saved, which passes extra values from an object's old state to its new state in a reload, beyond
// its stored properties.
#pragma once

#include <optional>

#include <tenon/saved.h>
#include <tenon/value.hpp>

namespace tenon {

// A set of named values, valid only inside the save or restore hook that receives it. Besides what
// the save hooks put in, it holds each stored property that the new code drops or gives another
// type. The reload fails unless the restore hooks take every value out.
class Saved {
public:
    // Wraps a pointer from the C API, without taking ownership.
    explicit Saved(tn_saved* borrowed) noexcept : saved_(borrowed) {}
    Saved(const Saved&) = delete;
    Saved& operator=(const Saved&) = delete;

    // Adds a value under `name`. Throws if the name is taken.
    void put(detail::Name name, const Value& value) {
        checked(tn_saved_put, saved_, name.c_str(), value.handle());
    }

    // Removes and returns the value called `name`, or std::nullopt if the old code left no such
    // value. If the value does not convert to a T, it is still removed, and take() throws.
    template <class T = Value> std::optional<T> take(detail::Name name) {
        tn_value taken{};
        if (!tn_saved_take(saved_, name.c_str(), &taken)) return std::nullopt;
        return Value::adopt(taken).as<T>();
    }

private:
    tn_saved* saved_;
};

} // namespace tenon
