// Serves the requests that arrive on a link.
#include <tenon/signals.h>

#include "remote/link.hpp"

namespace tenon::remote {
namespace {

constexpr std::size_t max_error_bytes = std::size_t{1} << 20;

void write_error(const tn_error& error, wire::Reply::Builder reply) {
    const std::string message(
        std::string_view(tn_error_message(&error)).substr(0, max_error_bytes));
    auto out = reply.initError();
    out.setCode(tn_error_code(&error));
    out.setMessage(message.c_str());
}

void write_buffers(const std::vector<std::vector<kj::byte>>& buffers, wire::Reply::Builder reply) {
    auto out = reply.initBuffers(static_cast<unsigned>(buffers.size()));
    for (unsigned i = 0; i < out.size(); ++i) out.set(i, {buffers[i].data(), buffers[i].size()});
}

// Returns true for the requests that a child process may make although its plugin is calling
// nothing.
bool is_housekeeping(const Job& job) noexcept {
    return job.operation == Operation::LetGo || job.operation == Operation::Isolation ||
           (job.operation == Operation::Post && job.name == TN_SIGNAL_DESTROYED);
}

// Returns when a child process stops waiting for its housekeeping, and unloads the plugin anyway.
// Half of the request's time is left for the plugin's stop hook.
Clock::time_point latest_start_of_unload(const Job& job) noexcept {
    const Clock::time_point now = Clock::now();
    return now + std::min<Clock::duration>((job.deadline - now) / 2, std::chrono::seconds(1));
}

// A capability through which the peer reaches an export or the process.
// NOLINTNEXTLINE(*-virtual-class-destructor): kj::Own destroys it as what it is.
class Target final : public wire::Target::Server {
public:
    Target(std::function<kj::Promise<void>(Job::Context)> on_request,
           std::function<void()> on_release)
        : on_request_(std::move(on_request)), on_release_(std::move(on_release)) {}
    ~Target() { on_release_(); }

protected:
    kj::Promise<void> request(RequestContext context) override { return on_request_(context); }

private:
    const std::function<kj::Promise<void>(Job::Context)> on_request_;
    const std::function<void()> on_release_;
};

} // namespace

// `exported` is null for the process.
kj::Own<capnp::ClientHook> Link::make_target(const std::shared_ptr<Export>& exported) {
    const auto on_request = [weak = weak_from_this(),
                             exported](Job::Context context) -> kj::Promise<void> {
        const std::shared_ptr<Link> link = weak.lock();
        if (link && !link->reason_) return link->accept(context, exported);
        return kj::Exception(kj::Exception::Type::DISCONNECTED, "", 0);
    };
    const auto on_release = [table = table_, &workers = workers_, exported,
                             housekeeping = housekeeping_, weak = weak_from_this()] {
        if (exported && table->forget(*exported) && !exported->try_retire())
            workers.submit(housekeeping->track([exported, link = weak.lock()] {
                retire(exported, link ? link->options_.access.queue : Queue());
            }));
    };
    return capnp::ClientHook::from(wire::Target::Client(kj::heap<Target>(on_request, on_release)));
}

kj::Promise<void> Link::accept(Job::Context context, const std::shared_ptr<Export>& target) {
    const auto job = std::make_shared<Job>(context, target);
    const bool is_for_future = target && target->is_future && job->operation == Operation::Call;
    const bool is_post = job->operation == Operation::Post && !is_isolation();
    job->is_counted = !is_for_future && !is_post;
    const std::size_t limit = is_for_future ? limits::references : limits::running_requests;
    if (!is_isolation() && !is_post &&
        (is_for_future ? jobs_for_futures_.size() : running_jobs_) >= limit) {
        const Error error(TN_LIMIT,
                          fmt::format("a connection has {} requests running at most", limit));
        write_error(*error.handle(), context.initResults().initReply());
        return kj::READY_NOW;
    }
    auto pair = kj::newPromiseAndFulfiller<void>();
    job->done = kj::mv(pair.fulfiller);
    if (job->is_counted) ++running_jobs_;
    if (is_for_future) {
        serve_when_ready(job);
        return kj::mv(pair.promise);
    }
    job->arguments.take_capabilities(job->arguments.reader, *table_, shared_from_this());
    if (is_post) {
        add_post(job);
        return kj::mv(pair.promise);
    }
    Workers::Job work = [self = shared_from_this(), job] { self->serve(*job); };
    if (options_.role == PeerOptions::Role::Host && is_housekeeping(*job))
        work = housekeeping_->track(kj::mv(work));
    workers_.submit(kj::mv(work), job->chain,
                    job->is_for_main_thread && options_.role == PeerOptions::Role::Child);
    return kj::mv(pair.promise);
}

// No thread waits for the future. The link keeps the job, so that it ends if the link closes first.
void Link::serve_when_ready(const std::shared_ptr<Job>& job) {
    jobs_for_futures_.emplace(++last_job_number_, job);
    const auto resume = [&loop = workers_.loop, weak = weak_from_this(),
                         number = last_job_number_] {
        loop.post([weak, number] {
            const std::shared_ptr<Link> self = weak.lock();
            if (const auto entry = self ? self->jobs_for_futures_.extract(number)
                                        : decltype(jobs_for_futures_)::node_type())
                self->workers_.submit([self, ready = entry.mapped()] { self->serve(*ready); });
        });
    };
    workers_.submit([self = shared_from_this(), target = job->target, resume] {
        const auto watch = [&] {
            using Resume = decltype(resume);
            auto context = std::make_unique<std::remove_const_t<Resume>>(resume);
            tn_task_desc task{
                sizeof task,
                &tn_this_module,
                TN_TASK_DETACHED,
                [](void* held) { guard(nullptr, std::cref(*static_cast<Resume*>(held))); },
                [](void* held) { delete static_cast<Resume*>(held); },
                context.get(),
                nullptr,
                nullptr};
            checked(tn_group_notify, target->object().get(),
                    Runtime::share(self->site().runtime).global_queue().handle(), &task);
            std::ignore = context.release();
        };
        if (guard(nullptr, watch) != TN_OK) resume();
    });
}

void Link::add_post(const std::shared_ptr<Job>& job) {
    const Lock lock(mutex_);
    arrived_posts_.push_back(job);
    // Nobody reads the reply to a post, so refusing one would lose an emission unnoticed.
    if (arrived_posts_.size() == limits::unserved_posts)
        notice_break("it sends signals without waiting");
    if (arrived_posts_.size() == 1)
        workers_.submit([self = shared_from_this()] { self->serve_posts(); }, job->chain);
}

// A thread that is waiting for its own call serves only the posts which that call has caused.
void Link::serve_posts() {
    const Lock lock(mutex_);
    for (const std::uint64_t chain = arrived_posts_.front()->chain; !arrived_posts_.empty();) {
        std::shared_ptr<Job> job = arrived_posts_.front();
        if (job->chain != chain && Workers::nesting() > 0)
            return workers_.submit([self = shared_from_this()] { self->serve_posts(); });
        {
            const Unlock unlock(mutex_);
            serve(*job);
        }
        arrived_posts_.pop_front();
    }
}

// The arguments are released before the reply is sent. So when a call returns, the caller's objects
// are no longer held, unless the callee has kept them.
Value Link::run(Job& job) {
    const std::vector<Value> objects =
        job.arguments.objects(texts_, functions_keep_process(job.operation));
    Decoder decoder(job.arguments.reader, objects, texts_);
    job.buffers = decoder.take_buffers();
    if (const bridge::Values given = decoder.values(); job.operation == Operation::Connect &&
                                                       given.size() > 1 &&
                                                       tn_value_kind(given[1]) == TN_KIND_STRING)
        texts_.admit(text_of(given[1])); // This is the detail.
    // A child first finishes releasing what its host has let go. Whatever that releases in the host
    // then arrives there before the reply.
    if (options_.role == PeerOptions::Role::Child && job.operation == Operation::Isolation &&
        job.name == "unload")
        housekeeping_->wait(latest_start_of_unload(job));
    const auto begin = [&] {
        if (!is_open_) fail(TN_DISCONNECTED, "the connection has been closed");
        if (job.deadline != never && Clock::now() > job.deadline)
            fail(TN_TIMED_OUT, "the request could not begin in time, and has not run");
    };
    return perform(site(), options_.access, job.target.get(),
                   {job.operation, name_in(job.name), decoder.values()}, begin);
}

void Link::serve(Job& job) {
    // Releasing an argument or the result may make a request too.
    const Chain chain(job.chain == 0 ? 0 : job.chain + 1);
    Value result;
    tn_value sent = tn_value_none();
    std::optional<OutgoingPayload> payload;
    tn_error* error = nullptr;
    const auto work = [&] {
        error = error_of([&] {
            result = run(job);
            sent = result.handle();
            explain([] { return "the result"; },
                    [&] { payload.emplace(bridge::Values(&sent, 1), max_bytes(), *this); });
            for (const std::vector<kj::byte>& each : job.buffers)
                payload->encoder.add_bytes(each.size());
        });
    };
    // A callback runs on a thread that is in the plugin's code already.
    if (site().code && Workers::nesting() == 0)
        libtenon().work_for(site(), std::cref(work));
    else
        work();

    const auto write = [&] {
        reply(job, error, payload ? &*payload : nullptr);
        // The exports hold the result's objects now, so this destroys none of them. Released any
        // later, an object could outlive the peer's last reference to it.
        if (job.is_answered && payload && !payload->returns_references()) result = Value();
    };
    if (!write_when_there_is_room(payload ? payload->encoder.bytes() : 0, options_.timeout,
                                  std::cref(write)))
        workers_.loop.run([&] {
            notice_break("it does not read the replies");
            write();
        });
    tn_error_release(error);
    // If the link has closed during the request, undo what that has added, such as a freeze.
    if (job.target && !is_open_) retire(job.target, options_.access.queue);
}

void Link::reply(Job& job, tn_error* error, const OutgoingPayload* payload) {
    if (job.is_counted) --running_jobs_;
    KJ_DEFER(std::exchange(job.done, nullptr)->fulfill());
    job.context.releaseParams();
    if (reason_) return;
    const std::size_t bytes = (error ? 0 : payload->encoder.bytes()) + 128;
    wire::Reply::Builder out =
        job.context.initResults(capnp::MessageSize{bytes / sizeof(capnp::word), 0}).initReply();
    if (!job.buffers.empty()) write_buffers(job.buffers, out);
    if (error) return write_error(*error, out);
    try {
        payload->write(out.initResult(), *table_);
        job.is_answered = true;
    } catch (const Error& refusal) {
        write_error(*refusal.handle(), out);
    }
}

} // namespace tenon::remote
