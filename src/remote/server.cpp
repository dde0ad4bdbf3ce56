#include "remote/server.hpp"

#include <list>

#include "remote/manager.hpp"
#include "remote/socket_stream.hpp"

using namespace tenon;
using namespace tenon::remote;

namespace {

Access access_for(tn_runtime& runtime, const Address& address, const tn_server_desc& desc) {
    if (!address.is_unix() && !desc.root)
        fail(TN_INVALID_ARGUMENT,
             "TCP needs a root, which is the object whose subtree peers may reach");
    Access access;
    if (desc.root) access.scope = Scope(Ref<>::adopt(tn_object_retain(desc.root)));
    access.has_default_queue = !desc.queue;
    if (desc.queue)
        access.queue = owning(TN_KIND_OBJECT, tn_object_retain(desc.queue)).as<Queue>();
    else
        access.queue = Runtime::share(&runtime).main_queue();
    if (access.queue.type_code() == TN_DISPATCH_GLOBAL_QUEUE) access.queue = {};
    if (address.is_unix() || desc.allow_code) access.manager = make_manager(runtime, access.queue);
    return access;
}

} // namespace

// Apart from the constructor and stop(), everything here runs in the loop.
class tn_server::Listener {
public:
    Listener(tn_runtime& runtime, const Address& address, const tn_server_desc& desc)
        : options_{PeerOptions::Role::Server,
                   {&runtime},
                   access_for(runtime, address, desc),
                   "a client",
                   timeout_or_default(desc.timeout_ns)},
          runtime_(detail::RuntimeHandle::share(&runtime)), tls_(tls_for(address, desc.tls, true)),
          socket_(std::make_unique<ListeningSocket>(address)) {}

    // Returns the address.
    std::string start() {
        loop_.run([&] {
            observer_ = kj::heap<kj::UnixEventPort::FdObserver>(
                loop_.port(), socket_->descriptor(), kj::UnixEventPort::FdObserver::OBSERVE_READ);
            accepting_ = accept_all().eagerlyEvaluate(nullptr);
        });
        return socket_->address().text();
    }

    // Returns false in a forked child, which must leave the parent's socket alone.
    bool stop() noexcept {
        std::vector<std::shared_ptr<Link>> links;
        const auto stop_listening = [&] {
            accepting_ = nullptr;
            handshakes_.clear();
            observer_ = nullptr;
            socket_.reset();
            links.swap(links_);
        };
        if (guard(nullptr, [&] { loop_.run(stop_listening); }) != TN_OK) return false;
        for (const std::shared_ptr<Link>& each : links)
            each->close(Error(TN_DISCONNECTED, "the server has stopped"));
        return true;
    }

private:
    struct Handshake {
        kj::Promise<void> running = nullptr;
        bool has_ended = false;
    };

    // After an error, such as a lack of descriptors, the waiting connections cause no new event.
    kj::Promise<void> accept_all() {
        for (int count = 0; count < 64; ++count) {
            Descriptor accepted = socket_->accept();
            if (accepted == nullptr && errno == EAGAIN)
                return observer_->whenBecomesReadable().then([this] { return accept_all(); });
            if (accepted == nullptr) break;
            guard(nullptr, [&] { greet(make_socket_stream(loop_, kj::mv(accepted))); });
        }
        return timer().afterDelay(10 * kj::MILLISECONDS).then([this] { return accept_all(); });
    }

    // The oldest handshake gives way, so that strangers who stay silent cannot lock peers out.
    void greet(kj::Own<kj::AsyncIoStream> stream) {
        if (!tls_) return admit(kj::mv(stream));
        handshakes_.remove_if([](const Handshake& each) { return each.has_ended; });
        if (handshakes_.size() == limits::handshakes) handshakes_.pop_front();
        Handshake& added = handshakes_.emplace_back();
        added.running =
            timer()
                .timeoutAfter(limits::handshake_time.count() * kj::SECONDS,
                              tls_->wrapServer(kj::mv(stream)))
                .then([this](kj::Own<kj::AsyncIoStream> secure) { admit(kj::mv(secure)); })
                .catch_([](const kj::Exception&) {})
                .then([&added] { added.has_ended = true; })
                .eagerlyEvaluate(nullptr);
    }

    void admit(kj::Own<kj::AsyncIoStream> stream) {
        if (links_.size() >= limits::connections) return;
        PeerOptions options = options_;
        // Every link is closed before the listener is destroyed.
        options.on_closed = [this](const Error&, bool) {
            std::erase_if(links_, [](const auto& each) { return !each->is_open(); });
        };
        links_.push_back(Link::open(kj::mv(stream), std::move(options)));
    }

    kj::Timer& timer() { return loop_.port().getTimer(); }

    Loop& loop_ = Loop::get();
    const PeerOptions options_;
    const detail::RuntimeHandle runtime_;
    const std::shared_ptr<kj::TlsContext> tls_;
    std::unique_ptr<ListeningSocket> socket_;
    kj::Own<kj::UnixEventPort::FdObserver> observer_;
    kj::Promise<void> accepting_ = nullptr;
    std::list<Handshake> handshakes_;
    std::vector<std::shared_ptr<Link>> links_;
};

tn_server::tn_server(tn_runtime& runtime, const char* address, const tn_server_desc& desc) {
    // A forked child leaks its copy of the listener.
    const std::shared_ptr<Listener> listener(new Listener(runtime, Address(address), desc),
                                             [](Listener* ending) {
                                                 if (ending->stop()) delete ending;
                                             });
    address_ = listener->start();
    stop_ = std::make_shared<std::function<void()>>([listener] { listener->stop(); });
    throw_if(libtenon().at_close(runtime, stop_));
    at_exit_ = at_exit([listener](Clock::time_point) { listener->stop(); });
}

tn_server::~tn_server() noexcept { (*stop_)(); }
