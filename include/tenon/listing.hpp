// MemberInfo, which Type::members and Object::members return for each member.
#pragma once

#include <string>
#include <vector>

#include <tenon/detail/dynamic.hpp>
#include <tenon/listing.h>

// Goes before a method that few programs call, and that instantiates much of std::vector. It makes
// the method a template, so that only a source file which calls it pays for compiling it.
#define TENON_DETAIL_ON_DEMAND template <class = void>

namespace tenon {

struct MemberInfo {
    // TN_MEMBER_METHOD, _PROPERTY, _LINK, _WEAK_LINK, _CHILD, _SIGNAL or _ARGUMENT.
    tn_member_kind kind;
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

// Returns a vector of make(0), make(1) and so on. It does not use push_back, whose code for growing
// a vector would take a noticeable part of every plugin's time to compile.
template <class Out, class Make> std::vector<Out> make_vector(std::size_t count, Make make) {
    std::vector<Out> all(count);
    for (std::size_t i = 0; i < count; ++i) all[i] = Out(make(i));
    return all;
}

// Returns the first index for which `item` returns null.
template <class Item> std::size_t count_until_null(Item item) {
    std::size_t count = 0;
    while (item(count)) ++count;
    return count;
}

// Calls a C function whose output is a list of Item, and returns the converted items as a vector.
template <class Out, class Item, class Convert, class Function, class... Args>
std::vector<Out> collect(Convert convert, Function function, Args... args) {
    struct List {
        ~List() { tn_list_free(items); }

        const Item* const* items = nullptr;
    } list;
    checked(function, args..., &list.items);
    return make_vector<Out>(count_until_null([&](std::size_t i) { return list.items[i]; }),
                            [&](std::size_t i) { return convert(list.items[i]); });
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
