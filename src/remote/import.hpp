// An import is this process's hold on one object, function or future of the peer.
#pragma once

#include <tenon.capnp.h>

#include "remote/common.hpp"

namespace tenon::remote {

class Import;

// What an import needs of its connection.
class Importer {
public:
    virtual Value request(Import& target, const bridge::Request& request) = 0;
    // Asks for the outcome of the peer's future, and completes the local `future` with it later. No
    // thread waits meanwhile. `kept` is released afterwards.
    virtual void complete_later(Import& target, Handle future, Value kept) = 0;
    virtual bool is_open() const noexcept = 0;
    // Returns true if the last request has timed out, so that the next probably would too.
    virtual bool is_stalled() const noexcept = 0;
    // Releases the capability of an import that is being destroyed.
    virtual void drop(kj::Own<capnp::ClientHook> capability) noexcept = 0;
    virtual const bridge::Site& site() const noexcept = 0;

protected:
    ~Importer() = default;
};

// NOLINTNEXTLINE(*-virtual-class-destructor): a shared_ptr destroys it as what it is.
class Import final : public bridge::Channel, public std::enable_shared_from_this<Import> {
public:
    Import(std::shared_ptr<Importer> connection, kj::Own<capnp::ClientHook> capability,
           wire::Reference::Kind what) noexcept
        : importer(std::move(connection)), kind(what), capability_(kj::mv(capability)) {}
    Import(const Import&) = delete;
    Import& operator=(const Import&) = delete;
    ~Import() noexcept { importer->drop(kj::mv(capability_)); }

    // Returns the import behind a proxy, or null for any other object or function.
    static std::shared_ptr<Import> of(const tn_object& object);

    // Call this each time the peer has sent the reference. It returns the proxy, after making it if
    // there is none. For a future it returns a future of this process. `call` is a function's
    // shape, and `description` describes an object.
    Value arrive(std::string_view description, tn_shape call, bool keeps_process);

    // Returns the proxy, if there is one.
    Handle proxy() const noexcept;

    // Says that the peer's object is gone or out of reach, which releases a parked proxy.
    void abandon() noexcept;

    // Releases the parked proxies that nothing watches any more. Nothing announces that, so this
    // runs from time to time while there are any. The proxies of isolated plugins are left alone,
    // since they cost nothing that their objects do not.
    static void sweep_parked() noexcept;

    // Use this only in the loop.
    wire::Target::Client target() const { return wire::Target::Client(capability_->addRef()); }

    tn_error* request(const bridge::Request& request, tn_value& result) noexcept override;
    bool is_open() const noexcept override { return importer->is_open(); }
    tn_error* stand_for(tn_object& proxy) noexcept override;
    Parking park(tn_object& proxy) noexcept override;
    void let_go() noexcept override;

    const std::shared_ptr<Importer> importer;
    const wire::Reference::Kind kind;

private:
    Handle count_arrival() TENON_REQUIRES(mutex_);
    Handle make_proxy(std::string_view description, tn_shape call, bool keeps_process);
    void sweep_later();

    mutable kj::Own<capnp::ClientHook> capability_;

    mutable Mutex mutex_;
    WeakHandle proxy_ TENON_GUARDED_BY(mutex_);
    // The peer keeps its object alive until it has been told of as many arrivals as it has sent. So
    // a reference that is on its way here keeps the object, even if the last proxy has just gone.
    std::uint64_t arrivals_ TENON_GUARDED_BY(mutex_) = 0;
    Handle parked_ TENON_GUARDED_BY(mutex_);
    bool is_abandoned_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::remote
