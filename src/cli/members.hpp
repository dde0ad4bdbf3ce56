// Finding an object's members, and reading the text that people give for them.
#pragma once

#include <optional>

#include <tenon/tenon.hpp>

#include "cli/commands.hpp"

namespace tenon::cli {

// What a type or an object has.
class Members {
public:
    enum class Sort : std::uint8_t { Method, Signal, Property, Link, Child };

    explicit Members(const Type& type) : type_(type), all_(type.members()) {}
    explicit Members(const Object& object) : type_(object.type()), all_(object.members()) {}

    // An interface or an ancestor may qualify a method's name. The second fails, with a suggestion.
    const MemberInfo* find(Sort sort, std::string_view name) const;
    const MemberInfo& require(Sort sort, std::string_view name) const;

    Words names(Sort sort) const;

private:
    Type type_;
    std::vector<MemberInfo> all_;
};

tn_shape shape_of(const std::string& signature);

// The result of a call, and then its arguments.
std::vector<tn_shape> parts_of(tn_shape call);

Value parse_value(const std::string& text, tn_shape shape);

// An enum's value becomes its name.
Value for_people(const Value& value, std::string_view signature);

// Fails unless there are `wanted` arguments.
void require_count(std::string_view callee, std::size_t wanted, const Words& arguments);

// Splits NAME=VALUE.
std::pair<std::string, std::string> split_setting(const std::string& setting);

} // namespace tenon::cli
