// Looking up an object's methods for a C++ interface ("binding"), and the errors of failed casts.
#pragma once

#include <string>

#include <tenon/cast.h>
#include <tenon/detail/proxy.hpp>

namespace tenon::detail {

// A source location. As a default argument, it records the file and line of the caller.
struct CallSite {
    CallSite(const char* in_file = __builtin_FILE(), unsigned at_line = __builtin_LINE()) noexcept
        : file(in_file), line(at_line) {}

    const char* file;
    unsigned line;
};

// Throws an Error that ends with the source location. It avoids std::to_string, whose digit table
// would be an STB_GNU_UNIQUE symbol that keeps a plugin mapped for ever.
[[noreturn]] TN_COLD TN_SLOW inline void throw_at(CallSite site, tn_status code,
                                                  const std::string& message) {
    char line[16] = {};
    Writer{line}.number(site.line);
    throw Error(code, message + " (at " + site.file + ':' + line + ')');
}

[[noreturn]] TN_COLD TN_SLOW inline void throw_bad_cast(const tn_object* object, const char* target,
                                                        CallSite site) {
    throw_at(site, TN_WRONG_TYPE,
             std::string("an object of ") + tn_object_type_name(object) + " is not a " +
                 (target && *target ? target : "null type"));
}

// Asks the runtime for the object's methods for the interface `view`, after the inline cache has
// missed. Throws on failure. `site.file` is null for an implicit cast, whose error then has no
// source location.
TN_SLOW inline const tn_slot* bind_slow(tn_object* object, const tn_view* view, CallSite site) {
    const tn_slot* bound = nullptr;
    tn_error* error = nullptr;
    if (tn_object_bind(object, view, nullptr, &bound, &error) == TN_OK) return bound;
    if (!site.file) throw_error(error);
    const Error cause = Error::adopt(error);
    throw_at(site, cause.code(), cause.what());
}

// Returns the object's methods for the interface I, or null if I is void or the object is null.
// Throws if the object lacks the interface.
template <class I>
TN_INLINE const tn_slot* bind([[maybe_unused]] tn_object* object,
                              [[maybe_unused]] CallSite site = {nullptr}) {
    if constexpr (std::is_void_v<I>) {
        return nullptr;
    } else {
        if (TN_UNLIKELY(!object)) return nullptr;
        const tn_view* const view = view_of<I>();
        const tn_slot* const bound = tn_object_bound(object, view);
        return TN_LIKELY(bound) ? bound : bind_slow(object, view, site);
    }
}

// Does what bind() does, but returns null if the object lacks the interface.
template <class I> TN_INLINE const tn_slot* try_bind([[maybe_unused]] tn_object* object) {
    if constexpr (std::is_void_v<I>) {
        return nullptr;
    } else {
        if (TN_UNLIKELY(!object)) return nullptr;
        const tn_view* const view = view_of<I>();
        if (const tn_slot* const bound = tn_object_bound(object, view); TN_LIKELY(bound))
            return bound;
        return tn_object_cast_named(object, interface_name<I>())
                   ? bind_slow(object, view, {nullptr})
                   : nullptr;
    }
}

} // namespace tenon::detail
