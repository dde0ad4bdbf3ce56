#include "dispatch/timeout.hpp"

namespace tenon::core {

// Holds the scheduled timeouts, and one timer descriptor that fires for the earliest of them.
class TimeoutTable final : TimerFd, Listener {
public:
    TimeoutTable() : Listener(descriptor(), Direction::Read) {}

    void fire_by(Clock::time_point time) noexcept TENON_REQUIRES(manager_access) {
        if (time < fires_at_) set(fires_at_ = time);
    }

    Timeout::Table table TENON_GUARDED_BY(manager_access);

private:
    void ready() noexcept override TENON_REQUIRES(manager_access) {
        const Clock::time_point now = Clock::now();
        while (!table.empty() && table.begin()->first <= now) {
            Timeout& due = *table.begin()->second;
            due.unschedule();
            due.expire();
        }
        set(fires_at_ = table.empty() ? never : table.begin()->first);
        rearm();
    }

    Clock::time_point fires_at_ TENON_GUARDED_BY(manager_access) = never;
};

Timeout::Timeout() {
    Table own = {{never, this}};
    node_ = own.extract(own.begin());
    [[maybe_unused]] static const TimeoutTable* const opened = [] {
        const ManagerLock manager_lock;
        return &immortal<TimeoutTable>();
    }();
}

// NOLINTNEXTLINE(*-exception-escape): the constructor has created the table.
void Timeout::schedule(Clock::time_point time) noexcept {
    unschedule();
    TimeoutTable& timeouts = immortal<TimeoutTable>();
    node_.key() = time;
    position_ = timeouts.table.insert(std::exchange(node_, {}));
    timeouts.fire_by(time);
}

void Timeout::unschedule() noexcept {
    if (node_.empty()) node_ = immortal<TimeoutTable>().table.extract(position_);
}

} // namespace tenon::core
