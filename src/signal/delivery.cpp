#include "signal/delivery.hpp"

#include "call/method.hpp"
#include "convert/arguments.hpp"
#include "dispatch/object_queue.hpp"
#include "dispatch/post.hpp"
#include "function/error_handler.hpp"

namespace tenon::core {
namespace {

// One queued call of a handler. It holds all that it needs, because the emitter may be destroyed
// before it runs.
class Delivery final : public Job {
public:
    Delivery(tn_connection& connection, const Class& emitter, const Shape& signal,
             const tn_value* arguments)
        : runtime_(emitter.runtime), emitter_(emitter.type.quark), connection_(&connection),
          signal_(signal), pending_(PendingWork::of(connection.function.handle())),
          function_(OwnedValue::copy(connection.function.get())) {
        const Shape& handler =
            function_.handle() ? function_shape(function_.handle()) : *connection.method_shape;
        arguments_ = copy_arguments(arguments, handler.arity);
        if (connection.target)
            connection.target->add(ConnectedMethods::Use::Delivery, {connection.method, &signal});
    }
    ~Delivery() override {
        if (connection_->target)
            connection_->target->remove(ConnectedMethods::Use::Delivery,
                                        {connection_->method, &signal_});
    }

    const Object* home() const noexcept override { return pending_.object(); }

    void run() noexcept override {
        const WorkScope working(pending_.object());
        run_unattended(
            runtime_.get(),
            [&] {
                return fmt::format("a handler of {}.{}", text_of(emitter_),
                                   text_of(connection_->signal));
            },
            [&] {
                // As in an emission, the hazard shows that the handler is running. The addition
                // orders that with the change by which a thread disconnects.
                const Entry entry(push_frame(&Owner::hosts().functions(), nullptr));
                const Hazard on_connection(entry.frame(), 1);
                on_connection.set(static_cast<const Retirable*>(connection_.get()));
                if (connection_->state.fetch_add(0) & tn_connection::revoked) return;
                if (function_.handle())
                    call_function_later(*function_.handle(), values_of(arguments_));
                else if (const OwnedValue target = strong_reference(connection_->target->table);
                         target.handle())
                    call_method(*target.handle(), connection_->method, values_of(arguments_),
                                arguments_.size());
            });
    }

private:
    SharedPtr<tn_runtime> runtime_;
    tn_quark emitter_;
    SharedPtr<tn_connection> connection_;
    const Shape& signal_;
    PendingWork pending_;
    OwnedValue function_;
    std::vector<OwnedValue> arguments_;
};

} // namespace

void deliver_later(tn_connection& connection, const Class& emitter, const Shape& signal,
                   const tn_value* arguments) {
    if (connection.has_lost_target()) return tn_connection_disconnect(&connection);
    const OwnedValue queue = connection.target && !connection.queue.handle()
                                 ? queue_for_calls(connection.target->table)
                                 : OwnedValue::copy(connection.queue.get());
    post_job(queue.handle(), std::make_unique<Delivery>(connection, emitter, signal, arguments));
}

} // namespace tenon::core
