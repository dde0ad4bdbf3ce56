// What a source calls: a function, or a method of an object. A method is found by name at each
// call, so it follows reloads.
#pragma once

#include <optional>

#include <tenon/source.h>

#include "signal/connection.hpp"

namespace tenon::core {

class Handler {
public:
    // Makes a handler that calls `function`. `source` is the source's name, for use in reports.
    Handler(tn_object& function, std::string source);

    // Makes a handler that calls a method. The method's object may still be under construction, if
    // its own code is the caller.
    explicit Handler(const tn_method_desc& method);

    Handler(const Handler&) = delete;
    Handler& operator=(const Handler&) = delete;
    ~Handler();

    // Returns the handler whose method the calling thread is running, or null.
    static const Handler* running() noexcept;

    // function() is null if the handler calls a method. target(), the side table of the method's
    // object, and method() are null and zero if it calls a function.
    tn_object* function() const noexcept { return function_.handle(); }
    SideTable* target() const noexcept { return target_ ? &target_->table : nullptr; }
    tn_quark method() const noexcept { return method_; }

    // Tells which run of a constructor or start hook made this handler. A handler that is made
    // during another handler's call of the same object inherits that handler's origin, so a chain
    // of delayed calls shares one.
    struct Origin {
        tn_quark method = 0; // The method that the hook named, or zero if no hook is the origin.
        bool is_start = false;
        std::uint64_t run = 0; // A number that is different for each run of a hook.
    };
    const Origin& origin() const noexcept { return origin_; }

    // Returns a reference to the object whose code the handler runs. It is empty if there is no
    // such object, or if the object has been destroyed.
    OwnedValue hold_object() const noexcept;

    // Calls the function or the method with an event's data. `object` is the result of
    // hold_object().
    void call(const OwnedValue& object, std::uint64_t data) const;

private:
    const std::string source_;
    const OwnedValue function_;
    std::optional<Pin> pin_;

    SharedPtr<ConnectedMethods> target_;
    tn_quark method_ = 0;
    Origin origin_;
    const Shape* counted_shape_ = nullptr; // If set, a reload must not drop or change the method.
};

} // namespace tenon::core
