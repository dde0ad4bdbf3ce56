#include "reload/connections.hpp"

#include "function/proxy.hpp"
#include "signal/connect.hpp"
#include "signal/handlers.hpp"
#include "value/matching.hpp"

namespace tenon::core {
namespace {

const Shape* shape_of_signal(const Layout& layout, tn_quark name) {
    const Members::BoundSignal* const signal = layout.members.signal(name);
    return signal ? signal->signal->shape : nullptr;
}

// Returns the signature of the named method, or null if the name matches no method or several.
const Shape* shape_of_method(const Layout& layout, tn_quark name) {
    try {
        return &layout.require_method(text_of(name)).callable.shape();
    } catch (const Failure&) {
        return nullptr;
    }
}

// Returns whether the handler can serve the signal once that has the signature `next`. A function
// that leaves an argument out, or takes it as `any`, does not mind what fields that argument has.
bool still_serves(const tn_connection& connection, const Shape& next) {
    const Shape& old = *connection.signal_shape;
    if (is_callable_as(old, next)) return true;
    const Shape* const handler = connection.function_shape;
    if (!handler || old.arity != next.arity || &old.part() != &next.part()) return false;
    for (std::size_t i = 1; i <= old.arity; ++i) {
        const Shape& before = old.part(i);
        const Shape& after = next.part(i);
        const bool is_indifferent = i > handler->arity || is_taken_as_any(after, handler->part(i));
        const bool is_alike =
            before.form == after.form || (before.has_fields() && after.has_fields());
        if (!(is_indifferent && is_alike) &&
            !why_not_convertible(after, before, Rules::Call).empty())
            return false;
    }
    return true;
}

// `reason` says why the new signature does not serve, if the new code has one.
[[noreturn]] void refuse_connected(const std::string& what, const Shape& now, const Shape* then,
                                   const std::string& reason) {
    if (!then) fail(TN_MISMATCH, "{}, and is missing in the new code; disconnect it first", what);
    if (now.brief() == then->brief())
        fail(TN_MISMATCH, "{}, and the new code changes {}: {}; disconnect it first", what,
             now.brief(), reason);
    fail(TN_MISMATCH, "{}, and is {} now and {} in the new code; disconnect it first", what,
         now.brief(), then->brief());
}

[[noreturn]] void refuse_signal(const tn_connection& connection, const Layout& next) {
    const Shape& now = *connection.signal_shape;
    const Shape* const then = shape_of_signal(next, connection.signal);
    refuse_connected(
        fmt::format("signal {}.{} has handlers", next.name(), text_of(connection.signal)), now,
        then, then ? why_not_convertible(now, *then, Rules::Call) : "");
}

[[noreturn]] void refuse_method(tn_quark name, const Shape& now, const Layout& next) {
    const Shape* const then = shape_of_method(next, name);
    if (!then)
        fail(TN_MISMATCH,
             "method {0}.{1} is connected to a signal, a source or a delayed call, and is missing "
             "in the new code; add .renamed(\"{1}\", new_name) to the type, or disconnect it first",
             next.name(), text_of(name));
    refuse_connected(
        fmt::format("method {}.{} is connected to a signal, a source or a delayed call",
                    next.name(), text_of(name)),
        now, then, why_not_convertible(*then, now, Rules::Call));
}

// A method is called by name, so it and the signal may change together.
void check_connected_method(const tn_connection& connection, const NextLayout& next_of) {
    const OwnedValue emitter = strong_reference(*connection.emitter);
    const OwnedValue target = strong_reference(connection.target->table);
    if (!emitter.handle() || !target.handle() || !connection.is_connected()) return;

    const Layout& next = next_of(Object::from(emitter.handle()));
    const Layout& listener = next_of(Object::from(target.handle()));
    const Shape* const signal = shape_of_signal(next, connection.signal);
    const Shape* const method = shape_of_method(listener, connection.method);
    if (signal == shape_of_signal(Class::of(*emitter.handle()).layout(), connection.signal) &&
        method == shape_of_method(Class::of(*target.handle()).layout(), connection.method))
        return;
    if (!signal || (connection.queued && !can_be_queued(*signal))) refuse_signal(connection, next);
    if (!method || method->arity != connection.method_shape->arity)
        refuse_method(connection.method, *connection.method_shape, listener);
    const std::string& name = text_of(connection.signal);
    if (const std::string reason = why_not_handler(*signal, *method); !reason.empty())
        fail(TN_MISMATCH,
             "signal {}.{} is connected to {}.{}, which would no longer fit it: {}; rebuild both "
             "plugins, and reload them together",
             next.name(), name, listener.name(), text_of(connection.method), reason);
}

} // namespace

bool can_deliver(NameAndShape emission, const Layout& next) {
    const Shape* const method = shape_of_method(next, emission.first);
    return method && why_not_handler(*emission.second, *method).empty();
}

void check_connections(const Object& object, const NextLayout& next_of) {
    const Layout& next = next_of(object);
    if (Handlers* const handlers = find_attachment<Handlers>(object))
        for (const SharedPtr<tn_connection>& each : handlers->connections()) {
            const Shape* const then = shape_of_signal(next, each->signal);
            if (each->target)
                check_connected_method(*each, next_of);
            else if (!then || !still_serves(*each, *then))
                refuse_signal(*each, next);
        }
    ConnectedMethods* const methods = find_attachment<ConnectedMethods>(object);
    if (!methods) return;
    for (const SharedPtr<tn_connection>& each : methods->callers())
        check_connected_method(*each, next_of);
    for (const auto& [name, now] : methods->list(ConnectedMethods::Use::Event))
        if (const Shape* const then = shape_of_method(next, name);
            !then || !is_callable_as(*then, *now))
            refuse_method(name, *now, next);
}

} // namespace tenon::core
