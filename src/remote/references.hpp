// Turns the objects and functions in a message into capabilities, and back, so that each keeps its
// identity on a connection.
#pragma once

#include <optional>

#include "remote/decoder.hpp"
#include "remote/encoder.hpp"
#include "remote/export.hpp"
#include "remote/import.hpp"

namespace tenon::remote {

// Holds one connection's imports and exports. Use it only in the loop.
class ReferenceTable {
public:
    // Makes the capability through which the peer reaches an export. When the peer has released
    // that capability, it must call forget().
    using MakeTarget = std::function<kj::Own<capnp::ClientHook>(const std::shared_ptr<Export>&)>;

    ReferenceTable(std::size_t limit, MakeTarget make_target)
        : limit_(limit), make_target_(std::move(make_target)) {}

    std::size_t limit() const noexcept { return limit_; }

    // Throws unless there is room for `count` more references.
    void require_room(std::size_t count) const;

    bool is_exported(const WeakHandle& identity) const { return hooks_.contains(identity.get()); }
    wire::Target::Client send(tn_value handle, const WeakHandle& identity);
    std::shared_ptr<Export> export_behind(const capnp::ClientHook& capability) const;
    std::shared_ptr<Import> import_for(kj::Own<capnp::ClientHook> capability,
                                       wire::Reference::Kind kind,
                                       const std::shared_ptr<Importer>& importer);

    // Returns false if the export had been forgotten already.
    bool forget(const Export& released);
    void forget_import(const capnp::ClientHook& capability);

    std::vector<std::shared_ptr<Export>> exports() const;
    std::vector<std::shared_ptr<Import>> imports() const;

private:
    const std::size_t limit_;
    const MakeTarget make_target_;
    std::unordered_map<const tn_weak*, capnp::ClientHook*> hooks_;
    std::unordered_map<const capnp::ClientHook*, std::shared_ptr<Export>> exports_;
    std::unordered_map<const capnp::ClientHook*, std::weak_ptr<Import>> imports_;
};

// Holds values on their way out. Construct it outside the loop, since describing an object waits
// for a reload of it, and call write() in the loop.
class OutgoingPayload {
public:
    OutgoingPayload(bridge::Values values, std::size_t max_bytes, const Importer& connection);

    // Throws, and writes nothing, if the table has no room.
    void write(wire::Payload::Builder payload, ReferenceTable& table) const;

    // Returns true if the values hold a proxy for something of the receiver's.
    bool returns_references() const noexcept;

    Encoder encoder;

private:
    struct Reference {
        std::shared_ptr<Import> returned; // If this is set, the other fields are not.
        WeakHandle identity{};
        wire::Reference::Kind kind{};
        std::uint32_t description = 0;
    };

    std::vector<Reference> references_;
    std::vector<Value> descriptions_;
};

// Holds a payload that has arrived. Call take_capabilities() in the loop, and then objects()
// outside it. Destroy it outside the loop.
class IncomingPayload {
public:
    // If that fails, objects() throws the error.
    void take_capabilities(wire::Payload::Reader payload, ReferenceTable& table,
                           const std::shared_ptr<Importer>& importer) noexcept;

    // Returns the object or the function for each reference, and stops holding them itself.
    std::vector<Value> objects(KeptTexts& texts, bool functions_keep_process);

    wire::Payload::Reader reader;

private:
    struct Reference {
        std::shared_ptr<Import> import;
        Value own; // Without an import, this is our own object, or none if that has been destroyed.
        std::uint32_t description = 0;
    };

    std::vector<Reference> references_;
    std::optional<Error> error_;
};

} // namespace tenon::remote
