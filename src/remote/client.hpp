// Connects to a server, and connects again after a loss if that is asked for.
#pragma once

#include <map>

#include "remote/exit.hpp"
#include "remote/link.hpp"
#include "remote/tls.hpp"

namespace tenon::remote {

class Client : public std::enable_shared_from_this<Client> {
public:
    Client(tn_runtime& runtime, const char* address, const tn_remote_desc& desc);

    // Makes the first connection.
    void start();

    // Asks the server's process. A path is remembered, so that its proxy can outlast the
    // connection.
    Value ask(Operation operation, const std::string& path = {});

    bool is_connected();
    void close() noexcept;

private:
    struct Session {
        std::shared_ptr<Link> link;
        std::shared_ptr<Import> server;
    };

    Session dial(Clock::time_point deadline);
    Session open_link(Descriptor socket, Clock::time_point deadline);
    // The options keep `kept` for as long as the link exists.
    PeerOptions peer_options(const std::shared_ptr<void>& kept);
    void notice_loss();
    bool try_to_reconnect();
    void redirect_proxies(const Session& session);

    const detail::RuntimeHandle runtime_;
    const Address address_;
    const std::string server_name_;
    const std::shared_ptr<kj::TlsContext> tls_;
    const Clock::duration timeout_;
    const bool reconnects_;
    Workers& workers_ = Workers::get();

    Mutex mutex_;
    Session session_ TENON_GUARDED_BY(mutex_);
    std::map<std::string, std::weak_ptr<Import>> resolved_ TENON_GUARDED_BY(mutex_);
    bool is_reconnecting_ TENON_GUARDED_BY(mutex_) = false;
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
};

} // namespace tenon::remote
