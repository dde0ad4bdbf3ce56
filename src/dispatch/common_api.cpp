// The C functions that describe, suspend, resume and activate any kind of dispatch object.
#include <algorithm>
#include <cstdarg>
#include <cstdio>

#include <fmt/format.h>

#include "dispatch/dispatchable.hpp"

using namespace tenon::core;

namespace {

Dispatchable& suspendable(tn_object* handle) {
    const std::uint32_t family = tn_dispatch_type_code(handle) & TN_FAMILY_MASK;
    if (family != TN_FAMILY_QUEUE && family != TN_FAMILY_SOURCE)
        fail_not_a(handle, "queue or source");
    return from<Dispatchable>(handle);
}

std::string description_of(const tn_object* object) {
    if (const auto* const state = try_from<Dispatchable>(object)) return state->describe();
    return object ? fmt::format("{} at {}", tn_object_type_name(object),
                                static_cast<const void*>(object))
                  : "(no object)";
}

} // namespace

tn_dispatch_type tn_dispatch_type_code(const tn_object* object) noexcept {
    if (const auto* const state = try_from<Dispatchable>(object)) return state->type_code();
    return static_cast<tn_dispatch_type>(object ? dispatch_type_of(*object) : 0);
}

const char* tn_dispatch_kind(const tn_object* object) noexcept {
    if (const auto* const state = try_from<Dispatchable>(object)) return state->kind_name();
    return tn_dispatch_type_code(object) == TN_DISPATCH_QUEUE_ATTRIBUTES ? "queue attributes" : "";
}

size_t tn_dispatch_debug(const tn_object* object, char* buffer, size_t size, const char* format,
                         ...) noexcept {
    std::string description;
    guard(nullptr, [&] { description = description_of(object); });
    if (!buffer) size = 0;
    const auto length_of = [](int printed) {
        return static_cast<std::size_t>(std::max(printed, 0));
    };
    const std::size_t length =
        length_of(std::snprintf(buffer, size, "%s%s", description.c_str(), format ? ": " : ""));
    if (!format) return length;
    const std::size_t used = std::min(length, size);
    va_list arguments;
    va_start(arguments, format);
    const int printed = std::vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
    return length + length_of(printed);
}

tn_status tn_dispatch_suspend(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] { suspendable(object).suspend(); });
}

tn_status tn_dispatch_resume(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] { suspendable(object).resume(); });
}

tn_status tn_dispatch_activate(tn_object* object, tn_error** error) noexcept {
    return guard(error, [&] { suspendable(object).activate(); });
}

void tn_dispatch_forgive(tn_object* object) noexcept {
    if (auto* const state = try_from<Dispatchable>(object)) state->allow_early_release();
}
