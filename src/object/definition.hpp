// A definition: one version of one type, checked and copied from its descriptor. Immutable.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <tenon/export.h>

#include "base/hash_index.hpp"
#include "object/callable.hpp"

namespace tenon::core {

struct Method : Named {
    using Named::Named;

    Callable callable;
    std::string_view interface; // Empty for a method outside any.
    Method* namesake = nullptr; // The next method with this name, in another interface.
    bool ambiguous = false;     // On the first of a name: a namesake has another signature.
};

struct Property : Named {
    using Named::Named;

    const Shape* shape = nullptr;
    Callable getter;
    Callable setter;
    bool stored = false;
};

class Definition {
public:
    // A manifest gives a type's members without their code.
    enum class Source : std::uint8_t { Code, Manifest };

    // `origin` says where the type comes from, in error messages.
    Definition(const tn_type_desc& desc, std::string_view origin, Source source = Source::Code);

    // For the library's own classes. The caller keeps it for ever.
    template <class State>
    static const std::shared_ptr<const Definition>& built_in(const char* type,
                                                             void (*destructor)(void*)) {
        const tn_type_desc desc{sizeof desc, type, sizeof(State), alignof(State), nullptr, 0, 0};
        const auto made = std::make_shared<Definition>(desc, "Tenon");
        made->destroy = destructor;
        return *new std::shared_ptr<const Definition>(made);
    }

    bool implements(std::string_view interface) const noexcept;
    const Method* find_method(std::string_view interface, std::string_view method) const noexcept;
    const Property* find_property(std::string_view property) const noexcept {
        return find_named(property_index_, property);
    }

    // These fail with a reason. A method may be given as "interface.method".
    const Method& method(std::string_view wanted) const {
        const Method* found = find_named(method_index_, wanted);
        return TN_LIKELY(found && !found->ambiguous) ? *found : qualified_method(wanted);
    }
    const Property& property(std::string_view wanted) const {
        const Property* found = find_property(wanted);
        if (TN_UNLIKELY(!found)) no_property(wanted);
        return *found;
    }

    // Whether both list the same members, code aside.
    bool describes_same(const Definition& other) const;

    // "demo.Tally (libtally.so)"
    std::string label;
    std::string name;
    std::size_t state_size = 0;
    std::size_t state_alignment = 1;
    void (*construct)(void*) = nullptr;
    void (*destroy)(void*) = nullptr;
    bool reloadable = false;
    std::list<std::string> interfaces;
    std::list<Method> methods;
    std::list<Property> properties;

private:
    void add(const tn_member& member, Source source);
    void add_interface(const tn_member& member);
    void add_method(const tn_member& member, std::string_view interface);
    void add_property(const tn_member& member);
    Property& last_property();
    const Method& qualified_method(std::string_view wanted) const;
    [[noreturn]] void no_property(std::string_view wanted) const;

    HashIndex<Method> method_index_;
    HashIndex<Property> property_index_;
};

} // namespace tenon::core
