// An event source. It gathers events, and delivers them on its target queue by calling its handler
// and emitting its signal.
#pragma once

#include <array>

#include <tenon/source.h>

#include "dispatch/queue.hpp"
#include "function/pending_work.hpp"
#include "source/watch.hpp"

namespace tenon::core {

class Source final : public Dispatchable, public EventSink {
public:
    static constexpr BuiltIn built_in = BuiltIn::Source;
    static constexpr const char* noun = "source";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_EVENT_SOURCE; }

    Source(tn_source_kind source_kind, std::string suffix) noexcept
        : Dispatchable(false, TN_PRIORITY_NORMAL), kind_(source_kind), suffix_(std::move(suffix)) {}

    static ExternalRef<Source> make(Queue& queue, const tn_source_desc& desc);

    tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_EVENT_SOURCE; }
    const char* kind_name() const noexcept override;
    std::string name() const override { return kind_name() + suffix_; }

    // Returns true for a data source, whose events come from the user and not from a watch.
    bool takes_data() const noexcept { return kind_ >= TN_SOURCE_ADD; }
    void merge(std::uint64_t data) noexcept override;

    void set_handler(tn_object* function, bool is_for_cancel);
    void set_timer(std::int64_t first_ns, std::int64_t interval_ns);
    void cancel() noexcept;
    bool is_cancelled() const noexcept { return is_cancelled_; }

private:
    struct Handler;
    using SharedHandler = std::shared_ptr<const Handler>;

    bool can_run() noexcept override TENON_REQUIRES(lock);
    void wake(ObjectLock& locked) noexcept override TENON_REQUIRES(lock);
    void run_work(ObjectLock& locked) noexcept override TENON_REQUIRES(lock);
    void on_released_inactive() noexcept override { cancel(); }
    void on_released() noexcept override { end_events(false); }

    void end_events(bool with_cancel_handler) noexcept;
    void deliver(std::uint64_t merged, const SharedHandler& handler) noexcept;
    void call(const SharedHandler& handler, std::uint64_t data) const noexcept;
    void emit(const SharedHandler& handler, std::uint64_t data) const noexcept;

    const tn_source_kind kind_;
    const std::string suffix_;       // Ends name() with the label, or else the first queue's name.
    SharedPtr<SideTable> weak_self_; // A weak reference to this source, which only make() sets.
    // The watch is null for a data source, and after cancellation.
    std::unique_ptr<Watch> watch_ TENON_GUARDED_BY(manager_access);

    std::uint64_t pending_ TENON_GUARDED_BY(lock) = 0; // The merged data that awaits delivery.
    bool is_running_ TENON_GUARDED_BY(lock) = false;
    std::atomic<bool> is_cancelled_ = false;
    SharedHandler handler_ TENON_GUARDED_BY(lock);
    SharedHandler cancel_handler_ TENON_GUARDED_BY(lock);

    // From cancellation until both handlers have been released, these entries make a reload wait
    // before it moves the objects whose code created the handlers.
    std::array<PendingWork, 2> ending_ TENON_GUARDED_BY(lock);
};

} // namespace tenon::core
