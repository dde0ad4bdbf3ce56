#include "cli/common/members.hpp"

#include <algorithm>

#include "cli/common/output.hpp"

namespace tenon::cli {
namespace {

constexpr const char* kind_names[] = {"method", "signal", "property", "link", "child"};

Members::Kind kind_of(const MemberInfo& member) {
    switch (member.kind) {
    case TN_MEMBER_METHOD: return Members::Kind::Method;
    case TN_MEMBER_SIGNAL: return Members::Kind::Signal;
    case TN_MEMBER_PROPERTY: return Members::Kind::Property;
    case TN_MEMBER_CHILD: return Members::Kind::Child;
    default: return Members::Kind::Link;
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
        if (each->signature != found.front()->signature)
            fail(TN_AMBIGUOUS, "{} has several methods {}; say {}.{} or {}.{}", type_.name(), name,
                 found.front()->origin, name, each->origin, name);
    return found.empty() ? nullptr : found.front();
}

const MemberInfo& Members::require(Kind kind, std::string_view name) const {
    if (const MemberInfo* const found = find(kind, name)) return *found;
    const char* const wanted = kind_names[static_cast<int>(kind)];
    if (const auto other = std::ranges::find(all_, name, &MemberInfo::name); other != all_.end())
        fail(TN_WRONG_TYPE, "{} is a {} of {}, not a {}", name,
             kind_names[static_cast<int>(kind_of(*other))], type_.name(), wanted);
    fail(TN_NOT_FOUND, "{} has no {} {}{}", type_.name(), wanted, name,
         suggest_names(name, names(kind)));
}

Words Members::names(Kind kind) const {
    Words found;
    for (const MemberInfo& each : all_)
        if (kind_of(each) == kind && (found.empty() || found.back() != each.name))
            found.push_back(each.name);
    return found;
}

tn_shape shape_of(const std::string& signature) {
    tn_shape shape = 0;
    checked(tn_shape_parse, signature.c_str(), &shape);
    return shape;
}

std::vector<tn_shape> parts_of(tn_shape call) {
    std::vector<tn_shape> parts;
    while (const tn_shape part = tn_shape_part(call, parts.size())) parts.push_back(part);
    return parts;
}

Value parse_value(const std::string& text, tn_shape shape) {
    tn_value value{};
    checked(tn_value_parse, text.c_str(), shape, &value);
    return Value::adopt(value);
}

// The signature of an enum ends with its enumerators, as in "{a=0,b=1}".
Value with_enum_name(const Value& value, std::string_view signature) {
    if (!signature.starts_with("enum<")) return value;
    const std::string number = '=' + value.to_string();
    const std::size_t sign = std::min(signature.find(number + ','), signature.find(number + '}'));
    if (sign == std::string_view::npos) return value;
    const std::size_t start = signature.find_last_of("{,", sign) + 1;
    return std::string(signature.substr(start, sign - start));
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
