#include "remote/sockets.hpp"

#include <array>
#include <charconv>
#include <filesystem>

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace tenon::remote {
namespace {

template <class T> void set_option(int socket, int level, int name, T value) noexcept {
    setsockopt(socket, level, name, &value, sizeof value);
}

// A connection whose other end has been silent for ten seconds counts as lost.
void tune_tcp(int socket) noexcept {
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 4);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 2);
    set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, 10000);
}

bool is_same_user(int socket) noexcept {
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

struct UnixAddress : sockaddr_un {
    explicit UnixAddress(const std::string& path) : sockaddr_un{AF_UNIX, {}} {
        if (path.size() >= sizeof sun_path)
            fail(TN_LIMIT, "the path of a socket has {} bytes at most", sizeof sun_path - 1);
        path.copy(sun_path, path.size());
    }

    const sockaddr* get() const noexcept { return reinterpret_cast<const sockaddr*>(this); }
};

std::unique_ptr<addrinfo, void (*)(addrinfo*)> look_up(const Address& address) {
    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    hints.ai_flags = AI_NUMERICSERV;
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(address.host.c_str(), address.port.c_str(), &hints, &found))
        fail(TN_NOT_FOUND, "cannot find the host {}: {}", address.host, gai_strerror(error));
    return {found, freeaddrinfo};
}

Descriptor new_socket(int family) {
    return opened(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0), "cannot make a socket");
}

// Returns zero or an errno. The socket stops blocking afterwards.
int connect_before(int socket, const sockaddr* address, socklen_t size,
                   Clock::time_point deadline) {
    int error = EINTR;
    while (error == EINTR) {
        const auto left = std::max<std::int64_t>((deadline - Clock::now()).count() / 1000, 1);
        set_option(socket, SOL_SOCKET, SO_SNDTIMEO, timeval{left / 1000000, left % 1000000});
        error = connect(socket, address, size) == 0 || errno == EISCONN ? 0 : errno;
    }
    fcntl(socket, F_SETFL, O_NONBLOCK);
    return error == EINPROGRESS || error == EALREADY || error == EAGAIN ? ETIMEDOUT : error;
}

[[noreturn]] void fail_to_connect(int error) {
    if (error == EACCES) fail(TN_DENIED, "the socket or its directory belongs to another user");
    if (error == ENOENT || error == ECONNREFUSED) fail(TN_DISCONNECTED, "nothing listens there");
    fail(error == ETIMEDOUT ? TN_TIMED_OUT : TN_DISCONNECTED, "{}", strerrordesc_np(error));
}

} // namespace

Address::Address(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    if (text.starts_with("unix:")) {
        path = text.substr(5);
    } else if (text.starts_with("tcp:") && colon > 4) {
        host = text.substr(4, colon - 4);
        port = text.substr(colon + 1);
        if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    }
    std::uint16_t number = 0;
    const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
    if (path.empty() && (host.empty() || error != std::errc() || *end != '\0'))
        fail(TN_INVALID_ARGUMENT, "an address is unix:PATH or tcp:HOST:PORT");
}

std::string Address::text() const {
    if (is_unix()) return "unix:" + path;
    return host.find(':') == std::string::npos ? fmt::format("tcp:{}:{}", host, port)
                                               : fmt::format("tcp:[{}]:{}", host, port);
}

Descriptor connect_socket(const Address& address, Clock::time_point deadline) {
    if (address.is_unix()) {
        const UnixAddress name(address.path);
        Descriptor made = new_socket(AF_UNIX);
        if (const int error = connect_before(made, name.get(), sizeof name, deadline))
            fail_to_connect(error);
        if (!is_same_user(made)) fail(TN_DENIED, "the process there belongs to another user");
        return made;
    }
    int error = 0;
    const auto all = look_up(address);
    for (const addrinfo* each = all.get(); each; each = each->ai_next) {
        Descriptor made = new_socket(each->ai_family);
        tune_tcp(made);
        error = connect_before(made, each->ai_addr, each->ai_addrlen, deadline);
        if (error == 0) return made;
    }
    fail_to_connect(error);
}

ListeningSocket::ListeningSocket(Address wanted) : address_(std::move(wanted)) {
    address_.is_unix() ? listen_at_path() : listen_at_port();
    fcntl(socket_, F_SETFL, O_NONBLOCK);
    if (listen(socket_, SOMAXCONN) != 0) fail_errno("cannot listen");
}

// A socket at which nobody listens is left from a process that has died, and is replaced.
void ListeningSocket::listen_at_path() {
    const UnixAddress name(address_.path);
    const char* const path = address_.path.c_str();
    struct stat file{};
    if (lstat(path, &file) == 0) {
        if (!S_ISSOCK(file.st_mode))
            fail(TN_ALREADY_EXISTS, "a file that is not a socket is there");
        if (connect_before(new_socket(AF_UNIX), name.get(), sizeof name, Clock::now()) !=
            ECONNREFUSED)
            fail(TN_ALREADY_EXISTS, "another process listens there");
        unlink(path);
    }
    socket_ = new_socket(AF_UNIX);
    // Linux gives the file the mode that the socket has when it is bound.
    if (fchmod(socket_, S_IRUSR | S_IWUSR) != 0 || bind(socket_, name.get(), sizeof name) != 0 ||
        lstat(path, &file) != 0)
        fail_errno("cannot make the socket");
    file_ = std::filesystem::absolute(address_.path);
    inode_ = file.st_ino;
}

void ListeningSocket::listen_at_port() {
    const auto first = look_up(address_);
    socket_ = new_socket(first->ai_family);
    set_option(socket_, SOL_SOCKET, SO_REUSEADDR, 1);
    if (bind(socket_, first->ai_addr, first->ai_addrlen) != 0) fail_errno("cannot use the port");
    std::array<char, NI_MAXSERV> port{};
    if (getsockname(socket_, first->ai_addr, &first->ai_addrlen) == 0 &&
        getnameinfo(first->ai_addr, first->ai_addrlen, nullptr, 0, port.data(), port.size(),
                    NI_NUMERICSERV) == 0)
        address_.port = port.data();
}

ListeningSocket::~ListeningSocket() {
    if (struct stat file{};
        !file_.empty() && lstat(file_.c_str(), &file) == 0 && file.st_ino == inode_)
        unlink(file_.c_str());
}

Descriptor ListeningSocket::accept() const noexcept {
    for (;;) {
        const int number = accept4(socket_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (number < 0) return {};
        Descriptor made(number);
        if (!address_.is_unix()) tune_tcp(made);
        if (!address_.is_unix() || is_same_user(made)) return made;
    }
}

} // namespace tenon::remote
