// Semaphore, a counting semaphore that can be passed between binaries.
#pragma once

#include <exception>

#include <tenon/dispatch.hpp>
#include <tenon/semaphore.h>

namespace tenon {

// A counting semaphore. Destroying its last handle while it has fewer units than it started with
// ends the process, unless one of its handles was destroyed during stack unwinding.
class Semaphore : public DispatchObject {
public:
    Semaphore() = default;
    explicit Semaphore(Ref<> object) : DispatchObject(std::move(object), tenon_type()) {}
    Semaphore(const Semaphore&) = default;
    Semaphore(Semaphore&&) noexcept = default;
    Semaphore& operator=(const Semaphore&) = default;
    Semaphore& operator=(Semaphore&&) noexcept = default;
    ~Semaphore() {
        if (std::uncaught_exceptions() > 0) tn_dispatch_forgive(handle());
    }

    static constexpr const char* tenon_type() noexcept { return TN_TYPE_SEMAPHORE; }

    // Waits to take a unit. Returns false if the time runs out first.
    bool wait(detail::Time timeout = std::chrono::seconds::max()) const {
        return detail::bool_from(tn_semaphore_wait, handle(), timeout.nanoseconds);
    }

    // Gives back a unit. Returns true if a waiting thread received it.
    bool signal() const { return detail::bool_from(tn_semaphore_signal, handle()); }
};

} // namespace tenon
