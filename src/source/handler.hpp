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

    // Makes a handler that calls a method of an object. The object may be under construction only
    // if its own code is making the handler.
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

    // Identifies the run of a constructor or hook that made this handler. If the method of one
    // handler makes another handler for the same object, the second copies the Origin of the first.
    // So all the calls in a chain of delayed calls have the same Origin.
    struct Origin {
        // The method of the handler that the constructor or hook itself made, or zero if this
        // handler does not stem from a constructor or hook.
        tn_quark method = 0;
        bool is_start = false;
        std::uint64_t run = 0; // A number that is different for each run of a hook.
    };
    const Origin& origin() const noexcept { return origin_; }

    // Makes the handler continue a chain that began in another process. Call this before the
    // handler is given to a source.
    void set_origin(tn_quark first_method, bool is_start) noexcept {
        origin_ = {first_method, is_start, UINT64_MAX};
    }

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
    // The method's signature, if this handler has recorded the method in `target_`, and otherwise
    // null. A reload must not drop or change a method that is recorded there.
    const Shape* counted_shape_ = nullptr;
};

} // namespace tenon::core
