// What a source calls: a function, or a method of an object. A method is found by name at each
// call, so it follows reloads.
#pragma once

#include <optional>

#include <tenon/source.h>

#include "signal/connection.hpp"

namespace tenon::core {

class Handler {
public:
    // `source` names the source in reports.
    Handler(tn_object& function, std::string source);

    // The object may be under construction, if its own code is the caller.
    explicit Handler(const tn_method_desc& method);

    Handler(const Handler&) = delete;
    Handler& operator=(const Handler&) = delete;
    ~Handler();

    // Each of these returns null or zero for the other kind of handler.
    tn_object* function() const noexcept { return function_.handle(); }
    SideTable* target() const noexcept { return target_ ? &target_->table : nullptr; }
    tn_quark method() const noexcept { return method_; }

    // Tells which constructor or start hook has asked for this handler. A delayed call inherits
    // that from the call that asked for it, and so on along a chain of calls.
    struct Origin {
        tn_quark method = 0; // It is what the hook asked for, and is zero if no hook did.
        bool is_start = false;
        std::uint64_t run = 0; // It differs between two runs of a hook.
    };
    const Origin& origin() const noexcept { return origin_; }

    // Returns the object whose code the handler runs, or none if it has none or that has gone.
    OwnedValue hold_object() const noexcept;

    // `object` is the result of hold_object().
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
