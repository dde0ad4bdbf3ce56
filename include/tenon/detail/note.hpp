// A plugin's manifest, as ELF notes made at compile time.
#pragma once

#include <cstdint>

#include <tenon/type_builder.hpp>

// A template or an inline variable would lose the section, so each note is a static of its own.
// AddressSanitizer would pad it.
#ifdef __clang__
#define TENON_DETAIL_UNPADDED no_sanitize("address")
#else
#define TENON_DETAIL_UNPADDED
#endif
#define TENON_DETAIL_NOTE(variable, ...)                                    \
    __attribute__((section(".note.tenon"), used, aligned(4),                \
                   TENON_DETAIL_UNPADDED)) static constexpr auto variable = \
        ::tenon::detail::make_note<::tenon::detail::text_size(__VA_ARGS__)>(__VA_ARGS__)

#define TENON_DETAIL_QUOTE(token) TENON_DETAIL_QUOTE_NOW(token)
#define TENON_DETAIL_QUOTE_NOW(token) #token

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
    source.spell(writer);
    return note;
}

constexpr void write_record(Writer& out, const char* kind, const char* name, const char* detail) {
    out << kind << '\0' << name << '\0' << detail << '\0';
}

struct PluginRecords {
    constexpr void spell(Writer& out) const {
        write_record(out, "abi", TENON_DETAIL_QUOTE(TN_ABI_MAJOR),
                     TENON_DETAIL_QUOTE(TN_ABI_MINOR));
        write_record(out, "plugin", name, version);
    }

    const char* name;
    const char* version;
};

template <class Builder> struct TypeRecords {
    constexpr void spell(Writer& out) const {
        const char* const kinds[] = {"",          "constructor", "destructor", "reloadable",
                                     "interface", "method",      "own-method", "property",
                                     "getter",    "setter",      "stored"};
        write_record(out, "type", type.name, "");
        for (const Member& member : type.members)
            if (member.kind != 0)
                write_record(out, kinds[member.kind], member.name, member.signature);
    }

    const Builder& type;
};

template <class Builder> constexpr TypeRecords<Builder> records_of(const Builder& type) {
    return {type};
}

} // namespace tenon::detail
