// Reads addresses, and makes the sockets that listen at them and connect to them. None of the
// sockets blocks.
#pragma once

#include <string>

#include <sys/types.h>

#include "remote/descriptor.hpp"

namespace tenon::remote {

// Holds a parsed "unix:PATH" or "tcp:HOST:PORT".
struct Address {
    explicit Address(std::string_view text);

    bool is_unix() const noexcept { return !path.empty(); }
    std::string text() const;

    std::string path;
    std::string host;
    std::string port;
};

// Throws TN_DENIED if a Unix socket belongs to another user.
Descriptor connect_socket(const Address& address, Clock::time_point deadline);

class ListeningSocket {
public:
    explicit ListeningSocket(Address wanted);
    ListeningSocket(const ListeningSocket&) = delete;
    ListeningSocket& operator=(const ListeningSocket&) = delete;
    ~ListeningSocket();

    int descriptor() const noexcept { return socket_; }

    // The address has the port that the system has chosen, if zero was asked for.
    const Address& address() const noexcept { return address_; }

    // Returns the next connection, or none and sets errno. Those of other users are closed.
    Descriptor accept() const noexcept;

private:
    void listen_at_path();
    void listen_at_port();

    Address address_;
    Descriptor socket_;
    std::string file_; // This is the socket's absolute path, which is removed at the end.
    ino_t inode_ = 0;
};

} // namespace tenon::remote
