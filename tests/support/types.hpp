// Describing types through the C API, for what has no C++ form.
#pragma once

#include <string>
#include <vector>

#include <tenon/tenon.h>

#include "support/support.hpp"

namespace test {

using Log = std::vector<std::string>;

inline tn_member member(tn_member_kind kind, const char* name = "", const char* text = "") {
    return {kind, name, text, nullptr, nullptr, nullptr, 0, 0, 0};
}

inline tn_member parent(const char* name) { return member(TN_MEMBER_PARENT, name); }
inline tn_member interface(const char* name) { return member(TN_MEMBER_INTERFACE, name); }

inline tn_member sized(tn_member_kind kind, std::size_t size, std::size_t alignment = 1) {
    return {kind, "", "", nullptr, nullptr, nullptr, 0, size, alignment};
}

// `function` is a function, or a lambda that captures nothing.
template <class Function>
tn_member code(tn_member_kind kind, Function function, const char* name = "",
               const char* text = "") {
    return {kind, name, text, reinterpret_cast<tn_fn>(+function), nullptr, nullptr, 0, 0, 0};
}

template <class Function> tn_member hook(tn_member_kind kind, Function function, const char* data) {
    tn_member made = code(kind, function);
    made.data = const_cast<char*>(data);
    return made;
}

// Throws what a C function reports.
template <class Function, class... Args> void ok(Function function, Args... args) {
    tn_error* error = nullptr;
    if (function(args..., &error) != TN_OK) throw tenon::Error::adopt(error);
}

inline tn_type_desc describe(const char* name, const std::vector<tn_member>& members) {
    return {sizeof(tn_type_desc), name, members.data(), members.size(), sizeof(tn_member)};
}

// A runtime, and a log that code without a context can write to.
class WithRuntime : public testing::Test {
public:
    WithRuntime();

    tenon::Type add(const std::string& name, const std::vector<tn_member>& members = {}) const;
    static void note(const std::string& event);
    static Log take_log();

    tenon::Runtime runtime;
};

template <class Named> Log names_of(const std::vector<Named>& all) {
    Log names;
    names.reserve(all.size());
    for (const Named& each : all) names.push_back(each.name());
    return names;
}

} // namespace test
