// A definition is one version of one type, as export/descriptor.cpp has checked and copied it from
// its descriptor. It says nothing of what the type inherits, and never changes once it is made.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/detail/native.h>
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

// A second entry of a C++ method, which takes some arguments as C++ objects; see tn_native_ref.
struct NativeEntry {
    tn_fn call = nullptr;
    std::uint32_t mask = 0;
};

struct Method {
    tn_quark name = 0;
    Callable callable;
    std::string description;
    NativeEntry native{};
};

// A type's implementation of one interface. A method in `fallbacks` is used only if there is no
// other code for it: not in `methods`, not inherited, and no default in the interface.
struct Implementation {
    tn_quark interface = 0;
    std::vector<Method> methods;
    std::vector<Method> fallbacks;
    HookPair hooks;
};

// Describes a property, or a link to another object. For a link, `shape` says what type the target
// must have, and `setter` is the function that may reject a new target.
struct Property {
    bool is_link() const noexcept { return kind != TN_MEMBER_PROPERTY; }
    bool is_readable() const noexcept { return getter || field || is_link(); }
    bool is_writable() const noexcept { return setter || field || is_link(); }

    tn_quark name = 0;
    tn_member_kind kind = TN_MEMBER_PROPERTY;
    const Shape* shape = nullptr;
    Callable getter;
    bool getter_only_loads = false; // The getter has an invoker, which can neither block nor fail.
    Callable setter;
    // The offset of the C field that holds the value, if the property is a plain field.
    std::optional<std::size_t> field;
    bool stored = false; // If true, a reload copies the value to the object's new state.
    // The name of the data member that holds a stored property's value, or zero. A reload then
    // writes that member itself, unless `restores_by_setter` is set.
    tn_quark member = 0;
    bool restores_by_setter = false;
    tn_native_type* native =
        nullptr; // The C++ type that a stored property's setter takes, or null.
    std::optional<OwnedValue> default_value;
    OwnedValue minimum;
    OwnedValue maximum;
    std::string description;
};

// A data member of a type's state, or a static variable of a plugin.
struct DataMember {
    // Returns true for a field of a C struct that holds a tn_value, which the runtime must clear.
    bool is_tn_value() const noexcept {
        return kind == TN_MEMBER_CARRIED && !native && !shape->plain();
    }

    tn_quark name = 0;
    tn_member_kind kind = TN_MEMBER_CARRIED; // It is _CARRIED, _KEPT or _FRESH.
    const Shape* shape = nullptr;            // It is null unless the member's value can be read.
    std::string identity;                    // For a kept member, this text identifies its type.
    std::size_t offset = 0;                  // For a static variable, this is its address.
    std::size_t size = 0;

    // These are null for a member of a C struct.
    tn_native_type* native = nullptr;
    const tn_native_kept* kept = nullptr;
    const tn_native_fresh* fresh = nullptr; // Its functions take the data at `offset`.
};

// An argument of a constructor. `native` is its C++ type, or null.
struct Parameter {
    tn_quark name;
    const Shape* shape;
    tn_native_type* native;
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
    std::string label; // The type's name for errors, such as "demo.Tally (libtally.so)".
    std::string description;

    // A hash of the members' kinds, names and texts. Comparing it shows whether the type that a
    // plugin's code registers is the type that its manifest describes.
    std::size_t digest = 0;
    bool has_code = false;

    std::string parent; // The parent type's name, or empty for a fundamental (root) type.

    // If the parent is a C++ base class, this is its offset within this type's private data.
    std::optional<std::size_t> embedded_parent;
    std::uint32_t traits = 0;
    bool reloadable = false;
    bool lists_every_field = false; // This is false in C++, and for a C type of ABI 1.0.
    bool is_singleton = false;
    std::vector<tn_quark> manifests;
    std::vector<tn_quark> prerequisites;

    // True if the type declares a state or private data. This is known even for a definition read
    // from a manifest, which does not record the sizes.
    bool has_storage = false;
    Extent state;
    Extent private_data;
    std::size_t class_size = 0;

    // A constructor with parameters is `constructor`, and one without is `construct`.
    std::vector<Parameter> parameters;
    Callable constructor;
    StateHook construct = nullptr;
    StateHook post_init = nullptr;
    StateHook start = nullptr;
    StateHook unparent = nullptr;
    StateHook stop = nullptr;
    StateHook destroy = nullptr;
    CarryHook save = nullptr;
    CarryHook restore = nullptr;

    // True if the type has a save hook, or a restore hook. These are set even for a definition read
    // from a manifest, where the pointers `save` and `restore` are null.
    bool saves = false;
    bool restores = false;

    // Queues and sources may outlive their last reference, to finish their work. For those types
    // the last release calls `retire` instead of `destroy`, and the object frees its own state and
    // header later.
    StateHook retire = nullptr;
    // The tn_dispatch_type of a built-in type such as a queue or a source; zero for other types.
    std::uint32_t dispatch_type = 0;

    // True if the type's objects are proxies for those of a type in another process. The definition
    // then has no state.
    bool is_proxy = false;
    // The code of the methods that have no C function, such as a proxy's.
    std::vector<std::unique_ptr<DynamicCode>> dynamic_code;

    // This is set for a type of proxies that cannot be found by name. Types of one name are the
    // same if they have the same `scope`. `plugin` names the type's plugin in the other process.
    struct Unlisted {
        std::string scope;
        std::string plugin;
    };
    std::optional<Unlisted> unlisted;

    HookPair base_hooks;
    HookPair class_hooks;
    ValueTable values;

    std::vector<DataMember> data_members;
    std::vector<tn_quark> dropped;
    std::multimap<tn_quark, tn_quark> old_names; // Maps a member's name to those that it has had.
    std::map<tn_quark, std::string> initial_values; // Has those members' that the compiler knew.
    // Raises an error if a constructed state has a data member that `data_members` lacks.
    void (*check_members)(const void* state) = nullptr;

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
