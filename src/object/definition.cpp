#include "object/definition.hpp"

#include <algorithm>
#include <bit>

#include "base/descriptor.hpp"
#include "base/limits.hpp"
#include "base/suggest.hpp"

namespace tenon::core {
namespace {

const Shape& signature_of(const tn_member& member, bool is_call) {
    const Shape& shape = Shape::parse(require_name(member.signature, "the signature"));
    if ((shape.form == Shape::Form::Call) != is_call || shape.form == Shape::Form::Void)
        fail(TN_INVALID_ARGUMENT, "{} is not the signature of a {}", shape.name,
             is_call ? "method" : "value");
    return shape;
}

void require_code(const tn_member& member) {
    const bool is_accessor = member.kind == TN_MEMBER_GETTER || member.kind == TN_MEMBER_SETTER;
    const bool needs_call = member.kind == TN_MEMBER_CONSTRUCTOR ||
                            member.kind == TN_MEMBER_DESTRUCTOR ||
                            member.kind == TN_MEMBER_METHOD || member.kind == TN_MEMBER_OWN_METHOD;
    if (!member.call && (needs_call || (is_accessor && !member.invoke)))
        fail(TN_INVALID_ARGUMENT, "its function is null");
}

template <class Members>
std::string suggest_member(std::string_view wanted, const Members& members) {
    std::vector<std::string_view> names;
    names.reserve(members.size());
    for (const Named& member : members) names.push_back(member.name);
    return suggest(wanted, names);
}

} // namespace

Definition::Definition(const tn_type_desc& desc, std::string_view origin, Source source)
    : name(require_name(desc.name, "a type's name")), state_size(desc.state_size),
      state_alignment(std::max<std::size_t>(desc.state_alignment, 1)) {
    label = fmt::format("{} ({})", name, origin);
    if (!std::has_single_bit(state_alignment))
        fail(TN_INVALID_ARGUMENT, "type {}: its alignment is not a power of two", name);
    for (std::size_t i = 0; i < desc.member_count; ++i) {
        const char* member_name = nullptr;
        const auto context = [&] {
            if (member_name && *member_name) return fmt::format("{}.{}", name, member_name);
            return fmt::format("type {}, member {}", name, i);
        };
        explain(context, [&] {
            const tn_member& member = element(desc.members, desc.member_size, i);
            member_name = member.name;
            add(member, source);
        });
    }
    for (const Property& property : properties)
        if (property.stored && !(property.getter && property.setter))
            fail(TN_INVALID_ARGUMENT, "{}.{}: a stored property needs a getter and a setter", name,
                 property.name);
}

void Definition::add(const tn_member& member, Source source) {
    if (source == Source::Code) require_code(member);
    const auto accessor = [&](const std::string& signature) {
        return Callable(Shape::parse(signature), member.call, member.invoke);
    };
    switch (member.kind) {
    case TN_MEMBER_CONSTRUCTOR: construct = reinterpret_cast<void (*)(void*)>(member.call); break;
    case TN_MEMBER_DESTRUCTOR: destroy = reinterpret_cast<void (*)(void*)>(member.call); break;
    case TN_MEMBER_RELOADABLE: reloadable = true; break;
    case TN_MEMBER_INTERFACE: add_interface(member); break;
    case TN_MEMBER_METHOD:
        if (interfaces.empty()) fail(TN_INVALID_ARGUMENT, "no interface comes before it");
        add_method(member, interfaces.back());
        break;
    case TN_MEMBER_OWN_METHOD: add_method(member, {}); break;
    case TN_MEMBER_PROPERTY: add_property(member); break;
    case TN_MEMBER_GETTER:
        last_property().getter = accessor(last_property().shape->name + "()");
        break;
    case TN_MEMBER_SETTER:
        last_property().setter = accessor("void(" + last_property().shape->name + ")");
        break;
    case TN_MEMBER_STORED: last_property().stored = true; break;
    default: break; // From a later minor version.
    }
}

void Definition::add_interface(const tn_member& member) {
    if (implements(require_name(member.name, "the interface's name")))
        fail(TN_ALREADY_EXISTS, "the interface is listed twice");
    if (interfaces.size() == limits::interfaces)
        fail(TN_LIMIT, "a type implements {} interfaces at most", limits::interfaces);
    interfaces.emplace_back(member.name);
}

void Definition::add_method(const tn_member& member, std::string_view interface) {
    if (find_method(interface, require_name(member.name, "the method's name")))
        fail(TN_ALREADY_EXISTS, "the method is listed twice");
    Method& added = methods.emplace_back(member.name);
    added.callable = Callable(signature_of(member, true), member.call, member.invoke);
    added.interface = interface;
    if (Method* first = find_named(method_index_, added.name)) {
        added.namesake = std::exchange(first->namesake, &added);
        first->ambiguous |= &first->callable.shape() != &added.callable.shape();
    } else {
        method_index_.insert(added);
    }
}

void Definition::add_property(const tn_member& member) {
    if (find_property(require_name(member.name, "the property's name")))
        fail(TN_ALREADY_EXISTS, "the property is listed twice");
    Property& added = properties.emplace_back(member.name);
    added.shape = &signature_of(member, false);
    property_index_.insert(added);
}

Property& Definition::last_property() {
    if (properties.empty()) fail(TN_INVALID_ARGUMENT, "no property comes before it");
    return properties.back();
}

bool Definition::implements(std::string_view interface) const noexcept {
    return std::ranges::find(interfaces, interface) != interfaces.end();
}

const Method* Definition::find_method(std::string_view interface,
                                      std::string_view method) const noexcept {
    const Method* found = find_named(method_index_, method);
    while (found && found->interface != interface) found = found->namesake;
    return found;
}

const Method& Definition::qualified_method(std::string_view wanted) const {
    if (const Method* first = find_named(method_index_, wanted)) {
        if (const Method* own = find_method({}, wanted)) return *own;
        fail(TN_AMBIGUOUS, "{} has several methods named {}; qualify it, as in {}.{}", name, wanted,
             first->interface, wanted);
    }
    const std::size_t dot = wanted.rfind('.');
    if (dot != std::string_view::npos)
        if (const Method* found = find_method(wanted.substr(0, dot), wanted.substr(dot + 1)))
            return *found;
    fail(TN_NOT_FOUND, "{} has no method {}{}", name, wanted, suggest_member(wanted, methods));
}

void Definition::no_property(std::string_view wanted) const {
    fail(TN_NOT_FOUND, "{} has no property {}{}", name, wanted, suggest_member(wanted, properties));
}

bool Definition::describes_same(const Definition& other) const {
    const auto same_method = [](const Method& a, const Method& b) {
        return a.name == b.name && a.interface == b.interface &&
               &a.callable.shape() == &b.callable.shape();
    };
    const auto same_property = [](const Property& a, const Property& b) {
        return a.name == b.name && a.shape == b.shape && a.stored == b.stored &&
               !a.getter == !b.getter && !a.setter == !b.setter;
    };
    return name == other.name && reloadable == other.reloadable && interfaces == other.interfaces &&
           std::ranges::equal(methods, other.methods, same_method) &&
           std::ranges::equal(properties, other.properties, same_property);
}

} // namespace tenon::core
