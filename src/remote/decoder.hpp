// Reads values from a message. It trusts nothing in the message.
#pragma once

#include <set>
#include <vector>

#include <tenon.capnp.h>

#include "remote/common.hpp"

namespace tenon::remote {

// Counts the texts that one peer makes this process keep for ever: signatures, descriptions of
// types and signals' details.
class KeptTexts {
public:
    explicit KeptTexts(std::size_t max_bytes) noexcept : max_bytes_(max_bytes) {}

    // Throws if the text is new and would be too much. It counts as `least_bytes` or more.
    void admit(std::string_view text, std::size_t least_bytes = 64);

    tn_shape parse(std::string_view signature);

private:
    const std::size_t max_bytes_;
    Mutex mutex_;
    std::set<std::string, std::less<>> known_ TENON_GUARDED_BY(mutex_);
    std::size_t bytes_ TENON_GUARDED_BY(mutex_) = 0;
};

// The values borrow from the message, from the decoder and from `references`.
class Decoder {
public:
    // `references` has the object or the function for each of the payload's references.
    Decoder(wire::Payload::Reader payload, std::span<const Value> references, KeptTexts& texts);

    bridge::Values values() const noexcept { return values_; }

    // Takes the storage of the writable arrays, in the order of a depth-first walk.
    std::vector<std::vector<kj::byte>> take_buffers() noexcept { return std::move(buffers_); }

private:
    using List = capnp::List<wire::Value>::Reader;

    tn_value read(wire::Value::Reader in, std::size_t depth);
    bridge::Values read_all(List in, std::size_t depth);
    tn_value read_array(wire::Value::Array::Reader in);
    tn_value read_fields(List in, tn_shape shape, std::size_t depth);
    tn_value read_variant(wire::Value::Variant::Reader in, tn_shape shape, std::size_t depth);
    tn_value converted(tn_value value, tn_shape shape);

    const std::span<const Value> references_;
    std::vector<tn_shape> shapes_;
    std::vector<std::vector<tn_value>> lists_;
    std::vector<Value> owned_;
    std::vector<std::vector<kj::byte>> buffers_;
    bridge::Values values_;
};

[[noreturn]] void fail_malformed(std::string_view cause);

// Runs `body`, which reads a message, and turns Cap'n Proto's complaints into errors.
template <class Body> decltype(auto) reading(Body body) try {
    return body();
} catch (const kj::Exception& exception) {
    fail_malformed(exception.getDescription().cStr());
}

// Returns the text, which ends with a NUL. Throws if it has another NUL, which would cut it short.
std::string_view name_in(capnp::Text::Reader text);

} // namespace tenon::remote
