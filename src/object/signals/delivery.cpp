#include "object/signals/delivery.hpp"

#include <algorithm>

#include "object/code/work.hpp"
#include "object/instances/extras.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"
#include "object/values/arguments.hpp"

namespace tenon::core {
namespace {

// It has its own references, because the emitter may go first.
class Delivery final : public Job {
public:
    Delivery(tn_connection& connection, const Class& emitter, const tn_value* arguments)
        : runtime_(emitter.runtime), emitter_(emitter.quark), connection_(&connection),
          pending_(PendingWork::of(connection.function.handle())),
          function_(OwnedValue::copy(connection.function.get())) {
        const Shape& handler =
            function_.handle() ? function_shape(function_.handle()) : *connection.method_shape;
        arguments_ = copy_arguments(arguments, handler.arity);
    }

    void run() noexcept override {
        if (connection_->state.load() & tn_connection::revoked) return;
        run_unattended(
            runtime_.get(),
            [&] {
                return fmt::format("a handler of {}.{}", text_of(emitter_),
                                   text_of(connection_->signal));
            },
            [&] {
                if (function_.handle())
                    call_function_later(*function_.handle(), values_of(arguments_));
                else if (const OwnedValue target = connection_->target->lock(); target.handle())
                    call_method(*target.handle(), connection_->method, values_of(arguments_),
                                arguments_.size());
            });
    }

private:
    SharedPtr<tn_runtime> runtime_;
    tn_quark emitter_;
    SharedPtr<tn_connection> connection_;
    PendingWork pending_;
    OwnedValue function_;
    std::vector<OwnedValue> arguments_;
};

} // namespace

OwnedValue call_method(tn_object& target, tn_quark method, const tn_value* arguments,
                       std::size_t count) {
    tn_value returned = tn_value_none();
    tn_error* error = nullptr;
    if (tn_object_call_quark(&target, method, arguments, count, &returned, &error) != TN_OK)
        throw Failure(error);
    return OwnedValue(returned);
}

void check_queueable(const Shape& signal) {
    if (signal.part().form != Shape::Form::Void ||
        std::ranges::count(signal.parts, Shape::Form::Buffer, &Shape::form) > 0)
        fail(TN_INVALID_ARGUMENT,
             "the signal is {}, and a handler on a queue can give no result and fill no buffer",
             signal.name);
}

void deliver_later(tn_connection& connection, const Class& emitter, const tn_value* arguments) {
    OwnedValue targets_queue;
    if (connection.target && connection.target->is_expired())
        return tn_connection_disconnect(&connection);
    if (!connection.queue.handle() && connection.target) targets_queue = connection.target->queue();
    emitter.runtime->post(connection.queue.handle() ? connection.queue.handle()
                                                    : targets_queue.handle(),
                          std::make_unique<Delivery>(connection, emitter, arguments));
}

} // namespace tenon::core
