// Functions, and their tie to the object in whose code they were made: their home.
#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "object/definition.hpp"
#include "object/object.hpp"

namespace tenon::core {

class Owner;

const std::shared_ptr<const Definition>& function_definition();

// The shape of a call of it.
const Shape& function_shape(tn_object* function);

// The object of the innermost frame, in any phase; for a function, its home. May be null.
Object* running_object() noexcept;

// The functions that may point at one object's state.
class Closures {
public:
    struct Function;

    // Null if the object has never made one.
    static Closures* of(const Object& home) noexcept {
        return __atomic_load_n(&home.closures, __ATOMIC_ACQUIRE);
    }

    static void add(Object& home, Function& function);
    void remove(Function& function) noexcept;

    // The state is going: calling any of them fails from now on, unless `spared` made it.
    void revoke(const Owner* spared = nullptr) noexcept;

    // The shape of one that can still be called, and that `maker` made if it is given; or null.
    const Shape* survivor(const Owner* maker) const noexcept;

private:
    mutable std::mutex mutex_;
    std::list<Function*> functions_;
};

} // namespace tenon::core
