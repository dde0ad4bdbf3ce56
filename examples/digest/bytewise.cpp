// Looks at one byte at a time, with zlib's table.
#include <zlib.h>

#include "digest.hpp"

namespace {

struct Bytewise : digest::Digest {
    digest::Version feed(std::span<const std::uint8_t> data) override {
        const z_crc_t* const table = get_crc_table();
        std::uint32_t remainder = ~crc;
        for (const std::uint8_t byte : data) {
            remainder = table[(remainder ^ byte) & 0xff] ^ remainder >> 8;
            lines += byte == '\n' ? 1 : 0;
            ++bytes;
        }
        crc = ~remainder;
        return digest::Version::Bytewise;
    }
    digest::Totals totals() const override { return {lines, bytes, crc}; }

    std::uint64_t lines = 0;
    std::uint64_t bytes = 0;
    std::uint32_t crc = 0;
};

} // namespace

TENON_PLUGIN("digest", "bytewise");
TENON_CLEANS_UP(); // zlib keeps no pointer to the plugin, so its code may be unmapped.
TENON_EXPORT(tenon::type<Bytewise>("digest.Counter")
                 .implements<digest::Digest>()
                 .property<&Bytewise::lines>("lines")
                 .property<&Bytewise::bytes>("bytes")
                 .property<&Bytewise::crc>("crc")
                 .reloadable());
