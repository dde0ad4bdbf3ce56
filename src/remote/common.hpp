// What all of libtenon-remote uses: its way into libtenon, and the limits that docs/limits.md
// states.
#pragma once

#include <tenon/detail/handle.hpp>
#include <tenon/value.hpp>

#include "base/bridge.hpp"
#include "base/failure.hpp"
#include "base/mutex.hpp"

namespace tenon::remote {

using bridge::Operation;
using core::Clock;
using core::Condition;
using core::error_of;
using core::explain;
using core::fail;
using core::fail_errno;
using core::guard;
using core::Lock;
using core::Mutex;
using core::never;
using core::Unlock;
using detail::Handle;
using WeakHandle = detail::Counted<tn_weak, tn_weak_retain, tn_weak_release>;

namespace limits {

inline constexpr std::size_t message_bytes = std::size_t{64} << 20;
inline constexpr std::size_t child_message_bytes = std::size_t{1} << 30;
inline constexpr std::size_t array_bytes = (std::size_t{512} << 20) - 8; // Cap'n Proto's limit.
inline constexpr std::size_t callback_depth = 256; // A thread nests at most this many requests.
inline constexpr std::size_t workers = 2048;       // Further requests wait for a thread.

// These hold for each connection, except one between a host and its child process.
inline constexpr std::size_t references = 65536;
inline constexpr std::size_t running_requests = 512;
inline constexpr std::size_t unanswered_posts = 256; // A sender then waits.
inline constexpr std::size_t unserved_posts = 8192;  // Only a sender that does not wait gets here.
inline constexpr std::size_t kept_text_bytes = std::size_t{16} << 20;

// These hold for each server.
inline constexpr std::size_t connections = 256;
inline constexpr std::size_t handshakes = 64;
inline constexpr std::chrono::seconds handshake_time{10};

} // namespace limits

// Converts a timeout of the C API, in which zero stands for the default.
inline Clock::duration timeout_or_default(std::int64_t nanoseconds) {
    if (nanoseconds < 0) fail(TN_INVALID_ARGUMENT, "the timeout is negative");
    return nanoseconds == 0 ? std::chrono::seconds(30) : core::duration_of(nanoseconds);
}

// Each way into the library calls this first, so that libtenon() need not check.
inline void require_matching_libtenon() {
    if (!tn_bridge_core(bridge::version))
        fail(TN_WRONG_ABI, "libtenon and libtenon-remote are from different builds");
}

inline const bridge::Core& libtenon() noexcept {
    return *static_cast<const bridge::Core*>(tn_bridge_core(bridge::version));
}

inline void throw_if(tn_error* error) {
    if (error) throw Error::adopt(error);
}

inline WeakHandle weak_handle(tn_object& object) {
    tn_weak* made = nullptr;
    checked(tn_weak_new, &object, &made);
    return WeakHandle(made);
}

inline Handle lock_weak(const WeakHandle& weak) noexcept {
    return Handle(weak.get() ? tn_weak_lock(weak.get()) : nullptr);
}

// Returns a value that takes over a reference to an object or a function, which may be null.
inline Value owning(tn_kind kind, tn_object* handle) noexcept {
    return handle ? Value::adopt(tn_value_view(kind | TN_VALUE_OWNED, handle, 0)) : Value();
}

// Returns the bytes of a string value.
inline std::string_view text_of(tn_value string) noexcept {
    return {static_cast<const char*>(string.as.data), tn_value_size(string)};
}

inline double seconds_in(Clock::duration time) noexcept {
    return std::chrono::duration<double>(time).count();
}

} // namespace tenon::remote
