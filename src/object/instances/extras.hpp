// What only some objects need. It is made on demand, and lasts as long as anything refers to it.
#pragma once

#include <mutex>

#include "object/instances/roster.hpp"
#include "object/signals/handlers.hpp"
#include "object/tree/node.hpp"
#include "object/values/function.hpp"

// A weak reference is a counted pointer to an object's extras.
struct tn_weak : tenon::core::Counted {
    explicit tn_weak(tenon::core::Object& object) noexcept : object_(&object) {}

    // A new reference to the object, or none.
    tenon::core::OwnedValue lock() noexcept;
    bool is_expired() noexcept;

    // Gives up the caller's reference if it is not the last, and is then false. Otherwise no weak
    // reference gives another from now on.
    bool expire(tenon::core::Object& object) noexcept;

protected:
    std::mutex mutex_;

private:
    tenon::core::Object* object_;
};

namespace tenon::core {

struct Extras final : tn_weak {
    using tn_weak::tn_weak;

    static Extras& of(Object& object);

    // What comes between the last release and the destructors.
    void dismantle(const Entry& entry) noexcept;

    // The object's target queue, or none.
    OwnedValue queue();
    void set_queue(OwnedValue queue) noexcept;

    Handlers handlers;
    Closures closures;
    Node node;
    Activity activity;

private:
    OwnedValue queue_;
};

} // namespace tenon::core
