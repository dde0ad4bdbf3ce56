// Counting semaphores.
#pragma once

#include <exception>

#include <tenon/dispatch.hpp>
#include <tenon/semaphore.h>

namespace tenon {

// Dropping the last handle while units are taken is fatal, unless an exception has dropped one.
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

    // Takes a unit. False if the time runs out first.
    bool wait(detail::Time timeout = std::chrono::seconds::max()) const {
        return detail::answer_of(tn_semaphore_wait, handle(), timeout.nanoseconds);
    }

    // Returns a unit. True if it went to a thread that was waiting.
    bool signal() const { return detail::answer_of(tn_semaphore_signal, handle()); }
};

} // namespace tenon
