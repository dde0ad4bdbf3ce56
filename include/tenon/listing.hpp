// MemberInfo, which Type::members and Object::members return for each member.
#pragma once

#include <string>
#include <vector>

#include <tenon/detail/dynamic.hpp>
#include <tenon/listing.h>

namespace tenon {

struct MemberInfo {
    tn_member_kind
        kind; // TN_MEMBER_METHOD, _PROPERTY, _LINK, _WEAK_LINK, _CHILD, _SIGNAL or _ARGUMENT.
    std::string name;
    std::string signature; // For a link or a child, this is "ref<type name>".
    // The interface or type that declares the member; empty if it was added to a single object.
    std::string origin;
    std::string description;
    bool readable;
    bool writable;
    bool stored;
    // A property's default, minimum and maximum. Each is an empty Value if it was not declared.
    Value default_value;
    Value minimum;
    Value maximum;
};

namespace detail {

// Calls a C function whose output is a list of Item, and returns the converted items as a vector.
template <class Out, class Item, class Convert, class Function, class... Args>
std::vector<Out> collect(Convert convert, Function function, Args... args) {
    struct List {
        ~List() { tn_list_free(items); }

        const Item* const* items = nullptr;
    } list;
    checked(function, args..., &list.items);
    std::vector<Out> all;
    for (const Item* const* each = list.items; *each; ++each) all.push_back(Out(convert(*each)));
    return all;
}

inline MemberInfo copy_member(const tn_member_info* info) {
    const auto has = [&](std::uint32_t access) { return (info->access & access) != 0; };
    const auto copy = [](tn_value value) { return Value::adopt(to_owned(value)); };
    return {info->kind,
            info->name,
            info->signature,
            info->origin,
            info->description,
            has(TN_ACCESS_READ),
            has(TN_ACCESS_WRITE),
            has(TN_ACCESS_STORED),
            copy(info->default_value),
            copy(info->minimum),
            copy(info->maximum)};
}

} // namespace detail
} // namespace tenon
