// Writes values into a message.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include <tenon.capnp.h>

#include "remote/common.hpp"

namespace tenon::remote {

// The constructor checks and measures the values, and finds the objects and functions among them.
// It does so outside the loop, so that write() is quick and cannot fail. The values must outlive
// the encoder.
class Encoder {
public:
    // Throws if a value cannot cross, or if the values need more than `max_bytes`.
    Encoder(bridge::Values values, std::size_t max_bytes);

    // Writes everything but the payload's references and descriptions.
    void write(wire::Payload::Builder payload) const;

    // A reference's index in the payload is its index here.
    const std::vector<tn_value>& handles() const noexcept { return handles_; }
    // These are the writable arrays, in the order of a depth-first walk.
    const std::vector<std::span<std::byte>>& buffers() const noexcept { return buffers_; }

    // Counts further bytes of the message, and throws if it has grown too large.
    void add_bytes(std::size_t count);
    std::size_t bytes() const noexcept { return bytes_; }

private:
    void measure(tn_value value, std::size_t depth);
    void write(tn_value value, wire::Value::Builder out) const;
    void write(tn_value value, capnp::List<wire::Value>::Builder out) const;

    const bridge::Values values_;
    const std::size_t max_bytes_;
    std::size_t bytes_ = 0;
    std::map<tn_shape, std::uint32_t> shape_numbers_;
    std::vector<tn_value> handles_;
    std::unordered_map<const tn_object*, std::uint32_t> handle_indices_;
    std::vector<std::span<std::byte>> buffers_;
};

// Returns the number of bytes in one element of an array.
std::size_t size_of(tn_number number) noexcept;

} // namespace tenon::remote
