// Codecs for enums, and for the structs that TENON_STRUCT describes.
#pragma once

#include <cstddef>
#include <type_traits>

#include <tenon/detail/enumerators.hpp>
#include <tenon/detail/sort.hpp>

namespace tenon::detail {

template <class T> struct Field {
    const char* name;
    std::size_t offset;
};

template <class T> struct Enumerator {
    const char* name;
    T value;
};

template <class Write> struct Description {
    Write write;
    bool is_complete;
};

template <class T, class... F>
constexpr auto describe_struct(const char* name, Field<F>... fields) {
    static_assert(std::is_aggregate_v<T> && std::is_trivially_copyable_v<T> &&
                      std::is_standard_layout_v<T> && (... && is_plain<F>),
                  "tenon: TENON_STRUCT needs a plain struct of bools, numbers, enums and described "
                  "structs; any other struct needs no macro");
    std::size_t end = 0;
    std::size_t alignment = 1;
    const auto follows = [&]<class U>(Field<U> field) {
        const std::size_t offset = (end + alignof(U) - 1) / alignof(U) * alignof(U);
        end = offset + sizeof(U);
        alignment = alignof(U) > alignment ? alignof(U) : alignment;
        return field.offset == offset;
    };
    constexpr bool has_more = requires { T{std::declval<F>()..., AnyField()}; };
    const bool is_complete = (... && follows(fields)) && !has_more && alignment == alignof(T) &&
                             sizeof(T) - end < alignment;
    const auto write = [=](Writer& out) {
        const char* separator = ">{";
        out << "struct<" << name;
        ((out << std::exchange(separator, ",") << fields.name,
          write_old_name(out, fields.name, listed_fields<T>()), CodecOf<F>::write(out << ':')),
         ...);
        [&]<class... L>(List<L...>) {
            ((L::role == Role::Dropped ? void(out << ',' << L::name() << ":dropped") : void()),
             ...);
        }(listed_fields<T>());
        out << '}';
    };
    return Description<decltype(write)>{write, is_complete};
}

template <class T, class... E> constexpr auto describe_enum(const char* name, E... enumerators) {
    using Integer = Wire<std::underlying_type_t<T>>;
    return [=](Writer& out) {
        CodecOf<Integer>::write(out << "enum<" << name << ">:");
        char separator = '{';
        for (const Enumerator<T> each : {enumerators...}) {
            const auto bits = static_cast<std::uint64_t>(static_cast<Integer>(each.value));
            (out << std::exchange(separator, ',') << each.name << '=')
                .integer(bits, std::is_signed_v<Integer>);
        }
        out << '}';
    };
}

template <class T>
    requires requires { tenon_struct(Tag<T>()); }
struct Codec<T> : CodecBase<T> {
    static constexpr void write(Writer& out) { tenon_struct(Tag<T>()).write(out); }
    static tn_value lend(const T& value, Scratch&) {
        return tn_value_struct(shape_of<T>(), &value);
    }
    static T read(tn_value value) { return *static_cast<const T*>(value.as.data); }
};

template <class T>
    requires(std::is_enum_v<T> && !Byte<T> && !HasRepresentation<T>)
struct Codec<T> : CodecBase<Wire<std::underlying_type_t<T>>> {
    using Integer = Wire<std::underlying_type_t<T>>;

    static constexpr void write(Writer& out) {
        if constexpr (requires { tenon_enum(Tag<T>()); })
            tenon_enum(Tag<T>())(out);
        else if constexpr (!has_names())
            CodecOf<Integer>::write(out);
        else {
            name_of<T>.write(out << "enum<");
            CodecOf<Integer>::write(out << ">:");
            out << '{' << enumerators_of<T>.chars << "...}";
        }
    }
    // The enums of Tenon's own C API gain values in each version, so they stay plain integers.
    static constexpr bool has_names() {
        if constexpr (std::is_same_v<Integer, bool> ||
                      __builtin_strncmp(spell_type<T>().text, "tn_", 3) == 0)
            return false;
        else if constexpr (requires { tenon_enum(Tag<T>()); })
            return true;
        else
            return sizeof enumerators_of<T>.chars > 1;
    }
    static tn_value lend(T value, Scratch& scratch) {
        const tn_value number = CodecOf<Integer>::lend(static_cast<Integer>(value), scratch);
        if constexpr (has_names()) return tn_value_enumerator(shape_of<T>(), number);
        return number;
    }
    static T read(tn_value value) { return static_cast<T>(CodecOf<Integer>::read(value)); }
};

} // namespace tenon::detail
