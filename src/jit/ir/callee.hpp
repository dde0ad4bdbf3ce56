// Describes the helper that a call operation invokes. A helper is a plain function that the host or
// a plugin offers to generated code.
#pragma once

#include <memory>

#include <tenon/helper.h>

namespace tenon::jit {

// Refers to one version of a helper's code, and keeps the helper's plugin mapped.
using PinnedHelper = std::shared_ptr<const tn_helper_code>;

// Holds a pinned helper. Each engine derives from this struct to add what it precomputes for calls.
struct Callee {
    explicit Callee(PinnedHelper pinned) noexcept : code(std::move(pinned)) {}
    Callee(const Callee&) = delete;
    Callee& operator=(const Callee&) = delete;
    virtual ~Callee() = default;

    const PinnedHelper code;
};

} // namespace tenon::jit
