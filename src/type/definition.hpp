// A definition is one version of one type, as export/descriptor.cpp has checked and copied it from
// its descriptor. It says nothing of what the type inherits, and never changes once it is made.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/member.h>
#include <tenon/saved.h>
#include <tenon/type.h>

#include "base/quark.hpp"
#include "value/callable.hpp"
#include "value/value.hpp"

namespace tenon::core {

using StateHook = void (*)(void* state);
using CarryHook = void (*)(void* state, tn_saved* saved);

// The initialiser and the finaliser of a class struct, or of an interface's table of methods.
struct HookPair {
    struct Hook {
        void (*call)(void* target, void* data) = nullptr;
        void* data = nullptr;
    };

    Hook init;
    Hook fini;
};

struct Extent {
    std::size_t size = 0;
    std::size_t alignment = 1;
};

// The functions that make, copy and free the data of a boxed value.
struct ValueTable {
    void* (*init)() = nullptr;
    void* (*copy)(const void*) = nullptr;
    void (*free)(void*) = nullptr;
};

struct Method {
    tn_quark name = 0;
    Callable callable;
    std::string description;
};

// What a type gives for one interface. A fallback is used only if the type neither has nor inherits
// a method of that name.
struct Implementation {
    tn_quark interface = 0;
    std::vector<Method> methods;
    std::vector<Method> fallbacks;
    HookPair hooks;
};

// This also describes a link to another object. For a link, `shape` says what the target must be,
// and `setter` is the function that may veto a new target.
struct Property {
    bool is_link() const noexcept { return kind != TN_MEMBER_PROPERTY; }
    bool is_readable() const noexcept { return getter || field || is_link(); }
    bool is_writable() const noexcept { return setter || field || is_link(); }

    tn_quark name = 0;
    tn_member_kind kind = TN_MEMBER_PROPERTY;
    const Shape* shape = nullptr;
    Callable getter;
    Callable setter;
    std::optional<std::size_t> field; // The offset of the C field that holds it, if one does.
    bool stored = false;              // A reload copies it to the object's new state.
    std::optional<OwnedValue> default_value;
    OwnedValue minimum;
    OwnedValue maximum;
    std::string description;
};

struct Signal {
    tn_quark name = 0;
    const Shape* shape = nullptr;
    tn_accumulator accumulator = nullptr;
    std::string description;
};

struct Definition {
    bool is_interface() const noexcept { return parent == TN_TYPE_INTERFACE; }

    std::string name;
    std::string label; // It names the type in errors, as in "demo.Tally (libtally.so)".
    std::string description;

    // A hash of the members' kinds, names and texts, by which code is checked against its manifest.
    std::size_t digest = 0;
    bool has_code = false;

    std::string parent; // It is empty for a fundamental type.

    // If the parent is a C++ base class, this is its offset within this type's private data.
    std::optional<std::size_t> embedded_parent;
    std::uint32_t traits = 0;
    bool reloadable = false;
    bool is_singleton = false;
    std::vector<tn_quark> manifests;
    std::vector<tn_quark> prerequisites;

    // A manifest tells whether a type has data of its own, but not how much.
    bool has_storage = false;
    Extent state;
    Extent private_data;
    std::size_t class_size = 0;

    StateHook construct = nullptr;
    StateHook post_init = nullptr;
    StateHook start = nullptr;
    StateHook unparent = nullptr;
    StateHook stop = nullptr;
    StateHook destroy = nullptr;
    CarryHook save = nullptr;
    CarryHook restore = nullptr;

    // These say whether the type has those two hooks, even if it was read without its code.
    bool saves = false;
    bool restores = false;

    // Queues and sources may outlive their last reference, to finish their work. For those types
    // the last release calls this instead of `destroy`, and this frees the state and the header
    // later.
    StateHook retire = nullptr;
    std::uint32_t dispatch_type = 0; // It is zero except for queues, sources and their kin.

    HookPair base_hooks;
    HookPair class_hooks;
    ValueTable values;

    std::vector<Implementation> implementations;
    std::vector<Method> own_methods;
    std::vector<Method> overrides;
    std::vector<Property> properties;
    std::vector<Signal> signals;
    std::vector<Method> first_handlers;
    std::vector<Method> last_handlers;
};

using Definitions = std::vector<std::shared_ptr<const Definition>>;

} // namespace tenon::core
