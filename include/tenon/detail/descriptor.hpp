// A type's description as a compile-time list of members, and its conversion to a tn_type_desc.
#pragma once

#include <cstddef>
#include <cstring>

#include <tenon/detail/members.hpp>

namespace tenon::detail {

template <std::size_t Count> struct MemberList {
    const char* name;
    Member members[Count + 1] = {};
};

// The C descriptor for a MemberList. It cannot be copied or moved, because `desc` points into it.
template <std::size_t Count> struct Descriptor {
    explicit Descriptor(const MemberList<Count>& list) noexcept
        : desc{sizeof desc, list.name, members, Count, sizeof(tn_member)} {
        for (std::size_t i = 0; i != Count; ++i) members[i] = list.members[i].to_c(numbers[i]);
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() = default;

    tn_member members[Count + 1] = {};
    Member::NumberText numbers[Count + 1] = {};
    tn_type_desc desc;
};

template <class I, class Adapter, class... M> constexpr auto describe_adapter(Methods<I, M...>) {
    static_assert(std::is_convertible_v<Adapter*, I*> && !std::is_abstract_v<Adapter> &&
                      sizeof(Adapter) == sizeof(I),
                  "tenon: an adapter must implement the interface, and have no data members");
    return MemberList<1 + sizeof...(M)>{
        "",
        {Member{TN_MEMBER_INTERFACE, interface_name<I>()},
         code_member<CallAdapter<Adapter, I, M>, typename TraitsOf<M, I>::Signature>(
             TN_MEMBER_METHOD, M::name())...}};
}

} // namespace tenon::detail
