// Sends a link's requests, and waits for their replies.
#include <cstring>

#include "remote/link.hpp"
#include "remote/threads.hpp"

namespace tenon::remote {
namespace {

// This is more than a message needs besides its payload.
constexpr std::size_t envelope_bytes = 256;

// The stack may run out first, in a small thread or an unoptimised build.
void limit_nesting() {
    const std::size_t depth = Workers::nesting();
    if (depth >= limits::callback_depth || (depth > 1 && is_stack_short_of(std::size_t{256} << 10)))
        fail(TN_LIMIT, "callbacks between processes nest too deep: {} levels", depth);
}

// Returns what the request was to do, for an error message.
std::string purpose_of(const bridge::Request& request) {
    const std::string member = request.name.empty() ? "a function"
                               : request.type.empty()
                                   ? std::string(request.name)
                                   : fmt::format("{}.{}", request.type, request.name);
    switch (request.operation) {
    case Operation::Call: return "cannot call " + member;
    case Operation::Get: return "cannot get " + member;
    case Operation::Set:
    case Operation::SetText: return "cannot set " + member;
    case Operation::Emit: return "cannot emit " + member;
    case Operation::Connect: return "cannot connect to " + member;
    case Operation::Deliver:
    case Operation::Post: return "cannot deliver " + member;
    case Operation::Resolve: return fmt::format("cannot resolve {}", request.name);
    default: break;
    }
    if (request.type.empty()) return {};
    return fmt::format("cannot {} the {}", request.name == "create" ? "create" : "use",
                       request.type);
}

} // namespace

// An error of the peer's own code is passed on as it is, as it would be within one process.
Value Link::request(Import& target, const bridge::Request& request) {
    const bool is_delivery =
        request.operation == Operation::Deliver || request.operation == Operation::Post;
    const Clock::duration timeout =
        request.timeout > Clock::duration() ? request.timeout : options_.timeout;
    const auto call = std::make_shared<Call>(request.operation);
    std::optional<OutgoingPayload> arguments;
    try {
        if (workers_.loop.is_inherited()) workers_.loop.run([] {}); // This throws.
        limit_nesting();
        arguments.emplace(request.arguments, max_bytes(), *this);
        call->wants_reply = request.operation != Operation::Post || is_isolation();
        call->seat.chain = call->wants_reply ? Chain::current_or_new() : Chain::current();
        const bool is_for_main_thread =
            request.is_for_main_thread || (options_.role == PeerOptions::Role::Host &&
                                           libtenon().is_main_thread(*site().runtime));
        const auto sending = [&, is_for_main_thread] {
            bridge::Request full = request;
            full.is_for_main_thread = is_for_main_thread;
            full.timeout = timeout;
            if (call->wants_reply) workers_.expect_callbacks(call->seat);
            send(call, target, full, *arguments);
        };
        if (const std::size_t bytes = arguments->encoder.bytes();
            call->wants_reply && !is_large(bytes))
            workers_.loop.post(kj::cp(sending));
        else if (!write_when_there_is_room(bytes, timeout, sending))
            fail(TN_TIMED_OUT, "{} has not read the messages that were sent before", options_.peer);
        if (!call->wants_reply) {
            wait_for_room_to_post(call, timeout);
            return {};
        }
        await(call, timeout);
    } catch (const Error& error) {
        // A peer that takes no signals would otherwise hold the emitter up at every emission.
        if (is_delivery && !is_isolation() && error.code() == TN_TIMED_OUT)
            close(
                Error(TN_DISCONNECTED, fmt::format("the connection to {} was closed, because that "
                                                   "process took no signals",
                                                   options_.peer)));
        const std::string purpose = purpose_of(request);
        if (purpose.empty()) throw;
        core::fail_within(purpose, *error.handle());
    }
    KJ_DEFER(workers_.loop.post_lazily([call] { call->clear(); }));
    return reading([&] { return read_reply(*call, *arguments); });
}

void Link::send(const std::shared_ptr<Call>& call, Import& target, const bridge::Request& request,
                const OutgoingPayload& arguments) {
    if (reason_) return finish(*call, reason_);
    tn_error* const error = error_of([&] {
        if (unsent_bytes() > 3 * max_bytes())
            fail(TN_LIMIT, "{} has not read the messages that were sent before", options_.peer);
        const std::size_t bytes = arguments.encoder.bytes() + request.name.size() + envelope_bytes;
        auto message =
            target.target().requestRequest(capnp::MessageSize{bytes / sizeof(capnp::word), 0});
        wire::Request::Builder out = message.initRequest();
        out.setOperation(static_cast<wire::Operation>(request.operation));
        std::ranges::copy(request.name,
                          out.initName(static_cast<unsigned>(request.name.size())).begin());
        out.setChain(call->seat.chain);
        out.setIsForMainThread(request.is_for_main_thread);
        if (call->wants_reply && request.timeout != Clock::duration::max())
            out.setTimeout(static_cast<std::uint64_t>(request.timeout.count()));
        arguments.write(out.initArguments(), *table_);
        pending_calls_.insert(call);
        call->promise =
            message.send()
                .then([this, &sent = *call](auto&& response) { receive(sent, kj::mv(response)); })
                .eagerlyEvaluate([this, &sent = *call](const kj::Exception& exception) {
                    const char* const cause = exception.getDescription().cStr();
                    if (exception.getType() == kj::Exception::Type::DISCONNECTED)
                        return notice_break(cause);
                    finish(sent, Error(TN_FAILED, fmt::format("{}: {}", options_.peer, cause)));
                });
    });
    if (error) finish(*call, Error::adopt(error));
}

void Link::receive(Call& call, capnp::Response<wire::Target::RequestResults> response) {
    is_stalled_ = false;
    if (call.wants_reply) {
        call.reply = call.response.emplace(kj::mv(response)).getReply();
        if (call.reply.isResult())
            call.result.take_capabilities(call.reply.getResult(), *table_, shared_from_this());
    }
    finish(call, std::nullopt);
}

// Whoever reads the reply clears the call afterwards.
void Link::finish(Call& call, std::optional<Error> error) {
    const std::shared_ptr<Call> kept = call.shared_from_this();
    pending_calls_.erase(kept);
    if (call.on_end)
        return workers_.submit([&loop = workers_.loop, kept, cause = std::move(error)] {
            KJ_DEFER(loop.post_lazily([kept] { kept->clear(); }));
            std::exchange(kept->on_end, nullptr)(*kept, cause);
        });
    if (error || !call.wants_reply) workers_.loop.post_lazily([kept] { kept->clear(); });
    wake_caller(call, std::move(error));
}

void Link::wake_caller(Call& call, std::optional<Error> error) {
    call.error = std::move(error);
    call.is_done = true;
    workers_.loop.wake(call.seat.waiter);
}

void Link::fail_calls() {
    for (const std::shared_ptr<Call>& each : std::exchange(pending_calls_, {})) {
        each->clear();
        finish(*each, reason_);
    }
}

// The task that gives up runs after the one that sends, so the arguments are not read any later.
void Link::await(const std::shared_ptr<Call>& call, Clock::duration timeout) {
    tn_error* interruption = nullptr;
    KJ_DEFER(tn_error_release(interruption));
    // The steps of a load or a reload run behind closed gates, so they cannot be interrupted.
    if (!workers_.wait(call->seat, call->is_done, timeout,
                       call->operation == Operation::Isolation ? nullptr : &interruption)) {
        workers_.loop.run([&] {
            if (call->is_done) return;
            is_stalled_ = true;
            ++abandoned_calls_;
            // The peer counts the references in a late reply as sent, so they must arrive here too.
            call->on_end = [weak = weak_from_this()](Call& late,
                                                     const std::optional<Error>& error) {
                const std::shared_ptr<Link> self = weak.lock();
                if (!self) return;
                --self->abandoned_calls_;
                if (!error) late.result.objects(self->texts_, false);
            };
            wake_caller(*call,
                        Error(TN_TIMED_OUT, fmt::format("{} has not answered in {:.3g} s",
                                                        options_.peer, seconds_in(timeout))));
        });
        workers_.wait(call->seat, call->is_done,
                      {}); // The request may have been sent only just now.
    }
    if (interruption && !call->error && call->wants_reply) { // The reply has come just now.
        KJ_DEFER(workers_.loop.post_lazily([call] { call->clear(); }));
        call->result.objects(texts_, false);
    }
    if (interruption) throw Error::adopt(tn_error_retain(interruption));
    if (call->error) throw Error(*call->error);
}

// The loss of a connection is no mistake of the future's work, so it is not reported as one.
void Link::complete_later(Import& target, Handle future, Value kept) {
    tn_error* const failure = error_of([&] {
        const auto arguments =
            std::make_shared<OutgoingPayload>(bridge::Values(), max_bytes(), *this);
        const auto call = std::make_shared<Call>(Operation::Call);
        call->on_end = [this, future, kept, arguments](Call& ended,
                                                       const std::optional<Error>& loss) mutable {
            Value result;
            tn_error* const error = loss ? tn_error_retain(loss->handle()) : error_of([&] {
                result = reading([&] { return read_reply(ended, *arguments); });
            });
            kept = Value(); // This may have been the link's last owner.
            libtenon().complete(*future.get(), result.handle(), error, loss.has_value());
        };
        kept = Value();
        workers_.loop.run([&] { send(call, target, {Operation::Call}, *arguments); });
    });
    if (failure) libtenon().complete(*future.get(), tn_value_none(), failure, true);
}

void Link::wait_for_room_to_post(const std::shared_ptr<Call>& call, Clock::duration timeout) {
    if (call->is_done && call->error) throw Error(*call->error);
    std::shared_ptr<Call> oldest;
    {
        const Lock lock(mutex_);
        unanswered_posts_.push_back(call);
        while (!unanswered_posts_.empty() && unanswered_posts_.front()->is_done)
            unanswered_posts_.pop_front();
        if (unanswered_posts_.size() <= limits::unanswered_posts) return;
        oldest = std::move(unanswered_posts_.front());
        unanswered_posts_.pop_front();
    }
    await(oldest, timeout);
}

Value Link::read_reply(Call& call, const OutgoingPayload& arguments) {
    const std::vector<Value> objects =
        call.result.objects(texts_, functions_keep_process(call.operation));
    const std::vector<std::span<std::byte>>& buffers = arguments.encoder.buffers();
    if (!buffers.empty() && call.reply.hasBuffers()) {
        const auto written = call.reply.getBuffers();
        if (written.size() != buffers.size()) fail_malformed("a buffer is missing");
        for (unsigned i = 0; i < written.size(); ++i) {
            const capnp::Data::Reader bytes = written[i];
            if (bytes.size() != buffers[i].size()) fail_malformed("a buffer has changed its size");
            std::ranges::copy(std::as_bytes(std::span(bytes.begin(), bytes.size())),
                              buffers[i].begin());
        }
    }
    if (call.reply.isError()) {
        const std::uint32_t code = call.reply.getError().getCode();
        throw Error(code == TN_OK || code >= TN_STATUS_MAX ? TN_FAILED
                                                           : static_cast<tn_status>(code),
                    call.reply.getError().getMessage().cStr());
    }
    const Decoder decoder(call.result.reader, objects, texts_);
    tn_value result = tn_value_none();
    if (!decoder.values().empty()) checked(tn_value_copy, decoder.values()[0], &result);
    return Value::adopt(result);
}

} // namespace tenon::remote
