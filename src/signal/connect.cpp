#include "signal/connect.hpp"

#include <algorithm>

#include "base/descriptor.hpp"
#include "dispatch/object_queue.hpp"
#include "dispatch/post.hpp"
#include "function/proxy.hpp"
#include "signal/handlers.hpp"
#include "type/class.hpp"
#include "value/matching.hpp"

using namespace tenon::core;

namespace {

void check_handler(const Shape& signal, const Shape& handler, bool is_queued) {
    const std::string reason = why_not_handler(signal, handler);
    if (!reason.empty())
        fail(TN_MISMATCH, "the signal is {}, and the handler {}: {}", signal.brief(),
             handler.brief(), reason);
    if (is_queued && !can_be_queued(signal))
        fail(TN_INVALID_ARGUMENT,
             "the signal is {}, and a handler on a queue can give no result and fill no buffer",
             signal.name);
}

// use_function() and use_method() store the handler that `desc` names in the connection, and return
// the handler's shape.
const Shape& use_function(tn_connection& connection, const tn_connection_desc& desc) {
    const Shape& shape = function_shape(desc.handler);
    connection.function = share_function(desc.handler, shape);
    Function& function = Function::of(*desc.handler);
    connection.function_shape = &shape;
    connection.home = function.home.object;
    connection.handler_code = reinterpret_cast<std::uintptr_t>(function.callable.typed());
    connection.is_weak = function.weak_home != nullptr;
    function.signal = find_quark(desc.signal);
    return shape;
}

const Shape& use_method(tn_connection& connection, const tn_connection_desc& desc) {
    Object& target = live_instance(desc.handler);
    const Entry entry(enter(*target.gate, nullptr));
    const Members::BoundMethod method = layout_of(entry).require_method(desc.method);
    const Shape& shape = method.callable.shape();
    connection.target = SharedPtr(&attachment<ConnectedMethods>(target));
    connection.target_object = &target;
    connection.method = intern(desc.method);
    connection.method_shape = &shape;
    connection.method_checks = shape.argument_checks.data();
    return shape;
}

// Returns the connection's queue. A queued function that has been given none gets a serial queue,
// so that it hears emissions in their order. A method runs on its object's queue.
OwnedValue queue_for(const tn_connection& connection, tn_object* given, const Class& emitter) {
    if (given || !connection.queued) return OwnedValue::share(TN_KIND_OBJECT, given);
    if (!connection.target) return make_serial_queue(emitter);
    prepare_queue_for_calls(*connection.target_object);
    return {};
}

// Returns what an emission needs to invoke the handler directly, or an empty tn_shortcut if the
// signal is built in or has class handlers, or if the handler returns a result. An emission cannot
// rely on Class::has_class_handlers alone, because that ignores an interface that is added later.
tn_shortcut direct_call(const tn_connection& connection,
                        const Members::BoundSignal& signal) noexcept {
    const Shape& handler =
        connection.target ? *connection.method_shape : *connection.function_shape;
    if (signal.first || signal.last) return {};
    if (signal.is_built_in || handler.part().form != Shape::Form::Void) return {};
    const Shape& shape = *signal.signal->shape;
    tn_shortcut direct{
        signal.quark(), shape.arity, shape.argument_checks.data(), nullptr, nullptr, 0, {}};
    if (connection.target) return is_proxy(*connection.target_object) ? tn_shortcut() : direct;
    const Callable& code = Function::of(*connection.function.handle()).callable;
    direct.invoke = code.invoker();
    direct.call = code.typed();
    return direct.invoke ? direct : tn_shortcut();
}

} // namespace

std::uint32_t tenon::core::start_run_for(const Object& emitter,
                                         const tn_connection_desc* desc) noexcept {
    const HomeScope* const scope = HomeScope::of_innermost_frame();
    if (!scope || scope->purpose != HomeScope::Purpose::Starting || !desc || !desc->method)
        return 0;
    return scope->home.object == &emitter || scope->home.object == desc->handler
               ? scope->run_number()
               : 0;
}

SharedPtr<tn_connection> tenon::core::left_by_earlier_start(Object& emitter,
                                                            const tn_connection_desc& desc,
                                                            std::uint32_t run) {
    Handlers* const handlers = find_attachment<Handlers>(emitter);
    if (!handlers || !desc.signal) return {};
    const std::string_view detail = desc.detail ? desc.detail : "";
    for (const SharedPtr<tn_connection>& each : handlers->connections()) {
        const bool is_left = each->start_run != 0 && each->start_run != run && each->handles == 0;
        if (is_left && each->target_object == desc.handler &&
            tn_connection_is_connected(each.get()) && text_of(each->signal) == desc.signal &&
            text_of(each->method) == desc.method &&
            (each->detail != 0 ? std::string_view(text_of(each->detail)) : "") == detail &&
            each->queue.handle() == desc.queue &&
            each->after == ((desc.flags & TN_CONNECT_AFTER) != 0) &&
            each->queued == (desc.queue || (desc.flags & TN_CONNECT_QUEUED)))
            return each;
    }
    return {};
}

std::string tenon::core::why_not_handler(const Shape& signal, const Shape& handler) {
    std::string reason = handler.arity > signal.arity ? "it takes more arguments" : "";
    for (std::size_t i = 1; i <= handler.arity && reason.empty(); ++i)
        if (!is_taken_as_any(signal.part(i), handler.part(i)))
            reason = why_not_convertible(signal.part(i), handler.part(i), Rules::Call);
    if (signal.part().form != Shape::Form::Void && reason.empty())
        reason = why_not_convertible(handler.part(), signal.part(), Rules::Call);
    return reason;
}

bool tenon::core::can_be_queued(const Shape& signal) noexcept {
    return signal.part().form == Shape::Form::Void &&
           std::ranges::count(signal.parts, Shape::Form::Buffer, &Shape::form) == 0;
}

void tenon::core::disconnect_method(Object& emitter, std::string_view signal, const Object& target,
                                    std::string_view method) {
    bool has_found = false;
    if (Handlers* const handlers = find_attachment<Handlers>(emitter))
        for (const SharedPtr<tn_connection>& each : handlers->connections()) {
            if (each->target_object != &target || each->has_lost_target() ||
                text_of(each->signal) != signal || text_of(each->method) != method)
                continue;
            tn_connection_disconnect(each.get());
            has_found = true;
        }
    if (!has_found)
        fail(TN_NOT_FOUND, "the signal {} of this {} is not connected to the method {} of that {}",
             signal, Arena::of(emitter).name, method, Arena::of(target).name);
}

tn_status tn_shape_check_handler(tn_shape signal, tn_shape handler, uint32_t flags,
                                 tn_error** error) noexcept {
    return guard(error, [&] {
        const auto call = [](tn_shape id) -> const Shape& {
            return Shape::parse_call(Shape::from_id(id).name.c_str());
        };
        check_handler(call(signal), call(handler), flags & TN_CONNECT_QUEUED);
    });
}

SharedPtr<tn_connection> tenon::core::connect_here(Object& emitter, const tn_connection_desc& desc,
                                                   bool is_subscription) {
    const char* const name = require_name(desc.signal, "the signal's name");
    const Entry entry(enter(*emitter.gate, nullptr));
    const Layout& layout = layout_of(entry);
    const Members::BoundSignal* const signal = layout.members.signal(find_quark(name));
    if (!signal) layout.members.no_signal(name);

    auto made = SharedPtr<tn_connection>::make();
    made->queued = desc.queue || (desc.flags & TN_CONNECT_QUEUED);
    bool converts = false;
    explain([&] { return fmt::format("cannot connect to {}.{}", layout.name(), name); },
            [&] {
                const Shape& handler =
                    desc.method ? use_method(*made, desc) : use_function(*made, desc);
                check_handler(*signal->signal->shape, handler, made->queued);
                converts = !std::equal(handler.parts.begin() + 1, handler.parts.end(),
                                       signal->signal->shape->parts.begin() + 1);
                if (desc.queue) require_queue(desc.queue);
            });
    made->queue = queue_for(*made, desc.queue, Class::of(emitter));
    made->signal = signal->quark();
    made->detail = desc.detail && *desc.detail ? intern(desc.detail) : 0;
    made->after = (desc.flags & TN_CONNECT_AFTER) != 0;
    made->signal_shape = signal->signal->shape;
    made->is_subscription = is_subscription;
    const bool is_plain = !made->after && made->detail == 0 && !made->queued && !made->is_weak &&
                          !converts && !layout.definition().is_proxy;
    if (!is_plain || made->target) made->state = tn_connection::special;
    if (is_plain) made->direct = direct_call(*made, *signal);
    Handlers& handlers = attachment<Handlers>(emitter);
    made->emitter = SharedPtr(&handlers.table);
    try {
        if (made->target) made->target->add_caller(*made);
        handlers.connect(*made);
    } catch (...) {
        made->release_handler();
        throw;
    }
    return made;
}
