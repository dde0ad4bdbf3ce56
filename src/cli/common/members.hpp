// Looks up the members of types and objects by name, and parses the values that users type for
// those members.
#pragma once

#include <optional>

#include <tenon/tenon.hpp>

#include "cli/common/words.hpp"

namespace tenon::cli {

// Lists the methods, signals, properties, links and children of a type or an object, and the
// arguments of a type's constructor.
class Members {
public:
    enum class Kind : std::uint8_t { Method, Signal, Property, Link, Child, Argument };

    explicit Members(const Type& type) : type_(type), all_(type.members()) {}
    explicit Members(const Object& object) : type_(object.type()), all_(object.members()) {}

    // Returns the member, or null if there is none. A method's name may be qualified with an
    // interface or an ancestor, as in "demo.Shape.area". Throws if the name is ambiguous.
    const MemberInfo* find(Kind kind, std::string_view name) const;
    // Works like find(), but throws an error that suggests similar names if there is no match.
    const MemberInfo& require(Kind kind, std::string_view name) const;

    // Returns the member that receives a new object's setting `name`: the constructor's argument if
    // there is one, and otherwise the property. Throws as require() does.
    const MemberInfo& require_setting(std::string_view name) const;

    Words names(Kind kind) const;

    // Returns the constructor's arguments that are neither optional nor have a default.
    std::vector<const MemberInfo*> required_arguments() const;

private:
    [[noreturn]] void refuse(Kind kind, std::string_view name, const Words& candidates) const;

    Type type_;
    std::vector<MemberInfo> all_;
};

Value parse_value(const std::string& text, Shape shape);

// Throws unless there are exactly `wanted` arguments. The message names `callee`.
void require_count(std::string_view callee, std::size_t wanted, const Words& arguments);

// Splits NAME=VALUE at the first equals sign. Throws if there is none.
std::pair<std::string, std::string> split_setting(const std::string& setting);

} // namespace tenon::cli
