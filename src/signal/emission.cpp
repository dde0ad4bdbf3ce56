#include "signal/emission.hpp"

#include "base/descriptor.hpp"
#include "call/method.hpp"
#include "convert/arguments.hpp"
#include "convert/convert.hpp"
#include "function/error_handler.hpp"
#include "function/proxy.hpp"
#include "signal/delivery.hpp"
#include "signal/handlers.hpp"

namespace tenon::core {

constinit thread_local std::size_t emission_depth = 0;

namespace {

using Connections = std::span<const SharedPtr<tn_connection>>;

class Emission;
constinit thread_local Emission* innermost_emission = nullptr;

// One run through a signal's handlers, on the stack of the thread that emits.
class Emission {
public:
    // `arguments` must already have the types that the signal's signature asks for.
    Emission(const tn_frame& frame, const Members::BoundSignal& signal, tn_quark detail,
             const tn_value* arguments)
        : frame_(frame), signal_(signal), arguments_(arguments), detail_(detail),
          outer_(innermost_emission) {
        if (TN_UNLIKELY(emission_depth >= limits::emission_depth)) refuse_deeper(signal);
        ++emission_depth;
        innermost_emission = this;
    }
    Emission(const Emission&) = delete;
    Emission& operator=(const Emission&) = delete;
    ~Emission() {
        leave_scope(innermost_emission, this, &Emission::outer_);
        --emission_depth;
    }

    // Returns this thread's innermost emission, or null if that was made by emit_to_sole(), which
    // creates no Emission object. Fails if no signal is being emitted.
    static Emission* innermost() {
        if (emission_depth == 0) fail(TN_WRONG_STATE, "no signal is being emitted on this thread");
        if (innermost_frame() == tn_this_thread.top - 1 && !has_frame_pool())
            return innermost_emission;
        // Another fibre is emitting too. emit_to_sole() shows by the hazard pointer beside its
        // frame.
        return of_frame(search_frames([](const tn_frame& each) {
            return of_frame(&each) || hazards_of(&each)[1].load(std::memory_order_relaxed);
        }));
    }

    OwnedValue run() {
        const Hazard on_array(frame_, 0);
        Handlers* const handlers = find_attachment<Handlers>(*frame_.object);
        const Connections general =
            handlers ? handlers->read<Barrier::Light>(signal_.quark(), 0, on_array) : Connections();
        if (!handlers || detail_ == 0 || !handlers->has_details()) return run_all(general, {});
        // A frame has two hazard pointers, and this needs a third.
        const Entry spare(push_frame(frame_.gate, frame_.object));
        const Hazard on_details(spare.frame(), 0);
        return run_all(general,
                       handlers->read<Barrier::Light>(signal_.quark(), detail_, on_details));
    }

    // This is a faster run() for a signal that has no result and no class handlers. At the first
    // connection that is not simply a function to call, it leaves the rest to run_rest().
    TN_INLINE void run_plain(const tn_frame& frame, Connections connections,
                             const tn_value* arguments) {
        const Hazard on_connection(frame, 1);
        const SharedPtr<tn_connection>* const end = connections.data() + connections.size();
        for (const SharedPtr<tn_connection>* at = connections.data();
             at != end && TN_LIKELY(!stopped_); ++at) {
            const tn_connection& each = **at;
            on_connection.set<Barrier::CompilerOnly>(static_cast<const Retirable*>(&each));
            if (TN_UNLIKELY(each.state.load(std::memory_order_acquire) != 0))
                return run_rest({at, end});
            call_function(*each.function.handle(), arguments);
        }
    }

    SingleDelivery run_only(const SharedPtr<tn_connection>& connection) {
        // Reading the connections tells a thread that disconnects them about this thread.
        const Hazard on_array(frame_, 0);
        find_attachment<Handlers>(*frame_.object)
            ->read<Barrier::Light>(signal_.quark(), connection->detail, on_array);
        OwnedValue result;
        run_stage({&connection, 1}, {}, connection->after, result);
        return {has_run_ || !signal_.has_result, stopped_, std::move(result)};
    }

    void ignore_result() noexcept { ignores_result_ = true; }

    void stop() {
        if (signal_.quark() == immortal<const BuiltInSignals>().destroyed.name)
            fail(TN_WRONG_STATE, "the signal {} cannot be stopped", signal_.name());
        stopped_ = true;
    }

    // Calls the inherited class handler that the running one overrides.
    OwnedValue chain() {
        if (!running_) fail(TN_WRONG_STATE, "no class handler of {} is running", signal_.name());
        return running_->replaced ? call(*running_->replaced) : OwnedValue();
    }

private:
    static Emission* of_frame(const tn_frame* frame) noexcept {
        Emission* each = innermost_emission;
        while (each && &each->frame_ != frame) each = each->outer_;
        return each;
    }

    // `general` has the connections for any detail, and `detailed` those for this emission's.
    OwnedValue run_all(Connections general, Connections detailed) {
        OwnedValue total;
        if (signal_.first) run_class_handler(*signal_.first, total);
        run_stage(general, detailed, false, total);
        if (signal_.last) run_class_handler(*signal_.last, total);
        run_stage(general, detailed, true, total);
        return total;
    }

    // Fails because emissions are nested too deeply. The limit keeps a handler that causes its own
    // signal from using up the stack. The signal "destroyed" is exempt, since a destruction cannot
    // be refused.
    TN_SLOW static void refuse_deeper(const Members::BoundSignal& signal) {
        if (signal.quark() != immortal<const BuiltInSignals>().destroyed.name)
            fail(TN_LIMIT, "emissions nest {} deep at most, and one of {} would go deeper",
                 limits::emission_depth, signal.name());
    }

    TN_SLOW void run_rest(Connections rest) {
        OwnedValue none;
        run_stage(rest, {}, false, none);
        run_stage(rest, {}, true, none);
    }

    // Runs the connections of both lists in the order in which they were made.
    void run_stage(Connections one, Connections other, bool after, OwnedValue& total) {
        const Hazard on_connection(frame_, 1);
        while (!stopped_ && !(one.empty() && other.empty())) {
            if (one.empty() || (!other.empty() && other.front()->number < one.front()->number))
                std::swap(one, other);
            const SharedPtr<tn_connection>& each = one.front();
            one = one.subspan(1);
            if (each->after != after) continue;
            on_connection.set(static_cast<const Retirable*>(each.get()));
            if ((each->state.load(std::memory_order_acquire) & ~tn_connection::special) == 0)
                run_connection(*each, total);
        }
    }

    void run_connection(tn_connection& connection, OwnedValue& total) {
        attempt([&] {
            // A method is called by name, which converts the arguments for its present version.
            const Shape& own = *signal_.signal->shape;
            const Shape& handler =
                connection.target ? own : function_shape(connection.function.handle());
            with_arguments_for(own, handler, arguments_, [&](const tn_value* arguments) {
                if (connection.queued)
                    return deliver_later(connection, Class::of(frame_.gate), own, arguments);
                if (std::optional<OwnedValue> result = call_handler(connection, arguments))
                    take(*std::move(result), connection.target ? nullptr : &handler.part(), total);
                else
                    tn_connection_disconnect(&connection);
            });
        });
    }

    // Returns the handler's result, or nothing if the handler's object is gone.
    std::optional<OwnedValue> call_handler(tn_connection& connection, const tn_value* arguments) {
        if (connection.is_weak) return try_call_function(*connection.function.handle(), arguments);
        if (connection.function.handle())
            return call_function(*connection.function.handle(), arguments);
        const OwnedValue target = strong_reference(connection.target->table);
        if (!target.handle()) return std::nullopt;
        try {
            OwnedValue result = call_method(*target.handle(), connection.method, arguments,
                                            connection.method_shape->arity);
            if (TN_UNLIKELY(connection.has_missed_calls)) connection.has_missed_calls = false;
            return result;
        } catch (const Failure& failure) {
            // The death of another process must not stop the emitter or the other handlers. A
            // signal with a result is different, since that result could be wrong without this
            // handler.
            const bridge::SharedChannel channel = channel_of(*target.handle());
            if (signal_.has_result || !channel || channel->is_open()) throw;
            if (const Class& of = Class::of(frame_.gate);
                !connection.has_missed_calls.exchange(true))
                report_unhandled(of.runtime,
                                 fmt::format("a handler misses {}.{} until its object is back",
                                             of.name, signal_.name()),
                                 failure);
            return OwnedValue();
        }
    }

    void run_class_handler(const Members::ClassHandler& handler, OwnedValue& total) {
        if (!stopped_)
            attempt([&] { take(call(handler), &handler.callable.shape().part(), total); });
    }

    OwnedValue call(const Members::ClassHandler& handler) {
        struct Restore {
            ~Restore() { running = before; }
            const Members::ClassHandler*& running;
            const Members::ClassHandler* before;
        } const restore{running_, std::exchange(running_, &handler)};
        const Entry entry(push_frame(frame_.gate, frame_.object));
        const std::ptrdiff_t offset = layout_of(entry).members.offset_of(handler.level);
        return call_in_frame(handler.callable, static_cast<char*>(frame_.object->state) + offset,
                             arguments_);
    }

    // Runs one handler. For a built-in signal, an error goes to the error handler instead of the
    // caller, because the action that caused the signal, such as setting a property or releasing
    // the object, has already succeeded.
    template <class Step> void attempt(Step step) {
        try {
            step();
        } catch (...) {
            if (!signal_.is_built_in) throw;
            const Class& of = Class::of(frame_.gate);
            run_unattended(
                of.runtime,
                [&] { return fmt::format("a handler of {}.{}", of.name, signal_.name()); },
                [] { throw; });
        }
    }

    // Makes a handler's result the signal's, or gives it to the signal's accumulator if it has one.
    // `declared` is the type of the handler's result, or null if that is not known.
    void take(OwnedValue result, const Shape* declared, OwnedValue& total) {
        if (!signal_.has_result || std::exchange(ignores_result_, false)) return;
        has_run_ = true;
        if (const Shape& wanted = signal_.signal->shape->part();
            declared != &wanted || wanted.needs_marks)
            result = CheckingConverter(Rules::Dynamic)
                         .to_value(Place::of_value(result.get(), declared), wanted);
        if (!signal_.signal->accumulator) {
            total = std::move(result);
            return;
        }
        const Entry entry(push_frame(frame_.gate, frame_.object));
        tn_value sum = total.detach();
        stopped_ |= !signal_.signal->accumulator(&sum, result.get());
        total = OwnedValue(sum);
        entry.check();
        total = convert(sum, signal_.signal->shape->part());
    }

    const tn_frame& frame_;
    const Members::BoundSignal& signal_;
    const tn_value* const arguments_;
    const tn_quark detail_;

    bool stopped_ = false;
    bool ignores_result_ = false;
    bool has_run_ = false; // A handler has given a result.
    Emission* outer_;
    const Members::ClassHandler* running_ = nullptr;
};

// Enters the gate of each object in `listeners`, so that no reload can stop those objects and
// disconnect their handlers meanwhile. Then emits the signal, in a new frame for the emitter.
OwnedValue emit_inside(std::span<const OwnedValue> listeners, const tn_frame& frame,
                       const Members::BoundSignal& signal, tn_quark detail,
                       const tn_value* arguments) {
    if (listeners.empty()) {
        const Entry entry(push_frame(frame.gate, frame.object));
        return Emission(entry.frame(), signal, detail, arguments).run();
    }
    const Entry entry(enter(*listeners.front().handle()->gate, nullptr));
    const CodeNote note(entry.frame(), &for_emission);
    return emit_inside(listeners.subspan(1), frame, signal, detail, arguments);
}

// Emits a signal of an object that has had listeners: objects whose stop and start hooks may
// disconnect and reconnect handlers. A listener that a running reload has already stopped is
// missing from handlers.listeners(), so the emission first waits for that reload to reopen its
// gates.
TN_SLOW OwnedValue emit_to_listeners(Handlers& handlers, const tn_frame& frame,
                                     const Members::BoundSignal& signal, tn_quark detail,
                                     const tn_value* arguments) {
    for (std::uint64_t awaited = 0;;) {
        std::uint64_t closing = 0;
        const std::vector<OwnedValue> listeners = handlers.listeners(closing);
        if (closing == 0 || closing == awaited)
            return emit_inside(listeners, frame, signal, detail, arguments);
        wait_for_closing(awaited = closing, Arrival::Kind::Call);
        if (closing_in_force() != closing) handlers.forget_closing(closing);
    }
}

// A proxy's handlers are all subscribed to the real object, so that object does the emitting.
OwnedValue emit_elsewhere(const Entry& entry, std::string_view signal, const char* detail,
                          const tn_value* arguments, std::size_t count) {
    std::vector<tn_value> all = {text_value(detail ? detail : "")};
    if (count > 0) all.insert(all.end(), &require(arguments, "the arguments"), arguments + count);
    return ask(entry.object(), Operation::Emit, signal, all);
}

// This is the slowest path, which handles every case and converts the arguments.
TN_SLOW tn_status emit_in_full(tn_object* object, tn_quark name, tn_quark detail,
                               const tn_value* arguments, std::size_t count, tn_value* result,
                               tn_error** error) noexcept {
    return guard(error, [&] {
        const Entry entry(Object::from(object));
        if (is_proxy(*object))
            return hand_over(
                emit_elsewhere(entry, text_of(name), tn_quark_text(detail), arguments, count),
                result);
        const Arena& of = Arena::of(*object);
        const Members& members = layout_or_empty(entry).members;
        const Members::BoundSignal* const signal = members.signal(name);
        if (!signal) members.no_signal(text_of(name));
        const Shape& shape = *signal->signal->shape;
        if (!signal->is_built_in && conform(shape, arguments, count))
            return hand_over(emit(entry.frame(), *signal, detail, arguments), result);
        const Arguments converted =
            explain([&] { return fmt::format("cannot emit {}.{}", of.name, signal->name()); },
                    [&] {
                        if (signal->is_built_in)
                            fail(TN_INVALID_ARGUMENT, "only the runtime emits it");
                        return Arguments(shape, arguments, count, of.runtime);
                    });
        hand_over(emit(entry.frame(), *signal, detail, converted.data()), result);
    });
}

} // namespace

TN_SLOW tn_status emit_by_shortcut(tn_object* object, tn_quark signal, tn_quark detail,
                                   const tn_value* arguments, size_t count, tn_value* result,
                                   tn_error** error) noexcept {
    // can_push_quickly() is true only if the process has membarrier, so the hazard pointers that
    // are set below need no fence.
    tn_frame* const frame = tn_this_thread.top;
    if (TN_UNLIKELY(!object) || TN_UNLIKELY(!Class::find(object->gate)) ||
        TN_UNLIKELY(!can_push_quickly(frame)))
        return emit_in_full(object, signal, detail, arguments, count, result, error);
    const Class& of = Class::of(*object);
    push_frame_at(frame, &of, object);
    const tn_shortcut* const found =
        is_closed(of) ? nullptr : tn_shortcut_find(&of.signals, signal, arguments, count);
    if (TN_UNLIKELY(!found)) {
        tn_leave(frame);
        return emit_in_full(object, signal, detail, arguments, count, result, error);
    }
    return guard(error, [&] {
        const Entry entry(frame);
        hand_over({}, result);
        Handlers* const handlers = find_attachment<Handlers>(*object);
        if (TN_UNLIKELY(!handlers)) return;
        const auto& bound = *static_cast<const Members::BoundSignal*>(found->reserved[0]);
        if (TN_UNLIKELY(handlers->has_had_listeners()))
            return void(emit_to_listeners(*handlers, *frame, bound, detail, arguments));
        if (TN_UNLIKELY(detail != 0) && handlers->has_details())
            return void(Emission(*frame, bound, detail, arguments).run());
        const Hazard on_array(*frame, 0);
        const Connections connections = handlers->read<Barrier::CompilerOnly>(signal, 0, on_array);
        Emission(*frame, bound, detail, arguments).run_plain(*frame, connections, arguments);
    });
}

tn_status emit_by_name(tn_object* object, const char* signal, const char* detail,
                       const tn_value* arguments, size_t count, tn_value* result,
                       tn_error** error) noexcept {
    return guard(error, [&] {
        const Entry entry(Object::from(object));
        require_name(signal, "the signal");
        if (!is_proxy(*object)) layout_or_empty(entry).members.no_signal(signal);
        hand_over(emit_elsewhere(entry, signal, detail, arguments, count), result);
    });
}

OwnedValue emit(const tn_frame& frame, const Members::BoundSignal& signal, tn_quark detail,
                const tn_value* arguments) {
    Handlers* const handlers = find_attachment<Handlers>(*frame.object);
    if (handlers && handlers->has_had_listeners() && Object::from(frame.object).is_live())
        return emit_to_listeners(*handlers, frame, signal, detail, arguments);
    return Emission(frame, signal, detail, arguments).run();
}

SingleDelivery emit_to_one(const tn_frame& frame, const Members::BoundSignal& signal,
                           const SharedPtr<tn_connection>& connection, const tn_value* arguments) {
    return Emission(frame, signal, connection->detail, arguments).run_only(connection);
}

void ignore_handlers_result() { Emission::innermost()->ignore_result(); }

void emit_destroyed(const Entry& entry) noexcept {
    guard(nullptr, [&] {
        const tn_quark name = immortal<const BuiltInSignals>().destroyed.name;
        emit(entry.frame(), *layout_of(entry).members.signal(name), 0, nullptr);
    });
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_emission_stop(tn_error** error) noexcept {
    return guard(error, [] {
        if (Emission* const emission = Emission::innermost()) emission->stop();
    });
}

tn_status tn_emission_chain_up(tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] {
        Emission* const emission = Emission::innermost();
        if (!emission) fail(TN_WRONG_STATE, "no class handler is running");
        hand_over(emission->chain(), result);
    });
}
