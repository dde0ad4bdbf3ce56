#include "object/emission.hpp"

#include "object/arguments.hpp"
#include "object/class.hpp"
#include "object/convert.hpp"
#include "object/extras.hpp"
#include "object/runtime.hpp"

namespace tenon::core {

// One run through a signal's handlers, on the stack of the thread that emits.
class Emission {
public:
    // The arguments must conform.
    Emission(const Entry& entry, const Members::BoundSignal& signal, tn_quark detail,
             const tn_value* arguments) noexcept
        : frame_(entry.frame()), signal_(signal), arguments_(arguments), detail_(detail),
          outer_(std::exchange(this_thread->emission, this)) {}
    Emission(const Emission&) = delete;
    Emission& operator=(const Emission&) = delete;
    ~Emission() { this_thread->emission = outer_; }

    static Emission& innermost() {
        if (!this_thread || !this_thread->emission)
            fail(TN_WRONG_STATE, "no signal is being emitted on this thread");
        return *this_thread->emission;
    }

    TN_INLINE OwnedValue run() {
        const Hazard on_array(frame_, 0);
        Extras* const extras = static_cast<Object*>(frame_.object)->find_extras();
        const Handlers::Array* const array =
            extras ? extras->handlers.read(signal_.quark(), on_array) : nullptr;
        std::span<const SharedPtr<tn_connection>> connections;
        if (array) connections = {array->items.data(), array->size.load(std::memory_order_acquire)};

        if (TN_UNLIKELY(signal_.first)) run_class_handler(*signal_.first);
        const bool has_others = run_connections(connections, false);
        if (TN_UNLIKELY(signal_.last)) run_class_handler(*signal_.last);
        if (TN_UNLIKELY(has_others)) run_later_connections(connections);
        return std::move(total_);
    }

    void stop() {
        if (signal_.quark() == immortal<const BuiltInSignals>().destroyed.name)
            fail(TN_WRONG_STATE, "the signal {} cannot be stopped", signal_.name());
        stopped_ = true;
    }

    OwnedValue chain() {
        if (!running_) fail(TN_WRONG_STATE, "no class handler of {} is running", signal_.name());
        return running_->replaced ? call(*running_->replaced) : OwnedValue();
    }

private:
    // True if some are of the other stage.
    TN_INLINE bool run_connections(std::span<const SharedPtr<tn_connection>> connections,
                                   bool after) {
        const Hazard on_connection(frame_, 1);
        bool has_others = false;
        for (const SharedPtr<tn_connection>& each : connections) {
            has_others |= each->after != after;
            if (each->after != after || stopped_ || (each->detail != 0 && each->detail != detail_))
                continue;
            on_connection.set(static_cast<const Retired*>(each.get()));
            if (TN_UNLIKELY(each->skip.load(std::memory_order_acquire) != 0)) continue;
            attempt([&] {
                if (TN_LIKELY(each->function.handle()))
                    take(call_function(*each->function.handle(), arguments_));
                else
                    call_target(*each);
            });
        }
        return has_others;
    }

    __attribute__((noinline)) void
    run_later_connections(std::span<const SharedPtr<tn_connection>> connections) {
        run_connections(connections, true);
    }

    __attribute__((noinline)) void call_target(tn_connection& connection) {
        const OwnedValue target = connection.target->lock();
        if (!target.handle()) return tn_connection_disconnect(&connection);
        tn_value returned = tn_value_none();
        tn_error* error = nullptr;
        if (tn_object_invoke(target.handle(), connection.method, arguments_, connection.arity,
                             &returned, &error) != TN_OK)
            throw Failure(error);
        const OwnedValue result(returned);
        // A reload may have changed the method.
        const Shape& wanted = signal_.signal->shape->part();
        if (wanted.form != Shape::Form::Void) take(convert(result.get(), wanted));
    }

    __attribute__((noinline)) void run_class_handler(const Members::ClassHandler& handler) {
        if (!stopped_) attempt([&] { take(call(handler)); });
    }

    OwnedValue call(const Members::ClassHandler& handler) {
        struct Restore {
            ~Restore() { running = before; }
            const Members::ClassHandler*& running;
            const Members::ClassHandler* before;
        } const restore{running_, std::exchange(running_, &handler)};
        const Entry entry(push_frame(frame_.gate, frame_.object));
        const Level& level = layout_of(entry).storage.levels[handler.level];
        return core::run(entry, handler.callable, level.data(frame_.object->state), arguments_);
    }

    // Whoever causes a built-in signal has done their work, whatever a handler makes of it.
    template <class Step> TN_INLINE void attempt(Step step) {
        try {
            step();
        } catch (const Failure& failure) {
            if (!signal_.is_built_in) throw;
            const Class& of = Class::of(frame_.gate);
            report_unhandled(of.runtime, fmt::format("a handler of {}.{}", of.name, signal_.name()),
                             failure);
        }
    }

    TN_INLINE void take(OwnedValue result) {
        if (TN_UNLIKELY(signal_.has_result)) accumulate(std::move(result));
    }

    __attribute__((noinline)) void accumulate(OwnedValue result) {
        if (!signal_.signal->accumulator) {
            total_ = std::move(result);
            return;
        }
        const Entry entry(push_frame(frame_.gate, frame_.object));
        tn_value total = total_.detach();
        stopped_ |= !signal_.signal->accumulator(&total, result.get());
        total_ = OwnedValue(total);
        entry.check();
        total_ = convert(total, signal_.signal->shape->part());
    }

    const tn_frame& frame_;
    const Members::BoundSignal& signal_;
    const tn_value* const arguments_;
    const tn_quark detail_;
    bool stopped_ = false;
    Emission* const outer_;
    const Members::ClassHandler* running_ = nullptr;
    OwnedValue total_;
};

namespace {

__attribute__((noinline)) OwnedValue emit(const Entry& entry, const Members::BoundSignal& signal,
                                          tn_quark detail, const tn_value* arguments) {
    return Emission(entry, signal, detail, arguments).run();
}

__attribute__((noinline)) OwnedValue convert_and_emit(const Entry& entry, tn_quark name,
                                                      tn_quark detail, const tn_value* arguments,
                                                      std::size_t count) {
    const Class& of = Class::of(entry.frame().gate);
    const Members::BoundSignal* const signal = of.layout().members.signal(name);
    if (!signal) of.layout().members.no_signal(text_of(name));
    const Arguments converted =
        explain([&] { return fmt::format("cannot emit {}.{}", of.name, signal->name()); },
                [&] {
                    if (signal->is_built_in) fail(TN_INVALID_ARGUMENT, "only the runtime emits it");
                    return Arguments(*signal->signal->shape, arguments, count, of.runtime);
                });
    return emit(entry, *signal, detail, converted.data());
}

} // namespace

void notify(const Entry& entry, std::string_view property) {
    Object& object = *static_cast<Object*>(entry.frame().object);
    const Members::BoundSignal& signal =
        *layout_of(entry).members.signal(immortal<const BuiltInSignals>().notify.name);
    Extras* const extras = object.find_extras();
    if (extras ? extras->handlers.defer(property) : !signal.first && !signal.last) return;
    const tn_value argument = tn_value_string(property.data(), property.size());
    emit(entry, signal, find_quark(property), &argument);
}

void emit_destroyed(const Entry& entry) noexcept {
    guard(nullptr, [&] {
        const tn_quark name = immortal<const BuiltInSignals>().destroyed.name;
        emit(entry, *layout_of(entry).members.signal(name), 0, nullptr);
    });
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_emit(tn_object* object, tn_quark signal, tn_quark detail,
                         const tn_value* arguments, size_t count, tn_value* result,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        const Entry entry(Object::from(object));
        const Members::BoundSignal* const found =
            Class::of(*object).layout().members.signal(signal);
        if (TN_LIKELY(found && !found->is_built_in &&
                      pass_sieves(*found->signal->shape, arguments, count)))
            hand_over(Emission(entry, *found, detail, arguments).run(), result);
        else
            hand_over(convert_and_emit(entry, signal, detail, arguments, count), result);
    });
}

tn_status tn_signal_stop(tn_error** error) noexcept {
    return guard(error, [] { Emission::innermost().stop(); });
}

tn_status tn_signal_chain(tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] { hand_over(Emission::innermost().chain(), result); });
}
