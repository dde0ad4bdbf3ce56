#include "remote/link.hpp"

#include <thread>

#include "base/limits.hpp"
#include "remote/message_stream.hpp"

namespace tenon::remote {
namespace {

using capnp::rpc::twoparty::Side;

Side side_of(PeerOptions::Role role) noexcept {
    using enum PeerOptions::Role;
    return role == Server || role == Child ? Side::SERVER : Side::CLIENT;
}

// Cap'n Proto closes the connection of a peer that goes beyond these. They leave room for the parts
// of a message that are read twice, and for the two pointers that each level of a value takes.
capnp::ReaderOptions reader_options(std::size_t max_bytes) noexcept {
    return {(max_bytes + max_bytes / 4) / sizeof(capnp::word),
            2 * core::limits::value_nesting + 32};
}

} // namespace

Link::Rpc::Rpc(kj::Own<kj::AsyncIoStream> opened, Link& link)
    : stream(kj::mv(opened)),
      messages(make_message_stream(*stream, link.is_isolation() ? std::function<bool()>() : [&link] {
          // Cap'n Proto's own replies wait for no room, so only this limits them.
          const bool is_flooded = link.rpc_.get() && link.unsent_bytes() > 4 * link.max_bytes();
          if (is_flooded) link.notice_break("it does not read the replies");
          return !is_flooded;
      })),
      network(*messages, side_of(link.options_.role), reader_options(link.max_bytes())),
      system(capnp::makeRpcServer(network, capnp::Capability::Client(link.make_target(nullptr)))) {
    // Beyond this many words of unanswered requests, nothing more is read from the peer.
    if (!link.is_isolation()) system.setFlowLimit(4 * link.max_bytes() / sizeof(capnp::word));
    watching =
        network.onDisconnect().then([&link] { link.notice_break({}); }).eagerlyEvaluate(nullptr);
}

Link::Link(PeerOptions options)
    : options_(std::move(options)), texts_(is_isolation() ? SIZE_MAX : limits::kept_text_bytes),
      table_(std::make_shared<ReferenceTable>(
          is_isolation() ? SIZE_MAX : limits::references,
          [this](const std::shared_ptr<Export>& exported) { return make_target(exported); })) {
    tn_runtime_retain(options_.site.runtime);
}

std::shared_ptr<Link> Link::open(kj::Own<kj::AsyncIoStream> stream, PeerOptions options) {
    // The last owner may be any thread. The stream must end in the loop, and the rest outside it.
    const auto destroy = [](Link* link) {
        link->workers_.loop.post([link] {
            Workers::Job release =
                link->shut_down(Error(TN_DISCONNECTED, "the connection is closed"));
            link->workers_.submit([link, release = kj::mv(release)]() mutable {
                release();
                tn_runtime* const runtime = link->options_.site.runtime;
                delete link;
                tn_runtime_release(runtime);
            });
        });
    };
    std::shared_ptr<Link> link(new Link(std::move(options)), destroy);
    link->rpc_ = kj::heap<Rpc>(kj::mv(stream), *link);
    return link;
}

std::shared_ptr<Import> Link::import_process() {
    capnp::MallocMessageBuilder message;
    auto peer = message.getRoot<capnp::rpc::twoparty::VatId>();
    peer.setSide(side_of(options_.role) == Side::SERVER ? Side::CLIENT : Side::SERVER);
    return std::make_shared<Import>(shared_from_this(),
                                    capnp::ClientHook::from(rpc_->system.bootstrap(peer)),
                                    wire::Reference::Kind::OBJECT);
}

void Link::drop(kj::Own<capnp::ClientHook> capability) noexcept {
    workers_.loop.post_lazily(
        [table = table_, held = kj::mv(capability)] { table->forget_import(*held); });
}

void Link::close(const Error& reason) noexcept {
    guard(nullptr, [&] {
        Workers::Job release;
        workers_.loop.run([&] { release = shut_down(reason); });
        release();
    });
}

void Link::close_soon(const Error& reason) noexcept {
    if (std::shared_ptr<Link> self = weak_from_this().lock())
        workers_.loop.post([self, reason] {
            if (!self->reason_) self->workers_.submit(self->shut_down(reason));
        });
}

void Link::notice_break(std::string_view cause) {
    if (options_.on_broken) return options_.on_broken();
    close_soon(
        Error(TN_DISCONNECTED, fmt::format("the connection to {} has been lost{}{}", options_.peer,
                                           cause.empty() ? "" : ": ", cause)));
}

bool Link::write_when_there_is_room(std::size_t bytes, Clock::duration timeout,
                                    const std::function<void()>& write) {
    std::size_t unsent = 0;
    Clock::time_point last_change;
    for (bool has_written = false;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
        workers_.loop.run([&] {
            has_written = reason_ || !is_large(bytes) || unsent_bytes() <= max_bytes();
            if (has_written) return write();
            if (unsent_bytes() < unsent || unsent == 0) last_change = Clock::now();
            unsent = unsent_bytes();
        });
        if (has_written || Clock::now() - last_change > timeout) return has_written;
    }
}

// Returns the rest of the work, which runs users' code and so must be done outside the loop.
Workers::Job Link::shut_down(const Error& reason) {
    if (reason_) return [] {};
    reason_ = reason;
    is_open_ = false;
    const bool had_callers =
        std::ranges::any_of(pending_calls_, [](const auto& each) { return !each->is_done; });
    fail_calls();
    for (const auto& [number, each] : std::exchange(jobs_for_futures_, {}))
        std::exchange(each->done, nullptr)->fulfill();
    auto exports = table_->exports();
    auto imports = table_->imports();
    // The targets find nothing in the table now, and so leave their exports to the job below.
    for (const std::shared_ptr<Export>& each : exports) table_->forget(*each);
    guard(nullptr, [&] { rpc_ = nullptr; });
    if (options_.on_closed) options_.on_closed(reason, had_callers);
    return [exports = std::move(exports), imports = std::move(imports),
            queue = options_.access.queue] {
        for (const std::shared_ptr<Import>& each : imports) each->abandon();
        for (const std::shared_ptr<Export>& each : exports) retire(each, queue);
    };
}

} // namespace tenon::remote
