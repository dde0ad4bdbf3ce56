// A link is one connection to another process, over which requests go both ways.
//
// This file and link.cpp open and close it. link_requests.cpp sends requests, and link_replies.cpp
// serves those of the peer.
#pragma once

#include <deque>
#include <set>

#include <capnp/rpc-twoparty.h>

#include "remote/exchange.hpp"
#include "remote/housekeeping.hpp"
#include "remote/operations.hpp"

namespace tenon::remote {

struct PeerOptions {
    // This says what this process is to the peer.
    enum class Role : std::uint8_t { Host, Child, Server, Client };

    Role role;
    bridge::Site site;
    Access access;
    std::string peer;        // Errors name the other process by this text.
    Clock::duration timeout; // The longest duration means none.

    // Both run in the loop. If `on_broken` is set, it is called when the stream ends, and must
    // bring about a call of close(). `on_closed` is told whether any request was waiting for a
    // reply.
    std::function<void()> on_broken{};
    std::function<void(const Error& reason, bool had_callers)> on_closed{};
};

// Every import shares its link, which closes when the last of them and its owner have gone.
// NOLINTNEXTLINE(*-virtual-class-destructor): only the deleter in open() destroys it.
class Link final : public Importer, public std::enable_shared_from_this<Link> {
public:
    // Call this in the loop.
    static std::shared_ptr<Link> open(kj::Own<kj::AsyncIoStream> stream, PeerOptions options);

    // Returns the import that stands for the peer's process. Call this in the loop.
    std::shared_ptr<Import> import_process();

    // Both make every request fail with `reason` from now on, and release what the peer holds. The
    // first does that before it returns. The second may be called in the loop.
    void close(const Error& reason) noexcept;
    void close_soon(const Error& reason) noexcept;

    void wait_for_housekeeping(Clock::time_point deadline) noexcept {
        housekeeping_->wait(deadline);
    }

    Value request(Import& target, const bridge::Request& request) override;
    void complete_later(Import& target, Handle future, Value kept) override;
    bool is_open() const noexcept override { return is_open_ && !workers_.loop.is_inherited(); }
    bool is_stalled() const noexcept override { return is_stalled_; }
    bool has_abandoned_calls() const noexcept { return abandoned_calls_ > 0; }
    void drop(kj::Own<capnp::ClientHook> capability) noexcept override;
    const bridge::Site& site() const noexcept override { return options_.site; }

private:
    struct Rpc {
        Rpc(kj::Own<kj::AsyncIoStream> opened, Link& link);

        kj::Own<kj::AsyncIoStream> stream;
        kj::Own<capnp::MessageStream> messages;
        capnp::TwoPartyVatNetwork network;
        capnp::RpcSystem<capnp::rpc::twoparty::VatId> system;
        kj::Promise<void> watching = nullptr;
    };

    explicit Link(PeerOptions options);

    bool is_isolation() const noexcept { return options_.access.is_isolation; }
    std::size_t max_bytes() const noexcept {
        return is_isolation() ? limits::child_message_bytes : limits::message_bytes;
    }
    std::size_t unsent_bytes() { return rpc_->network.getCurrentQueueSize(); }
    // A function that exists only to carry signals does not keep an isolated plugin running.
    static bool functions_keep_process(Operation operation) noexcept {
        return operation != Operation::Connect && operation != Operation::LetGo;
    }

    Workers::Job shut_down(const Error& reason);
    void notice_break(std::string_view cause);

    // Runs `write` in the loop, to send a message of that many bytes. A large message first waits
    // until the peer has read most of the earlier ones. Returns false, without having run `write`,
    // if the peer reads nothing for the length of `timeout`.
    bool write_when_there_is_room(std::size_t bytes, Clock::duration timeout,
                                  const std::function<void()>& write);
    static bool is_large(std::size_t bytes) noexcept { return bytes > 65536; }

    void send(const std::shared_ptr<Call>& call, Import& target, const bridge::Request& request,
              const OutgoingPayload& arguments);
    void receive(Call& call, capnp::Response<wire::Target::RequestResults> response);
    void finish(Call& call, std::optional<Error> error);
    void wake_caller(Call& call, std::optional<Error> error);
    void fail_calls();
    void await(const std::shared_ptr<Call>& call, Clock::duration timeout);
    void wait_for_room_to_post(const std::shared_ptr<Call>& call, Clock::duration timeout);
    Value read_reply(Call& call, const OutgoingPayload& arguments);

    kj::Own<capnp::ClientHook> make_target(const std::shared_ptr<Export>& exported);
    kj::Promise<void> accept(Job::Context context, const std::shared_ptr<Export>& target);
    void add_post(const std::shared_ptr<Job>& job);
    void serve_when_ready(const std::shared_ptr<Job>& job);
    void serve_posts();
    void serve(Job& job);
    Value run(Job& job);
    void reply(Job& job, tn_error* error, const OutgoingPayload* payload);

    Workers& workers_ = Workers::get();
    const PeerOptions options_;
    // The targets and the jobs share this, since they may outlive the link.
    const std::shared_ptr<Housekeeping> housekeeping_ = std::make_shared<Housekeeping>();
    KeptTexts texts_;
    std::atomic<bool> is_open_ = true;
    std::atomic<bool> is_stalled_ = false;
    std::atomic<std::size_t> abandoned_calls_ =
        0; // Their callers have given up, and they have not ended.

    // These are used only in the loop. The targets share the table, since they may outlive the
    // link.
    std::shared_ptr<ReferenceTable> table_;
    kj::Own<Rpc> rpc_;
    std::optional<Error> reason_;
    std::set<std::shared_ptr<Call>>
        pending_calls_;            // These have had no reply, even if they timed out.
    std::size_t running_jobs_ = 0; // Posts and waits for futures are not counted.
    std::map<std::uint64_t, std::shared_ptr<Job>> jobs_for_futures_;
    std::uint64_t last_job_number_ = 0;

    Mutex mutex_;
    std::deque<std::shared_ptr<Call>> unanswered_posts_ TENON_GUARDED_BY(mutex_);
    // The first of these is being served, or is about to be.
    std::deque<std::shared_ptr<Job>> arrived_posts_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::remote
