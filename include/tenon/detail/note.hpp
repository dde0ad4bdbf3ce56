// Builds a plugin's manifest as ELF notes, at compile time.
#pragma once

#include <cstdint>

#include <tenon/detail/descriptor.hpp>
#include <tenon/detail/kinds.h>
#include <tenon/detail/module.h>
#include <tenon/detail/note.h>
#include <tenon/helper_builder.hpp>

// Defines one note of the manifest. Each note is a separate static variable, because the compiler
// would ignore the section attribute on a template or an inline variable.
#define TENON_DETAIL_NOTE(variable, ...) TENON_DETAIL_NOTE_NOW(variable, __VA_ARGS__)
#define TENON_DETAIL_NOTE_NOW(variable, ...)                                             \
    TN_DETAIL_IN_MANIFEST static constexpr auto variable =                               \
        ::tenon::detail::make_note<::tenon::detail::text_size(__VA_ARGS__)>(__VA_ARGS__) \
            TN_DETAIL_ANNOUNCE(variable)

namespace tenon::detail {

template <std::size_t Size> struct Note {
    std::uint32_t owner_size = sizeof "Tenon";
    std::uint32_t size = Size;
    std::uint32_t type = 1;
    char owner[8] = "Tenon";
    char records[(Size + 3) / 4 * 4] = {};
};

template <std::size_t Size, class Source> constexpr Note<Size> make_note(const Source& source) {
    Note<Size> note;
    Writer writer{note.records};
    source.write(writer);
    return note;
}

constexpr void write_record(Writer& out, const char* kind, const char* name, const char* detail) {
    out << kind << '\0' << name << '\0' << detail << '\0';
}

struct OneRecord {
    constexpr void write(Writer& out) const { write_record(out, kind, name, detail); }

    const char* kind;
    const char* name = "";
    const char* detail = "";
};

struct BoxRecord {
    constexpr void write(Writer& out) const {
        (out << "BOX" << '\0' << name << '\0').number(deep_layout);
        out << '\0';
    }

    const char* name;
    std::uint64_t deep_layout;
};

struct PluginRecords {
    constexpr void write(Writer& out) const {
        write_record(out, "ABI", TN_DETAIL_QUOTE(TN_ABI_MAJOR), TN_DETAIL_QUOTE(TN_ABI_MINOR));
        write_record(out, "PLUGIN", name, version);
    }

    const char* name;
    const char* version;
};

template <std::size_t Count> struct TypeRecords {
    constexpr void write(Writer& out) const {
        const char* const kinds[] = {TN_DETAIL_KIND_NAMES};
        write_record(out, heading, type.name, "");
        for (const Member& member : type.members) {
            if (member.kind == 0) continue;
            member.write_text(out << kinds[member.kind] << '\0' << member.name << '\0');
            out << '\0';
        }
    }

    const MemberList<Count>& type;
    const char* heading = "TYPE";
};

template <std::size_t Count>
constexpr TypeRecords<Count> records_of(const MemberList<Count>& type,
                                        const char* heading = "TYPE") {
    return {type, heading};
}

template <auto Function> struct HelperRecord {
    constexpr void write(Writer& out) const {
        write_helper_signature(helper, out << "HELPER" << '\0' << helper.name << '\0');
        out << '\0';
    }
    const HelperBuilder<Function>& helper;
};

template <auto Function>
constexpr HelperRecord<Function> records_of(const HelperBuilder<Function>& helper) {
    return {helper};
}

} // namespace tenon::detail
