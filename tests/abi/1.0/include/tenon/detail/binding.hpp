// Binding an object to a C++ interface, and the errors of casts.
#pragma once

#include <string>

#include <tenon/cast.h>
#include <tenon/detail/proxy.hpp>

namespace tenon::detail {

// As a default argument, it is where the caller stands.
struct CallSite {
    CallSite(const char* in_file = __builtin_FILE(), unsigned at_line = __builtin_LINE()) noexcept
        : file(in_file), line(at_line) {}

    const char* file;
    unsigned line;
};

// Not std::to_string, whose table would be a unique symbol in every plugin.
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

// `site` has no file if the user did not ask for the cast.
TN_SLOW inline const tn_slot* bind_anew(tn_object* object, const tn_view* view, CallSite site) {
    const tn_slot* slots = nullptr;
    tn_error* error = nullptr;
    if (tn_object_bind(object, view, nullptr, &slots, &error) == TN_OK) return slots;
    if (!site.file) throw_error(error);
    const Error cause = Error::adopt(error);
    throw_at(site, cause.code(), cause.what());
}

// Null for void, and for a null object.
template <class I>
TN_INLINE const tn_slot* bind([[maybe_unused]] tn_object* object,
                              [[maybe_unused]] CallSite site = {nullptr}) {
    if constexpr (std::is_void_v<I>) {
        return nullptr;
    } else {
        if (TN_UNLIKELY(!object)) return nullptr;
        const tn_view* const view = view_of<I>();
        const tn_slot* const slots = tn_object_bound(object, view);
        return TN_LIKELY(slots) ? slots : bind_anew(object, view, site);
    }
}

// Null too if the object lacks the interface.
template <class I> TN_INLINE const tn_slot* try_bind([[maybe_unused]] tn_object* object) {
    if constexpr (std::is_void_v<I>) {
        return nullptr;
    } else {
        if (TN_UNLIKELY(!object)) return nullptr;
        const tn_view* const view = view_of<I>();
        if (const tn_slot* const slots = tn_object_bound(object, view); TN_LIKELY(slots))
            return slots;
        return tn_object_cast_named(object, interface_name<I>())
                   ? bind_anew(object, view, {nullptr})
                   : nullptr;
    }
}

} // namespace tenon::detail
