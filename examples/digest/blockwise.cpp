// Sums each block apart, and joins it to the rest. The class has another name and layout than the
// bytewise one: only the stored properties connect the two.
#include <algorithm>

#include <zlib.h>

#include "digest.hpp"

namespace {

struct Blockwise : digest::Digest {
    digest::Version feed(std::span<const std::uint8_t> data) override {
        const uLong block = crc32_z(0, data.data(), data.size());
        checksum = static_cast<std::uint32_t>(crc32_combine(checksum, block, std::ssize(data)));
        length += data.size();
        newlines += static_cast<std::uint64_t>(std::ranges::count(data, '\n'));
        return digest::Version::Blockwise;
    }
    digest::Totals totals() const override { return {newlines, length, checksum}; }

    std::uint32_t checksum = 0;
    std::uint64_t length = 0;
    std::uint64_t newlines = 0;
};

} // namespace

TENON_PLUGIN("digest", "blockwise");
TENON_CLEANS_UP(); // zlib keeps no pointer to the plugin, so its code may be unmapped.
TENON_EXPORT(tenon::type<Blockwise>("digest.Counter")
                 .implements<digest::Digest>()
                 .property<&Blockwise::checksum>("crc")
                 .property<&Blockwise::length>("bytes")
                 .property<&Blockwise::newlines>("lines")
                 .reloadable());
