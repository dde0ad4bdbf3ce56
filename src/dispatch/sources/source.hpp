// A source: events that wait to be delivered, and the handlers for them.
#pragma once

#include <array>

#include <tenon/source.h>

#include "dispatch/dispatchable.hpp"
#include "dispatch/sources/watch.hpp"
#include "dispatch/types.hpp"
#include "object/code/work.hpp"
#include "object/instances/extras.hpp"

namespace tenon::core {

class Source final : public Dispatchable {
public:
    static constexpr BuiltIn built_in = BuiltIn::Source;
    static constexpr const char* noun = "source";
    static bool accepts(std::uint32_t code) noexcept { return code == TN_DISPATCH_EVENT_SOURCE; }

    Source(tn_source_kind source_kind, std::string suffix) noexcept
        : Dispatchable(false, TN_PRIORITY_NORMAL), kind_(source_kind), suffix_(std::move(suffix)) {}

    static External<Source> make(Queue& queue, const tn_source_desc& desc);

    tn_dispatch_type type_code() const noexcept override { return TN_DISPATCH_EVENT_SOURCE; }
    const char* kind_name() const noexcept override;
    std::string name() const override { return kind_name() + suffix_; }

    bool takes_data() const noexcept { return kind_ >= TN_SOURCE_ADD; }
    void merge(std::uint64_t data) noexcept;

    void set_handler(tn_object* function, bool is_for_cancel);
    void set_timer(std::int64_t first_ns, std::int64_t interval_ns);
    void cancel() noexcept;
    bool is_cancelled() const noexcept { return is_cancelled_; }

private:
    struct Handler;
    using SharedHandler = std::shared_ptr<const Handler>;

    bool probe() noexcept override;
    void invoke(Runner& runner, Locked& lock) noexcept override;
    void abandon() noexcept override { cancel(); }
    void stop() noexcept override { end_events(false); }

    void end_events(bool with_cancel_handler) noexcept;
    void deliver(std::uint64_t merged, const SharedHandler& handler) noexcept;
    void call(const SharedHandler& handler, std::uint64_t data) const noexcept;
    void emit(const SharedHandler& handler, std::uint64_t data) const noexcept;

    const tn_source_kind kind_;
    const std::string suffix_;     // Its label, or where it was made.
    SharedPtr<Extras> extras_;     // A weak reference to itself.
    std::unique_ptr<Watch> watch_; // Needs a turn of the manager. Null once the events have ended.

    std::uint64_t pending_ = 0;
    bool is_running_ = false;
    std::atomic<bool> is_cancelled_ = false;
    SharedHandler handler_;
    SharedHandler cancel_handler_;

    // From the cancellation until the handlers have gone, a reload of their homes waits for them.
    std::array<PendingWork, 2> ending_;
};

} // namespace tenon::core
