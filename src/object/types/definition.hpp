// A definition: one version of one type, checked and copied from its descriptor. It says nothing of
// what the type inherits. Immutable.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/member.h>

#include <tenon/saved.h>

#include "base/quark.hpp"
#include "object/values/callable.hpp"
#include "object/values/value.hpp"

namespace tenon::core {

using StateHook = void (*)(void* state);
using CarryHook = void (*)(void* state, tn_saved* saved);

// The initialiser and the finaliser of a class or a table.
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

struct Implementation {
    tn_quark interface = 0;
    std::vector<Method> methods;
    std::vector<Method> fallbacks;
    HookPair hooks;
};

// Also a link, whose shape is that of its targets and whose setter is its check.
struct Property {
    bool is_link() const noexcept { return kind != TN_MEMBER_PROPERTY; }
    bool is_readable() const noexcept { return getter || field || is_link(); }
    bool is_writable() const noexcept { return setter || field || is_link(); }

    tn_quark name = 0;
    tn_member_kind kind = TN_MEMBER_PROPERTY;
    const Shape* shape = nullptr;
    Callable getter;
    Callable setter;
    std::optional<std::size_t> field; // Its offset.
    bool stored = false;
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
    // A manifest gives a type's members without their code and sizes.
    enum class Source : std::uint8_t { Code, Manifest };

    // `origin` says where the type comes from, in error messages.
    static std::shared_ptr<const Definition> read(const tn_type_desc& desc, std::string_view origin,
                                                  Source source = Source::Code);

    bool is_interface() const noexcept { return parent == TN_TYPE_INTERFACE; }
    bool has_storage() const noexcept { return state.size > 0 || private_data.size > 0; }

    std::string name;
    std::string label; // "demo.Tally (libtally.so)"
    std::string description;
    std::size_t digest = 0; // Of the members' kinds, names and texts.
    bool has_code = false;
    bool lists_storage = false; // A manifest does not say how much.

    std::string parent;                         // Empty for a fundamental.
    std::optional<std::size_t> embedded_parent; // Its offset.
    std::uint32_t traits = 0;
    bool reloadable = false;
    bool is_singleton = false;
    std::vector<tn_quark> manifests;
    std::vector<tn_quark> prerequisites;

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
    bool saves = false; // A manifest tells these two.
    bool restores = false;

    // For the library's own types, in place of `destroy`: the last release leaves the state, which
    // lies in the object's cell, to this function. It calls Class::free_header when it is done.
    StateHook retire = nullptr;
    std::uint32_t dispatch_type = 0; // A tn_dispatch_type, for such a type.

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

// What a link to objects that are a `target` holds. Any object if that is null or empty.
const Shape& link_shape(const char* target);

// For a value of the property's shape.
bool is_in_range(const Property& property, tn_value value) noexcept;
void check_range(const Property& property, tn_value value);

} // namespace tenon::core
