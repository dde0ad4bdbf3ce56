// Source, which watches for events such as timers and files, and calls a handler on a queue.
#pragma once

#include <tenon/queue.hpp>
#include <tenon/source.h>

namespace tenon {

enum class Merge : std::uint8_t {
    Add = TN_SOURCE_ADD,
    Or = TN_SOURCE_OR,
    Replace = TN_SOURCE_REPLACE
};

// A source collects events from its creation, but delivers nothing before activate(). Its handlers
// never overlap, and events that arrive while it is busy or suspended are merged into one event.
// Destroying its last handle stops the events without running the cancel handler. If another
// thread is running the event handler, that waits for the call, for five seconds at most.
class Source : public Suspendable {
public:
    // The signal that a source emits after running its event handler. Unlike a handler function, a
    // method connected to this signal keeps no plugin mapped and survives reloads.
    using Event = Signal<TN_SIGNAL_EVENT, void(std::uint64_t data)>;

    Source() = default;
    explicit Source(Ref<> object) : Suspendable(std::move(object), tenon_type()) {}

    static constexpr const char* tenon_type() noexcept { return TN_TYPE_SOURCE; }

    // The functions below create sources. "Data" is the number that the event handler receives, and
    // `label` names the source in reports.

    // Fires after `first` and then every `interval`, or only once if the interval is zero. The data
    // is the number of intervals since the last event.
    static Source timer(const Queue& queue, detail::Time first,
                        detail::Time interval = std::chrono::seconds(0),
                        detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_TIMER, label.c_str(), 0, nullptr, first.nanoseconds,
                            interval.nanoseconds});
    }

    // Fires when the descriptor is readable, which a regular file always is. The data is roughly
    // the number of bytes to read, and zero at the end. The source keeps a duplicate of the
    // descriptor until it is cancelled or destroyed.
    static Source readable(const Queue& queue, int descriptor, detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_READ, label.c_str(), descriptor, nullptr, 0, 0});
    }

    // Fires when the descriptor is writable. The data is always 1. The source keeps a duplicate of
    // the descriptor until it is cancelled or destroyed.
    static Source writable(const Queue& queue, int descriptor, detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_WRITE, label.c_str(), descriptor, nullptr, 0, 0});
    }

    // Fires when a POSIX signal arrives. The data is the number of arrivals. The source replaces
    // the signal's handler until it is cancelled or destroyed.
    static Source signal(const Queue& queue, int number, detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_SIGNAL, label.c_str(), number, nullptr, 0, 0});
    }

    // Fires when the file changes; the file need not exist yet. The data has the bits
    // TN_FILE_WRITTEN, TN_FILE_ATTRIBUTES and TN_FILE_REPLACED.
    static Source file(const Queue& queue, detail::Name path, detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_FILE, label.c_str(), 0, path.c_str(), 0, 0});
    }

    // Fires when merge() is called. The data is the values passed to merge() since the last event,
    // combined as `how` says. If the combined value is zero, no event fires.
    static Source data(const Queue& queue, Merge how = Merge::Add, detail::Name label = nullptr) {
        return make(queue, {0, static_cast<std::uint32_t>(how), label.c_str(), 0, nullptr, 0, 0});
    }

    // These set the event handler, void() or void(std::uint64_t data), and the cancel handler. Each
    // function that creates a source says what its `data` means. Both handlers are kept until the
    // source is cancelled; setting them after that throws. Their exceptions go to the runtime's
    // error handler.
    //
    // An object should set its handlers in its start hook, where they hold it only weakly. A
    // capturing handler that it creates anywhere else keeps the object alive, and makes its reload
    // fail.
    template <class F> TN_HIDDEN void on_event(F handler) const {
        using Handler = std::conditional_t<std::is_invocable_v<F&>, Function<void()>,
                                           Function<void(std::uint64_t)>>;
        checked(tn_source_on_event, handle(), Handler(std::move(handler)).handle());
    }

    // Sets the event handler to a method of the object whose code is running now, as in
    // on_event<&Sensor::tick>(). The object's type must export the method. The source does not keep
    // the object alive, and calls the new code after a reload. Events are delayed while the object
    // is being created or is stopped.
    template <auto Method> TN_HIDDEN void on_event() const {
        const detail::NamedMethod<Method> method(nullptr);
        checked(tn_source_on_event_method, handle(), &method.desc);
    }

    void on_cancel(const Function<void()>& handler) const {
        checked(tn_source_on_cancel, handle(), handler.handle());
    }

    // Cancels the source, without waiting. From now on only the cancel handler starts; it runs
    // once, after any running handler has returned.
    void cancel() const { checked(tn_source_cancel, handle()); }
    bool is_cancelled() const noexcept { return tn_source_is_cancelled(handle()); }

    // Merges `data` into the pending event. Ends the process unless the source came from
    // Source::data.
    void merge(std::uint64_t data) const { checked(tn_source_merge, handle(), data); }

    // Restarts a timer, discarding the intervals that it has not delivered. Throws if the source is
    // not a timer.
    void set_timer(detail::Time first, detail::Time interval = std::chrono::seconds(0)) const {
        checked(tn_source_set_timer, handle(), first.nanoseconds, interval.nanoseconds);
    }

private:
    static Source make(const Queue& queue, tn_source_desc desc) {
        desc.size = sizeof desc;
        Source made = detail::make<Source>(tn_source_new, queue.handle(), &desc);
        tn_dispatch_forgive(made.handle());
        return made;
    }
};

} // namespace tenon
