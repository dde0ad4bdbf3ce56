// What the host and both versions of the plugin agree on.
#pragma once

#include <cstdint>
#include <span>

#include <tenon/tenon.hpp>

namespace digest {

struct Totals {
    std::uint64_t lines = 0;
    std::uint64_t bytes = 0;
    std::uint32_t crc = 0;

    bool operator==(const Totals&) const = default;
};
TENON_STRUCT(Totals, "digest.Totals", lines, bytes, crc);

enum class Version : std::uint8_t { Bytewise, Blockwise };
TENON_ENUM(Version, "digest.Version", Bytewise, Blockwise);

class Digest {
public:
    virtual ~Digest() = default;

    // Returns the version that did the work.
    virtual Version feed(std::span<const std::uint8_t> data) = 0;
    virtual Totals totals() const = 0;
};
TENON_INTERFACE(Digest, "digest.Digest/1", feed, totals);

} // namespace digest
