// Macros that say what a reload does with each data member of a class, and with a plugin's statics.
// docs/changing.md shows them at work.
#pragma once

#include <tenon/detail/fields.hpp>
#include <tenon/detail/macros.hpp>

// Lists the data members of the class in which it is written, in any order and any section:
//
//     TENON_STATE(mutex_, tracks_, TENON_FRESH(pattern_), TENON_KEEP(journal_));
//
// A member that is only named is carried: its value is found by its name, and converted if its type
// has changed. Locks start afresh by themselves. Leaving a member out is an error, unless it is a
// stored property or Tenon can find it, as it can in an aggregate and under C++26 reflection.
//
// A class with a TENON_STATE can also pass between binaries, and be a carried member of another.
#define TENON_STATE(...)                                                          \
    friend struct ::tenon::detail::StateAccess;                                   \
    [[maybe_unused]] auto tenon_state() {                                         \
        using TenonSelf = ::std::remove_pointer_t<decltype(this)>;                \
        using TenonFields = decltype(::tenon::detail::List<>() TENON_DETAIL_EACH( \
            TENON_DETAIL_MEMBER_ITEM, __VA_ARGS__));                              \
        return ::tenon::detail::Listing<TenonSelf, TenonFields>();                \
    }                                                                             \
    static_assert(true)

// The member takes its constructor's value in a reload.
#define TENON_FRESH(member) (FRESH, member, )

// The member is handed to the new code as it is, in exchange for the one that the new constructor
// has made, and is handed back if the reload fails. Use this for a native handle or a large buffer.
// The reload is refused if the member's type has changed, or if it points into the old code.
#define TENON_KEEP(member) (KEEP, member, )

// An earlier version had this member, and its value may be lost.
#define TENON_DROPPED(old_name) (DROPPED, old_name, )

// The member is carried, and an earlier version called it `old_name`.
#define TENON_RENAMED(old_name, member) (RENAMED, member, old_name)

// These stand for all the members of a base class. TENON_BASE takes them from that class's own
// TENON_STATE, or finds them if it is an aggregate. With TENON_FRESH_BASE they all start afresh.
#define TENON_BASE(Base) (BASE, Base, )
#define TENON_FRESH_BASE(Base) (FRESH_BASE, Base, )

// Expands an item of a list to a term such as `+ List<...>()`. An item is either a name or
// `(role, name, old name)`. `scope` is what goes before a name to take its address.
#define TENON_DETAIL_MEMBER_ITEM(item) \
    TENON_DETAIL_ITEM(TenonSelf::, TENON_DETAIL_UNWRAP item, CARRY, item, , )
#define TENON_DETAIL_STATIC_ITEM(item) \
    TENON_DETAIL_ITEM(, TENON_DETAIL_UNWRAP item, CARRY, item, , )
#define TENON_DETAIL_UNWRAP(...) ~, __VA_ARGS__
#define TENON_DETAIL_ITEM(...) TENON_DETAIL_ITEM_NOW(__VA_ARGS__)
#define TENON_DETAIL_ITEM_NOW(scope, probe, role, name, old, ...) \
    +TENON_DETAIL_AS_##role(scope, name, old)()

// clang-format off
#define TENON_DETAIL_AS_CARRY(scope, name, old) ::tenon::detail::List<::tenon::detail::Pointed<&scope name>>
#define TENON_DETAIL_AS_KEEP(scope, name, old) \
    ::tenon::detail::List<::tenon::detail::Pointed<&scope name, ::tenon::detail::Role::Kept>>
#define TENON_DETAIL_AS_FRESH(scope, name, old) \
    ::tenon::detail::List<::tenon::detail::Fresh<#name, decltype(scope name), \
                          decltype([](const auto& tenon_owner) __attribute__((no_sanitize("vptr"))) \
                                   requires requires { tenon_owner.name; } { \
                              if constexpr (requires { __builtin_addressof(tenon_owner.name); }) return __builtin_addressof(tenon_owner.name); \
                              else return ::tenon::detail::BitField{tenon_owner.name != decltype(tenon_owner.name)()}; })>>
#define TENON_DETAIL_AS_DROPPED(scope, name, old) \
    ::tenon::detail::List<::tenon::detail::Mentioned<#name, ::tenon::detail::Role::Dropped>>
#define TENON_DETAIL_AS_RENAMED(scope, name, old) \
    ::tenon::detail::List<::tenon::detail::Pointed<&scope name>, \
                          ::tenon::detail::Mentioned<#name, ::tenon::detail::Role::Renamed, #old>>
#define TENON_DETAIL_AS_BASE(scope, name, old) ::tenon::detail::FieldsOf<name>
#define TENON_DETAIL_AS_FRESH_BASE(scope, name, old) ::tenon::detail::List<::tenon::detail::FreshBase<name>>
// clang-format on
