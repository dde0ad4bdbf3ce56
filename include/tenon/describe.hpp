// Structs and enums pass between binaries without any macro. The two here are for special cases.
#pragma once

#include <cstddef>

#include <tenon/detail/described.hpp>
#include <tenon/detail/macros.hpp>
#include <tenon/detail/native.hpp>

// Makes a plain struct of bools, numbers, enums and other described structs pass by value, as the C
// struct that it is. Write this in the struct's namespace or the global namespace, and list every
// field in order:
//
//     TENON_STRUCT(Point, "demo.Point", x, y);
#define TENON_STRUCT(Struct, name, ...)                                                   \
    [[maybe_unused]] constexpr auto tenon_struct(::tenon::detail::Tag<Struct>) {          \
        using TenonSelf = Struct;                                                         \
        return ::tenon::detail::describe_struct<TenonSelf>(                               \
            name TENON_DETAIL_EACH(TENON_DETAIL_FIELD, __VA_ARGS__));                     \
    }                                                                                     \
    static_assert(::tenon::detail::is_valid_name(name), TENON_DETAIL_BAD_NAME);           \
    static_assert(                                                                        \
        tenon_struct(::tenon::detail::Tag<Struct>()).is_complete,                         \
        "tenon: TENON_STRUCT must list every field, in order, and the struct may not be " \
        "packed or over-aligned")

// Lists an enum's enumerators, and makes dynamic calls refuse any other value:
//
//     TENON_ENUM(Colour, "demo.Colour", red, green);
//
// Without this macro, Tenon finds the enumerators that docs/changing.md describes.
#define TENON_ENUM(Enum, name, ...)                                          \
    [[maybe_unused]] constexpr auto tenon_enum(::tenon::detail::Tag<Enum>) { \
        using TenonSelf = Enum;                                              \
        return ::tenon::detail::describe_enum<TenonSelf>(                    \
            name TENON_DETAIL_EACH(TENON_DETAIL_ENUMERATOR, __VA_ARGS__));   \
    }                                                                        \
    static_assert(::tenon::detail::is_valid_name(name), TENON_DETAIL_BAD_NAME)

#define TENON_DETAIL_FIELD(field) \
    , ::tenon::detail::Field<decltype(TenonSelf::field)> { #field, offsetof(TenonSelf, field) }
#define TENON_DETAIL_ENUMERATOR(label) \
    , ::tenon::detail::Enumerator<TenonSelf> { #label, TenonSelf::label }
#define TENON_DETAIL_BAD_NAME "tenon: a name may not be empty, or hold spaces or angle brackets"
