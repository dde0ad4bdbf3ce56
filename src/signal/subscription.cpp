#include "signal/subscription.hpp"

#include "base/descriptor.hpp"
#include "convert/arguments.hpp"
#include "convert/convert.hpp"
#include "signal/connect.hpp"
#include "signal/emission.hpp"
#include "signal/handlers.hpp"
#include "signal/notify.hpp"

namespace tenon::core {
namespace {

// A subscription's handler answers with one of these numbers, followed by the handler's result.
enum class HandlerOutcome : std::uint8_t { Ran, Skipped, Stopped };

const Shape& with_result(const Shape& call, std::string_view result) {
    return Shape::parse(std::string(result) + call.name.substr(call.part().name.size()));
}

// Runs the connection's handler for an emission in the other process. `sent` is the signature that
// the signal had when the connection was subscribed.
OwnedValue run_for_emission(const SharedPtr<tn_connection>& connection, const Shape& sent,
                            bridge::Values arguments) {
    SingleDelivery delivery;
    if (const OwnedValue proxy = strong_reference(*connection->emitter); proxy.handle()) {
        const Entry entry(*proxy.handle());
        if (const Members::BoundSignal* const signal =
                layout_of(entry).members.signal(connection->signal))
            delivery = with_arguments_for(
                sent, *signal->signal->shape, arguments.data(), [&](const tn_value* converted) {
                    return emit_to_one(entry.frame(), *signal, connection, converted);
                });
    }
    const HandlerOutcome outcome = !delivery.has_run      ? HandlerOutcome::Skipped
                                   : delivery.has_stopped ? HandlerOutcome::Stopped
                                                          : HandlerOutcome::Ran;
    const std::array answer = {tn_value_uint(static_cast<std::uint64_t>(outcome)),
                               delivery.result.get()};
    return OwnedValue::copy(tn_value_list(answer.data(), answer.size()));
}

// Subscribes the connection, and returns the subscription that it had before. The signal
// "destroyed" needs none, because the proxy emits it when the proxy itself is destroyed.
OwnedValue subscribe(Object& proxy, const SharedPtr<tn_connection>& connection) {
    const std::string& name = text_of(connection->signal);
    const Members::BoundSignal* const signal =
        Class::of(proxy).layout().members.signal(connection->signal);
    if (!signal || name == TN_SIGNAL_DESTROYED) return {};
    const Shape& shape = *signal->signal->shape;
    const OwnedValue handler = make_dynamic_function(
        Owner::hosts(), with_result(shape, "any"), [connection, &shape](bridge::Values arguments) {
            return run_for_emission(connection, shape, arguments);
        });
    const std::string_view detail =
        connection->detail != 0 ? std::string_view(text_of(connection->detail)) : "";
    OwnedValue made =
        ask(proxy, Operation::Connect, name,
            std::array{handler.get(), text_value(detail), tn_value_bool(connection->after),
                       tn_value_bool(connection->queued)});
    if (!is_handle(made.get())) fail(TN_WRONG_TYPE, "the other process has given no subscription");
    OwnedValue old = OwnedValue::adopt(connection->subscription.exchange(made.detach().as.object));
    if (!connection->is_connected()) tn_object_release(connection->subscription.exchange(nullptr));
    return old;
}

// Passes an emission on to the subscriber. A subscriber that has gone counts as disconnected.
OwnedValue pass_on(bridge::Channel& subscriber, const bridge::Request& request,
                   const Shape& result) {
    OwnedValue answer;
    try {
        answer = ask(subscriber, request);
    } catch (const Failure&) {
        if (subscriber.is_open()) throw;
    }
    auto outcome = HandlerOutcome::Skipped;
    if (has_items(answer.get())) {
        answer = convert(answer.get(), Shape::parse("tuple<u8,any>"));
        outcome = static_cast<HandlerOutcome>(items_of(answer.get())[0].as.u);
    }
    if (outcome == HandlerOutcome::Stopped) tn_emission_stop(nullptr);
    if (result.form == Shape::Form::Void) return {};
    if (outcome != HandlerOutcome::Skipped) return convert(items_of(answer.get())[1], result);
    ignore_handlers_result();
    return {};
}

struct Disconnect {
    void operator()(tn_connection* connection) const noexcept {
        tn_connection_disconnect(connection);
        tn_connection_release(connection);
    }
};

} // namespace

void OldSubscriptions::restore() noexcept {
    for (auto& [connection, old] : std::exchange(all_, {})) {
        tn_object_release(connection->subscription.exchange(old.detach().as.object));
        if (!connection->is_connected())
            tn_object_release(connection->subscription.exchange(nullptr));
    }
}

void renew_subscriptions(Object& proxy, OldSubscriptions& old) {
    renew_freezes(proxy);
    if (Handlers* const handlers = find_attachment<Handlers>(proxy))
        for (const SharedPtr<tn_connection>& each : handlers->connections()) {
            OwnedValue& replaced = old.all_.emplace_back(each, OwnedValue()).second;
            try {
                replaced = subscribe(proxy, each);
            } catch (...) {
                old.all_.pop_back();
                throw;
            }
        }
}

void end_subscriptions_for(const Object& receiver) noexcept {
    ConnectedMethods* const methods = find_attachment<ConnectedMethods>(receiver);
    if (!methods) return;
    guard(nullptr, [&] {
        for (const SharedPtr<tn_connection>& each : methods->callers())
            if (each->subscription.load()) tn_connection_disconnect(each.get());
    });
}

OwnedValue accept_subscription(Object& emitter, const bridge::Request& request, Owner* subscriber) {
    const Arguments given(Shape::parse("void(any,str,bool,bool)"), request.arguments.data(),
                          request.arguments.size(), nullptr);
    const tn_value* const arguments = given.data();
    const OwnedValue handler = OwnedValue::copy(arguments[0]);
    const bridge::SharedChannel channel =
        tn_value_kind(handler.get()) == TN_KIND_FUNCTION ? channel_of(*handler.handle()) : nullptr;
    if (!channel) fail(TN_WRONG_TYPE, "the handler is not a function of the subscriber");

    const std::string name(request.name);
    const Entry entry(enter(*emitter.gate, nullptr));
    const Members::BoundSignal* const signal = layout_of(entry).members.signal(find_quark(name));
    if (!signal) layout_of(entry).members.no_signal(name);
    const Shape& result = signal->signal->shape->part();
    const bool is_posted = arguments[3].as.u != 0 && !signal->has_result;

    // A reload of the subscriber ends this subscription and makes another. So that no emission
    // falls in between, the function is a listener: emissions wait at its gate, which the reload
    // closes.
    const bool is_listener = subscriber && name != TN_SIGNAL_DESTROYED;
    const OwnedValue function = make_dynamic_function(
        is_listener ? *subscriber : Owner::hosts(),
        with_result(function_shape(handler.handle()), result.name),
        [channel, name, type = &Class::of(emitter).type.name, is_posted,
         &result](bridge::Values values) {
            return pass_on(*channel,
                           {is_posted ? Operation::Post : Operation::Deliver, name, values, *type},
                           result);
        });
    if (is_listener) SideTable::of(Object::from(function.handle())).has_hooks = true;

    const std::string detail(text_of(arguments[1]));
    const tn_connection_desc desc{sizeof desc,
                                  name.c_str(),
                                  detail.c_str(),
                                  arguments[2].as.u != 0 ? TN_CONNECT_AFTER : 0,
                                  function.handle(),
                                  nullptr,
                                  nullptr};
    const SharedPtr<tn_connection> made = connect_here(emitter, desc, true);
    const std::shared_ptr<tn_connection> ending(tn_connection_retain(made.get()), Disconnect());
    if (is_proxy(emitter)) subscribe(emitter, made);
    return make_dynamic_function(Owner::hosts(), Shape::parse("void()"), [ending](bridge::Values) {
        tn_connection_disconnect(ending.get());
        return OwnedValue();
    });
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_connect(tn_object* object, const tn_connection_desc* desc,
                            tn_connection** connection, tn_error** error) noexcept {
    return guard(error, [&] {
        Object& emitter = live_instance(object);
        const std::uint32_t run = start_run_for(emitter, desc);
        const Entry entry(enter(*emitter.gate, nullptr));
        const tn_connection_desc& wanted = require_descriptor(desc, "the descriptor");
        SharedPtr<tn_connection> made =
            run != 0 ? left_by_earlier_start(emitter, wanted, run) : SharedPtr<tn_connection>();
        if (!made) {
            made = connect_here(emitter, wanted);
            try {
                if (is_proxy(emitter)) subscribe(emitter, made);
            } catch (...) {
                tn_connection_disconnect(made.get());
                throw;
            }
        }
        made->start_run = run;
        if (connection) *connection = tn_connection_retain(made.get());
    });
}
