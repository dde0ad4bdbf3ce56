// What each side keeps of a request while that is in progress.
#pragma once

#include "remote/references.hpp"
#include "remote/workers.hpp"

namespace tenon::remote {

// Holds one request that this process has made. The loop writes the outcome, and then sets
// `is_done`.
struct Call : std::enable_shared_from_this<Call> {
    explicit Call(Operation asked) noexcept : operation(asked) {}
    ~Call() noexcept {} // NOLINT(*-use-equals-default): Cap'n Proto's destructors are not noexcept.

    // Cap'n Proto's objects must be destroyed in the loop.
    void clear() {
        promise = nullptr;
        response.reset();
    }

    const Operation operation;
    bool wants_reply = true;
    // If no thread waits for the reply, a worker runs this when it has come, or when the link
    // closes.
    std::function<void(Call& call, const std::optional<Error>& error)> on_end;
    Workers::Seat seat;
    std::atomic<bool> is_done = false;
    std::optional<Error> error; // It is set if the request has got no reply.
    kj::Promise<void> promise = nullptr;
    std::optional<capnp::Response<wire::Target::RequestResults>> response;
    wire::Reply::Reader reply;
    IncomingPayload result;
};

// Holds one request of the peer. Cap'n Proto keeps its message until `done` is fulfilled.
struct Job {
    using Context = capnp::CallContext<wire::Target::RequestParams, wire::Target::RequestResults>;

    Job(Context call, std::shared_ptr<Export> exported)
        : context(call), target(std::move(exported)) {
        const wire::Request::Reader in = call.getParams().getRequest();
        operation = static_cast<Operation>(in.getOperation());
        name = in.getName();
        chain = in.getChain();
        is_for_main_thread = in.getIsForMainThread();
        arguments.reader = in.getArguments();
        if (const std::uint64_t timeout = std::min<std::uint64_t>(in.getTimeout(), INT64_MAX))
            deadline = core::deadline_after(static_cast<std::int64_t>(timeout));
    }
    ~Job() noexcept {} // NOLINT(*-use-equals-default): Cap'n Proto's destructors are not noexcept.

    // These two are used only in the loop.
    Context context;
    kj::Own<kj::PromiseFulfiller<void>> done;

    std::shared_ptr<Export> target;
    Operation operation;
    capnp::Text::Reader name;
    std::uint64_t chain;
    bool is_for_main_thread;
    bool is_counted = false;  // It is one of the link's running jobs.
    bool is_answered = false; // Its result has been written to the reply.
    Clock::time_point deadline = never;
    IncomingPayload arguments;
    std::vector<std::vector<kj::byte>> buffers;
};

} // namespace tenon::remote
