// Looks up the members of types and objects by name, and parses the values that users type for
// those members.
#pragma once

#include <optional>

#include <tenon/tenon.hpp>

#include "cli/common/words.hpp"

namespace tenon::cli {

// Lists the methods, signals, properties, links and children of a type or an object.
class Members {
public:
    enum class Kind : std::uint8_t { Method, Signal, Property, Link, Child };

    explicit Members(const Type& type) : type_(type), all_(type.members()) {}
    explicit Members(const Object& object) : type_(object.type()), all_(object.members()) {}

    // Returns the member, or null if there is none. A method's name may be qualified with an
    // interface or an ancestor, as in "demo.Shape.area". Throws if the name is ambiguous.
    const MemberInfo* find(Kind kind, std::string_view name) const;
    // Works like find(), but throws an error that suggests similar names if there is no match.
    const MemberInfo& require(Kind kind, std::string_view name) const;

    Words names(Kind kind) const;

private:
    Type type_;
    std::vector<MemberInfo> all_;
};

tn_shape shape_of(const std::string& signature);

// Returns the shapes in a call's signature: first the result, and then each argument.
std::vector<tn_shape> parts_of(tn_shape call);

Value parse_value(const std::string& text, tn_shape shape);

// If `signature` is an enum with an enumerator for `value`, returns the enumerator's name.
// Otherwise returns `value` unchanged.
Value with_enum_name(const Value& value, std::string_view signature);

// Throws unless there are exactly `wanted` arguments. The message names `callee`.
void require_count(std::string_view callee, std::size_t wanted, const Words& arguments);

// Splits NAME=VALUE at the first equals sign. Throws if there is none.
std::pair<std::string, std::string> split_setting(const std::string& setting);

} // namespace tenon::cli
