// The watch of a timer source. An expired timer is scheduled again only when its event is
// delivered, so a timer whose queue is suspended or busy costs nothing.
#include "dispatch/timeout.hpp"
#include "source/watch.hpp"

namespace tenon::core {
namespace {

class TimerWatch final : public Watch, Timeout {
public:
    TimerWatch(std::int64_t first_ns, std::int64_t interval_ns)
        : next_(deadline_after(first_ns)), interval_(duration_of(interval_ns)) {}
    ~TimerWatch() override { unschedule(); }

    void start(EventSink& source) noexcept override TENON_REQUIRES(manager_access) {
        source_ = &source;
        schedule(next_);
    }

    void set_times(std::int64_t first_ns, std::int64_t interval_ns) noexcept override
        TENON_REQUIRES(manager_access) {
        interval_ = duration_of(interval_ns);
        schedule(next_ = deadline_after(first_ns));
    }

    std::optional<Schedule> times() const noexcept override TENON_REQUIRES(manager_access) {
        return Schedule(next_, interval_);
    }

    void keep_phase_of(const Watch& earlier) noexcept override TENON_REQUIRES(manager_access) {
        const auto& other = static_cast<const TimerWatch&>(earlier);
        if (other.interval_ == interval_) schedule(next_ = other.next_);
    }

    void hasten(Clock::time_point latest) noexcept override TENON_REQUIRES(manager_access) {
        if (latest < next_ && next_ != never) schedule(next_ = latest);
    }

    std::optional<std::uint64_t> collect(std::uint64_t) noexcept override
        TENON_REQUIRES(manager_access) {
        const Clock::time_point now = Clock::now();
        if (now < next_) return std::nullopt; // The timer was reset after it had expired.
        const bool repeats = interval_.count() > 0;
        const std::int64_t intervals = repeats ? 1 + (now - next_) / interval_ : 1;
        schedule(next_ = repeats ? next_ + intervals * interval_ : never);
        return intervals;
    }

private:
    void expire() noexcept override TENON_REQUIRES(manager_access) { source_->merge(1); }

    EventSink* source_ TENON_GUARDED_BY(manager_access) = nullptr;
    Clock::time_point next_ TENON_GUARDED_BY(manager_access);
    Clock::duration interval_ TENON_GUARDED_BY(manager_access);
};

} // namespace

std::unique_ptr<Watch> watch_time(std::int64_t first_ns, std::int64_t interval_ns) {
    return std::make_unique<TimerWatch>(first_ns, interval_ns);
}

} // namespace tenon::core
