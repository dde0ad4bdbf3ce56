#include "cli/common/members.hpp"

#include "cli/common/output.hpp"

namespace tenon::cli {
namespace {

constexpr const char* kind_names[] = {"method", "signal", "property",
                                      "link",   "child",  "constructor argument"};

// Returns nothing for a kind of member that a later libtenon has added.
std::optional<Members::Kind> kind_of(const MemberInfo& member) {
    switch (member.kind) {
    case TN_MEMBER_METHOD: return Members::Kind::Method;
    case TN_MEMBER_SIGNAL: return Members::Kind::Signal;
    case TN_MEMBER_PROPERTY: return Members::Kind::Property;
    case TN_MEMBER_CHILD: return Members::Kind::Child;
    case TN_MEMBER_LINK:
    case TN_MEMBER_WEAK_LINK: return Members::Kind::Link;
    case TN_MEMBER_ARGUMENT: return Members::Kind::Argument;
    default: return std::nullopt;
    }
}

} // namespace

const MemberInfo* Members::find(Kind kind, std::string_view name) const {
    std::vector<const MemberInfo*> found;
    for (const MemberInfo& each : all_) {
        if (kind_of(each) != kind) continue;
        if (kind == Kind::Method && name == each.origin + '.' + each.name) return &each;
        if (name == each.name) found.push_back(&each);
    }
    if (const std::size_t dot = name.rfind('.'); found.empty() && kind == Kind::Method &&
                                                 dot != std::string_view::npos &&
                                                 type_.is(name.substr(0, dot)))
        return find(kind, name.substr(dot + 1));
    for (const MemberInfo* each : found)
        if (kind == Kind::Method &&
            Shape::parse(each->signature) != Shape::parse(found.front()->signature))
            fail(TN_AMBIGUOUS, "{} has several methods {}; say {}.{} or {}.{}", type_.name(), name,
                 found.front()->origin, name, each->origin, name);
    return found.empty() ? nullptr : found.front();
}

const MemberInfo& Members::require(Kind kind, std::string_view name) const {
    if (const MemberInfo* const found = find(kind, name)) return *found;
    refuse(kind, name, names(kind));
}

const MemberInfo& Members::require_setting(std::string_view name) const {
    for (const Kind kind : {Kind::Argument, Kind::Property})
        if (const MemberInfo* const found = find(kind, name)) return *found;
    Words candidates = names(Kind::Property);
    for (const std::string& each : names(Kind::Argument))
        if (!find(Kind::Property, each)) candidates.push_back(each);
    refuse(Kind::Property, name, candidates);
}

void Members::refuse(Kind kind, std::string_view name, const Words& candidates) const {
    const char* const wanted = kind_names[static_cast<int>(kind)];
    for (const MemberInfo& each : all_)
        if (const std::optional<Kind> other = kind_of(each); other && each.name == name)
            fail(TN_WRONG_TYPE, "{} is a {} of {}, not a {}{}", name,
                 kind_names[static_cast<int>(*other)], type_.name(), wanted,
                 kind == Kind::Link && each.signature.starts_with("ref")
                     ? "; declare it with .link instead, and follow it with self().resolve"
                     : "");
    fail(TN_NOT_FOUND, "{} has no {} {}{}", type_.name(), wanted, name,
         suggest_names(name, candidates));
}

Words Members::names(Kind kind) const {
    Words found;
    for (const MemberInfo& each : all_)
        if (kind_of(each) == kind && (found.empty() || found.back() != each.name))
            found.push_back(each.name);
    return found;
}

std::vector<const MemberInfo*> Members::required_arguments() const {
    std::vector<const MemberInfo*> required;
    for (const std::string& name : names(Kind::Argument)) {
        const MemberInfo& argument = require(Kind::Argument, name);
        const MemberInfo* const property = find(Kind::Property, name);
        const bool has_default = property && property->default_value.kind() != TN_KIND_NONE;
        if (!has_default && Shape::parse(argument.signature).kind() != TN_SHAPE_OPTIONAL)
            required.push_back(&argument);
    }
    return required;
}

Value parse_value(const std::string& text, Shape shape) {
    tn_value value{};
    checked(tn_value_parse, text.c_str(), shape.handle(), &value);
    return Value::adopt(value);
}

void require_count(std::string_view callee, std::size_t wanted, const Words& arguments) {
    if (arguments.size() != wanted)
        fail(TN_INVALID_ARGUMENT, "{} takes {} argument{}, not {}", callee, wanted,
             wanted == 1 ? "" : "s", arguments.size());
}

std::pair<std::string, std::string> split_setting(const std::string& setting) {
    const std::size_t sign = setting.find('=');
    if (sign == std::string::npos)
        fail(TN_INVALID_ARGUMENT, "expected NAME=VALUE, not {}", setting);
    return {setting.substr(0, sign), setting.substr(sign + 1)};
}

} // namespace tenon::cli
