#include "remote/client.hpp"

#include <thread>

#include "remote/socket_stream.hpp"
#include "remote/threads.hpp"

namespace tenon::remote {
namespace {

constexpr auto pause_between_attempts = std::chrono::milliseconds(250);

// An attempt that has got no answer by then is made afresh, since TCP repeats ever more slowly.
constexpr auto longest_attempt = std::chrono::seconds(3);

// A link that outlives its client still closes with the runtime, and at exit.
struct Closers {
    std::shared_ptr<std::function<void()>> at_close;
    std::shared_ptr<ExitAction> at_exit;
};

tn_object& object_in(const Value& answer) {
    if (answer.kind() != TN_KIND_OBJECT) fail(TN_WRONG_TYPE, "the server has given no object");
    return *answer.handle().as.object;
}

} // namespace

Client::Client(tn_runtime& runtime, const char* address, const tn_remote_desc& desc)
    : runtime_(detail::RuntimeHandle::share(&runtime)), address_(address),
      server_name_(desc.server_name && *desc.server_name ? desc.server_name : address_.host),
      tls_(tls_for(address_, desc.tls, false)), timeout_(timeout_or_default(desc.timeout_ns)),
      reconnects_(desc.reconnect) {}

// A client that reconnects also waits for a server that is not there yet.
void Client::start() {
    Import::sweep_parked(); // This may close connections that only count against a server's limit.
    for (const Clock::time_point deadline = Clock::now() + timeout_;;) {
        try {
            Session made = dial(deadline);
            {
                const Lock lock(mutex_);
                session_ = made;
            }
            if (!made.link->is_open()) notice_loss();
            return;
        } catch (const Error& error) {
            const bool may_pass = error.code() == TN_DISCONNECTED || error.code() == TN_TIMED_OUT;
            if (!reconnects_ || !may_pass || Clock::now() + pause_between_attempts > deadline)
                throw;
        }
        std::this_thread::sleep_for(pause_between_attempts);
        checked(tn_interrupt_check);
    }
}

Client::Session Client::dial(Clock::time_point deadline) {
    Session made = open_link(connect_socket(address_, deadline), deadline);
    const tn_value version = tn_value_uint(wire::VERSION);
    try {
        made.link->request(*made.server, {Operation::Hello, {}, {&version, 1}});
    } catch (const Error& error) {
        if (error.code() != TN_DISCONNECTED) throw;
        // In TLS 1.3 the client's side of the handshake ends before the server has checked it.
        fail(TN_DENIED, "the server has closed the connection: it {}has too many connections",
             tls_ ? "does not trust this certificate, or " : "");
    }
    return made;
}

PeerOptions Client::peer_options(const std::shared_ptr<void>& kept) {
    PeerOptions options{PeerOptions::Role::Client, {runtime_.get()}, {}, address_.text(), timeout_};
    // A server on another machine gets the objects that it is given, and no way into their tree.
    if (tls_) options.access.scope = Scope(nullptr);
    options.on_closed = [&workers = workers_, weak = weak_from_this(), kept](const Error&, bool) {
        workers.submit([weak] {
            if (const std::shared_ptr<Client> self = weak.lock()) self->notice_loss();
        });
    };
    return options;
}

Client::Session Client::open_link(Descriptor socket, Clock::time_point deadline) {
    const auto closers = std::make_shared<Closers>();
    Loop& loop = workers_.loop;
    Session made;
    std::string refusal;
    Loop::Waiter waiter;
    kj::Promise<void> opening = nullptr;
    loop.run([&] {
        kj::Own<kj::AsyncIoStream> stream = make_socket_stream(loop, kj::mv(socket));
        opening = kj::evalNow([&]() -> kj::Promise<kj::Own<kj::AsyncIoStream>> {
                      if (!tls_) return kj::mv(stream);
                      return tls_->wrapClient(kj::mv(stream), server_name_.c_str());
                  })
                      .then([&](kj::Own<kj::AsyncIoStream> ready) {
                          made.link = Link::open(kj::mv(ready), peer_options(closers));
                          made.server = made.link->import_process();
                      })
                      .catch_([&](const kj::Exception& error) {
                          refusal = error.getDescription().cStr();
                      })
                      .then([&] { loop.wake(waiter); })
                      .eagerlyEvaluate(nullptr);
    });
    loop.wait(waiter, deadline);
    loop.run([&] { opening = nullptr; });
    if (!refusal.empty())
        fail(TN_DENIED, "TLS with a server that must be called {} has failed: {}", server_name_,
             refusal);
    if (!made.server) fail(TN_TIMED_OUT, "the server has not finished the handshake in time");

    const auto close = [link = std::weak_ptr(made.link), client = weak_from_this()] {
        if (const std::shared_ptr<Client> owner = client.lock()) owner->close();
        if (const std::shared_ptr<Link> open = link.lock())
            open->close(Error(TN_DISCONNECTED, "the connection has been closed with its runtime"));
    };
    closers->at_close = std::make_shared<std::function<void()>>(close);
    closers->at_exit = at_exit([close](Clock::time_point) { close(); });
    throw_if(libtenon().at_close(*runtime_.get(), closers->at_close));
    return made;
}

Value Client::ask(Operation operation, const std::string& path) {
    Session session;
    {
        const Lock lock(mutex_);
        session = session_;
    }
    Value found = session.link->request(*session.server, {operation, path});
    const tn_object& object = object_in(found);
    if (reconnects_ && operation == Operation::Resolve) {
        const std::shared_ptr<Import> import = Import::of(object);
        const Lock lock(mutex_);
        resolved_[path] = import;
    }
    return found;
}

bool Client::is_connected() {
    const Lock lock(mutex_);
    return session_.link->is_open();
}

void Client::close() noexcept {
    std::shared_ptr<Link> link;
    {
        const Lock lock(mutex_);
        is_closed_ = true;
        link = session_.link;
    }
    if (link)
        link->close(
            Error(TN_DISCONNECTED, "the connection to " + address_.text() + " has been closed"));
}

void Client::notice_loss() {
    const Lock lock(mutex_);
    if (!reconnects_ || is_closed_ || is_reconnecting_ || !session_.link ||
        session_.link->is_open())
        return;
    start_thread("tenon-reconnect", [weak = weak_from_this()] {
        for (;;) {
            std::this_thread::sleep_for(pause_between_attempts);
            const std::shared_ptr<Client> self = weak.lock();
            if (!self || self->try_to_reconnect()) return;
        }
    });
    is_reconnecting_ = true;
}

// Returns true if there is no need to try again.
bool Client::try_to_reconnect() {
    Session made;
    {
        const Lock lock(mutex_);
        if (is_closed_) return true;
    }
    if (guard(nullptr, [&] { made = dial(Clock::now() + longest_attempt); }) != TN_OK) return false;
    guard(nullptr, [&] { redirect_proxies(made); });
    bool is_closed = false;
    {
        const Lock lock(mutex_);
        std::swap(session_, made);
        is_closed = is_closed_;
        is_reconnecting_ = !session_.link->is_open();
        if (!is_closed) return !is_reconnecting_;
    }
    close();
    return true;
}

// A proxy whose path now leads nowhere, or to another type, stays dead. That is reported.
void Client::redirect_proxies(const Session& session) {
    std::map<std::string, std::weak_ptr<Import>> resolved;
    {
        const Lock lock(mutex_);
        std::erase_if(resolved_, [](const auto& each) { return each.second.expired(); });
        resolved = resolved_;
    }
    std::vector<std::pair<std::string, Handle>> proxies;
    for (const auto& [path, weak] : resolved)
        if (const std::shared_ptr<Import> old = weak.lock())
            proxies.emplace_back(path, old->proxy());
    std::set<const tn_object*> revived;
    for (const auto& [path, proxy] : proxies) {
        if (!proxy.get()) continue;
        tn_error* const error = error_of([&, &at = path, &old = *proxy.get()] {
            const Value found = session.link->request(*session.server, {Operation::Resolve, at});
            tn_object& object = object_in(found);
            if (&object != &old && revived.contains(&object))
                fail(TN_ALREADY_EXISTS, "another path leads to that object now");
            if (&object != &old) throw_if(libtenon().redirect(old, object));
            revived.insert(&old);
            const std::shared_ptr<Import> import = Import::of(old);
            const Lock lock(mutex_);
            resolved_[at] = import;
        });
        if (error && session.link->is_open())
            libtenon().report(*runtime_.get(),
                              fmt::format("reconnecting to {} at {}", path, address_.text()),
                              *error);
        tn_error_release(error);
    }
}

} // namespace tenon::remote
