// Sources: events that call a handler on a queue.
#pragma once

#include <tenon/queue.hpp>
#include <tenon/source.h>

namespace tenon {

enum class Merge : std::uint8_t {
    Add = TN_SOURCE_ADD,
    Or = TN_SOURCE_OR,
    Replace = TN_SOURCE_REPLACE
};

// It listens from its creation, but delivers nothing before activate(). Its handlers never overlap,
// and events that arrive while it is busy or suspended are merged into one. Dropping its last
// handle stops the events, and skips the cancel handler.
class Source : public Suspendable {
public:
    // Follows the handler. A method that is connected to it pins nothing and follows reloads.
    using Event = Signal<TN_SIGNAL_EVENT, void(std::uint64_t data)>;

    Source() = default;
    explicit Source(Ref<> object) : Suspendable(std::move(object), tenon_type()) {}

    static constexpr const char* tenon_type() noexcept { return TN_TYPE_SOURCE; }

    // Each comment gives the data of the events. A label names the source in reports.

    // The intervals that have passed since the last. Without an interval it fires once.
    static Source timer(const Queue& queue, detail::Time first,
                        detail::Time interval = std::chrono::seconds(0),
                        detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_TIMER, label.c_str(), 0, nullptr, first.nanoseconds,
                            interval.nanoseconds});
    }

    // About how many bytes there are to read; zero at the end. A regular file is always ready.
    static Source readable(const Queue& queue, int descriptor, detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_READ, label.c_str(), descriptor, nullptr, 0, 0});
    }

    // One. Like the above, it keeps a duplicate of the descriptor until it is cancelled or goes.
    static Source writable(const Queue& queue, int descriptor, detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_WRITE, label.c_str(), descriptor, nullptr, 0, 0});
    }

    // How many have arrived. It replaces the signal's handler until it is cancelled or goes.
    static Source signal(const Queue& queue, int number, detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_SIGNAL, label.c_str(), number, nullptr, 0, 0});
    }

    // TN_FILE_WRITTEN, TN_FILE_ATTRIBUTES and TN_FILE_REPLACED. The file need not exist.
    static Source file(const Queue& queue, detail::Name path, detail::Name label = nullptr) {
        return make(queue, {0, TN_SOURCE_FILE, label.c_str(), 0, path.c_str(), 0, 0});
    }

    // What merge() has been given. Zero fires nothing.
    static Source data(const Queue& queue, Merge how = Merge::Add, detail::Name label = nullptr) {
        return make(queue, {0, static_cast<std::uint32_t>(how), label.c_str(), 0, nullptr, 0, 0});
    }

    // The handler may take the data. Both are Functions, and go when the source is cancelled. What
    // they throw goes to the runtime's error handler. Setting one on a cancelled source throws. An
    // object sets them in its start hook: one that captures and is made elsewhere keeps the object
    // alive, and refuses its reload.
    template <class F> TN_HIDDEN void on_event(F handler) const {
        using Handler = std::conditional_t<std::is_invocable_v<F&>, Function<void()>,
                                           Function<void(std::uint64_t)>>;
        checked(tn_source_on_event, handle(), Handler(std::move(handler)).handle());
    }
    void on_cancel(const Function<void()>& handler) const {
        checked(tn_source_on_cancel, handle(), handler.handle());
    }

    // No handler starts from now on but the cancel handler, which runs once, after any that is
    // running. It does not wait.
    void cancel() const { checked(tn_source_cancel, handle()); }
    bool is_cancelled() const noexcept { return tn_source_is_cancelled(handle()); }

    // Fatal unless it is a data source.
    void merge(std::uint64_t data) const { checked(tn_source_merge, handle(), data); }

    // Starts a timer afresh, and discards the intervals that it has not delivered. Throws for any
    // other source.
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
