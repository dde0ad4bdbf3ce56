#include "dispatch/sources/timetable.hpp"

#include "dispatch/sources/manager.hpp"

namespace tenon::core {

class Timetable final : Alarm, Listener {
public:
    Timetable() : Listener(descriptor(), Direction::Read) {}

    void ring_by(Clock::time_point time) noexcept {
        if (time < rings_at_) set(rings_at_ = time);
    }

    Appointment::Table table;

private:
    void ready() noexcept override {
        const Clock::time_point now = Clock::now();
        while (!table.empty() && table.begin()->first <= now) {
            Appointment& due = *table.begin()->second;
            due.unschedule();
            due.expire();
        }
        set(rings_at_ = table.empty() ? never : table.begin()->first);
        rearm();
    }

    Clock::time_point rings_at_ = never;
};

Appointment::Appointment() {
    Table own = {{never, this}};
    node_ = own.extract(own.begin());
    [[maybe_unused]] static const Timetable* const opened = [] {
        const ManagerTurn turn;
        return &immortal<Timetable>();
    }();
}

// NOLINTNEXTLINE(*-exception-escape): the constructor has made the timetable.
void Appointment::schedule(Clock::time_point time) noexcept {
    unschedule();
    Timetable& timetable = immortal<Timetable>();
    node_.key() = time;
    position_ = timetable.table.insert(std::exchange(node_, {}));
    timetable.ring_by(time);
}

void Appointment::unschedule() noexcept {
    if (node_.empty()) node_ = immortal<Timetable>().table.extract(position_);
}

} // namespace tenon::core
