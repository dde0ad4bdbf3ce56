// The result of work on a queue: a group of one, with a value or an error.
#pragma once

#include "dispatch/waiting/group.hpp"

namespace tenon::core {

class Future final : public Group {
public:
    static constexpr BuiltIn built_in = BuiltIn::Future;
    static constexpr const char* noun = "future";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_FUTURE; }

    Future() noexcept { enter(); }
    ~Future() override;

    tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_FUTURE; }
    const char* kind_name() const noexcept override { return noun; }

    // Once. It takes over the error, which may be null.
    void complete(OwnedValue result, tn_error* error) noexcept;

    // Waits. Throws the work's error.
    OwnedValue get();

    // Its error is not worth reporting.
    void disregard() noexcept { is_observed_ = true; }

private:
    OwnedValue result_;
    SharedPtr<tn_error> error_;
    std::atomic<bool> is_observed_ = false;
};

} // namespace tenon::core
