#include "dispatch/future.hpp"

#include <tenon/future.h>

#include "convert/arguments.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/held_queues.hpp"
#include "dispatch/main_queue.hpp"
#include "dispatch/object_queue.hpp"
#include "dispatch/post.hpp"
#include "dispatch/queue_scope.hpp"
#include "dispatch/task.hpp"
#include "function/error_handler.hpp"

namespace tenon::core {

Future::~Future() {
    if (error_ && !is_observed_)
        report_unhandled(Class::of(header()).runtime, "a future that nobody asked",
                         Failure(error_.detach()));
}

void Future::complete(OwnedValue result, tn_error* error) noexcept {
    result_ = std::move(result);
    error_ = SharedPtr<tn_error>::adopt(error);
    leave(1);
}

void Future::expect(Queue& queue, const Future* earlier) noexcept {
    needs_main_queue_ = earlier && earlier->needs_main_queue_;
    if (queue.is_global()) return;
    if (queue.is_serial()) serial_queue_.store(&queue, std::memory_order_relaxed);
    needs_main_queue_ |= queue.any_in_chain([](const Queue& each) { return each.is_main(); });
}

// Runs the main queue's tasks until the future is ready, if no other thread would.
void Future::run_main_queue() {
    tn_runtime* const runtime = Class::of(header()).runtime;
    const ExternalRef<Queue> main = Dispatcher::of(runtime).existing_main_queue();
    if (!main.get()) return;
    if (HeldQueues* const held = HeldQueues::covering(*main)) {
        held->run_own_work();
        if (serial_queue_ == main.get() && !wait({}))
            fail(TN_WRONG_STATE, "a hook of a reload cannot wait for this work of the main queue");
        return;
    }
    if (!QueueScope::innermost()) static_cast<MainQueue&>(*main).run_until_finished(*this);
}

// A reload's hook only holds the queue, and the reload decides which of its tasks may run.
void Future::wait_without_deadlock() {
    if (wait({})) return;
    for (const QueueScope* each = QueueScope::innermost(); each; each = each->outer)
        if (&each->queue == serial_queue_ && !HeldQueues::covering(each->queue))
            fail(TN_WRONG_STATE,
                 "a task of {} cannot wait for a later task of that queue; use then() instead",
                 each->queue.name());
    if (needs_main_queue_) run_main_queue();
    wait(never);
}

OwnedValue Future::get() {
    wait_without_deadlock();
    disregard();
    if (error_) throw Failure(tn_error_retain(error_.get()));
    return OwnedValue::copy(result_.get());
}

namespace {

// A job that computes a future's result. The future completes in this base class's destructor, when
// the job has released everything else. So a thread that has waited for the future can unload the
// job's plugin at once.
class Promise : public Job {
public:
    ~Promise() override {
        if (!future_) return;
        if (!has_run_) {
            future_->disregard();
            error_ = tn_error_new(TN_WRONG_STATE, "the work was discarded with its queue");
        }
        future_->complete(std::move(result_), error_);
    }

    void run() noexcept final;

    // Submits the job to `queue` and returns its future. If `earlier` is not null, the job is
    // submitted only when that future has completed.
    static tn_object* start(std::unique_ptr<Promise> job, Queue& queue, Future* earlier = nullptr) {
        ExternalRef<Future> future = Dispatcher::make_beside<Future>(queue);
        future->expect(queue, earlier);
        job->future_ = future.get();
        const auto make_task = [&] { return Task::make(std::move(job)); };
        if (earlier) {
            prepare_queue_or_pool(&queue);
            earlier->notify(&queue, make_task);
        } else {
            prepare_queue(queue);
            queue.push(*make_task().release());
        }
        return future.detach();
    }

private:
    virtual OwnedValue compute() = 0;

    Future* future_ = nullptr; // An unfinished future keeps itself alive.
    OwnedValue result_;
    tn_error* error_ = nullptr;
    bool has_run_ = false;
};

// Passes on the outcome of `inner`, for work that has returned another future as its result.
class Forwarding final : public Promise {
public:
    explicit Forwarding(Future& inner) noexcept : inner_(&inner) {}

private:
    OwnedValue compute() override { return inner_->get(); }

    SharedPtr<Future> inner_;
};

void Promise::run() noexcept {
    has_run_ = true;
    guard(&error_, [&] {
        OwnedValue result = compute();
        future_->note_return();
        Future* const inner = tn_value_kind(result.get()) == TN_KIND_OBJECT
                                  ? try_from<Future>(result.handle())
                                  : nullptr;
        if (!inner) return std::swap(result_, result);
        if (inner == future_) fail(TN_INVALID_ARGUMENT, "a future cannot be its own result");

        std::unique_ptr<Promise> rest = std::make_unique<Forwarding>(*inner);
        prepare_queue_or_pool(nullptr);
        inner->notify(nullptr, [&] {
            Promise& successor = *rest;
            Task::Ptr task = Task::make(std::move(rest));
            // Pass this job's future to the forwarding job only now, when nothing can fail any
            // more.
            successor.future_ = std::exchange(future_, nullptr);
            return task;
        });
    });
}

// Calls a function. If `earlier` is not null, the function may take that future's result.
class FunctionCall final : public Promise {
public:
    FunctionCall(tn_object* function, Future* earlier)
        : shape_(function_shape(function)), pending_(PendingWork::of(function)),
          function_(OwnedValue::share(TN_KIND_FUNCTION, function)), earlier_(earlier) {
        if (shape_.arity > (earlier ? 1 : 0))
            fail(TN_WRONG_TYPE, "the function is {}, but may take {}", shape_.name,
                 earlier ? "one argument at most" : "no arguments");
    }

    const Object* home() const noexcept override { return pending_.object(); }

private:
    OwnedValue compute() override {
        const WorkScope working(pending_.object());
        const OwnedValue input = earlier_ ? earlier_->get() : OwnedValue();
        const tn_value given = input.get();
        const Arguments converted(shape_, &given, shape_.arity,
                                  Arena::of(*function_.handle()).runtime);
        return call_function_later(*function_.handle(), converted.data());
    }

    const Shape& shape_;
    PendingWork pending_;
    OwnedValue function_;
    SharedPtr<Future> earlier_;
};

// Calls an object's method by name.
class MethodCall final : public Promise {
public:
    MethodCall(tn_object& object, const char* method, const tn_value* arguments, std::size_t count)
        : object_(OwnedValue::share(TN_KIND_OBJECT, &object)), method_(method),
          arguments_(copy_arguments(arguments, count)) {}

private:
    OwnedValue compute() override {
        tn_value result = tn_value_none();
        tn_error* error = nullptr;
        if (tn_object_call(object_.handle(), method_.c_str(), values_of(arguments_),
                           arguments_.size(), &result, &error) != TN_OK)
            throw Failure(error);
        return OwnedValue(result);
    }

    OwnedValue object_;
    std::string method_;
    std::vector<OwnedValue> arguments_;
};

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_queue_submit(tn_object* queue, tn_object* function, tn_object** future,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(future, "the future");
        Queue& state = from<Queue>(queue);
        *future = Promise::start(std::make_unique<FunctionCall>(function, nullptr), state);
    });
}

tn_status tn_object_call_async(tn_object* object, const char* method, const tn_value* arguments,
                               size_t count, tn_object** future, tn_error** error) noexcept {
    return guard(error, [&] {
        require(future, "the future");
        const ExternalRef<Queue> queue = queue_for_call(live_instance(object));
        *future =
            Promise::start(std::make_unique<MethodCall>(
                               *object, &require(method, "the method's name"), arguments, count),
                           *queue);
    });
}

tn_status tn_future_get(tn_object* future, tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] { hand_over(from<Future>(future).get(), result); });
}

tn_status tn_future_then(tn_object* future, tn_object* queue, tn_object* function, tn_object** next,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        require(next, "the next future");
        Future& earlier = from<Future>(future);
        Queue& state = from<Queue>(queue);
        *next = Promise::start(std::make_unique<FunctionCall>(function, &earlier), state, &earlier);
    });
}
