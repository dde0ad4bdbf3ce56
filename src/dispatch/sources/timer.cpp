// A timer is in the timetable only until it is due, so one that nobody serves costs nothing.
#include "dispatch/sources/source.hpp"
#include "dispatch/sources/timetable.hpp"

namespace tenon::core {
namespace {

class TimerWatch final : public Watch, Appointment {
public:
    TimerWatch(std::int64_t first_ns, std::int64_t interval_ns)
        : next_(deadline_after(first_ns)), interval_(duration_of(interval_ns)) {}
    ~TimerWatch() override { unschedule(); }

    void start(Source& source) noexcept override {
        source_ = &source;
        schedule(next_);
    }

    void set_times(std::int64_t first_ns, std::int64_t interval_ns) noexcept override {
        interval_ = duration_of(interval_ns);
        schedule(next_ = deadline_after(first_ns));
    }

    std::optional<std::uint64_t> collect(std::uint64_t) noexcept override {
        const Clock::time_point now = Clock::now();
        if (now < next_) return std::nullopt; // It has been set again.
        const bool repeats = interval_.count() > 0;
        const std::int64_t intervals = repeats ? 1 + (now - next_) / interval_ : 1;
        schedule(next_ = repeats ? next_ + intervals * interval_ : never);
        return intervals;
    }

private:
    void expire() noexcept override { source_->merge(1); }

    Source* source_ = nullptr;
    Clock::time_point next_;
    Clock::duration interval_;
};

} // namespace

std::unique_ptr<Watch> watch_time(std::int64_t first_ns, std::int64_t interval_ns) {
    return std::make_unique<TimerWatch>(first_ns, interval_ns);
}

} // namespace tenon::core
