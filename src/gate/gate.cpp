#include "gate/gate.hpp"

#include <algorithm>
#include <array>

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "base/platform/barrier.hpp"
#include "gate/turn.hpp"

namespace tenon::core {

constinit Mutex closings_mutex;

namespace {

// A place where threads sleep at closed gates. Verdict::key, an object's address, chooses a
// thread's room, so that a reload can wake one object's threads without waking all the others.
struct WaitingRoom {
    Condition woken;
    std::uint64_t wakings = 0;
};

// The process's state for closings, each of which is one time that a reload closes its gates. The
// fields after `count` describe the closing that is in force. If none is, `keeper` is null.
struct Closings {
    WaitingRoom& room_for(const void* key) noexcept TENON_REQUIRES(closings_mutex) {
        return rooms[key ? 1 + reinterpret_cast<std::uintptr_t>(key) % (rooms.size() - 1) : 0];
    }

    std::array<WaitingRoom, 62> rooms TENON_GUARDED_BY(closings_mutex);
    Condition ended;
    std::uint64_t count TENON_GUARDED_BY(closings_mutex) = 0;
    std::shared_ptr<Doorkeeper> keeper TENON_GUARDED_BY(closings_mutex);
    std::uint32_t fork_depth TENON_GUARDED_BY(closings_mutex) = 0;
    Clock::time_point first_held TENON_GUARDED_BY(closings_mutex) = never;
    std::size_t sleepers TENON_GUARDED_BY(closings_mutex) = 0;
    // The longest that a thread has waited at a gate in this closing, among those that have woken.
    // For threads that are still asleep, the wait is measured from `first_held` when the gates
    // reopen.
    Clock::duration longest_pause TENON_GUARDED_BY(closings_mutex){};
};

} // namespace

std::optional<Ticket> ask_to_pass(Arrival arrival) {
    using Action = Doorkeeper::Verdict::Action;
    Closings& closings = immortal<Closings>();
    std::shared_ptr<Doorkeeper> keeper;
    {
        const Lock lock(closings_mutex);
        if (!closings.keeper || (arrival.frame && !is_closed(*arrival.frame->gate))) return {};
        if (closings.fork_depth != forks::depth() && !is_closing_thread()) {
            if (arrival.kind != Arrival::Kind::Call) return {};
            fail(TN_WRONG_STATE, "this process was forked while a reload was stuck in a hook");
        }
        const Doorkeeper::Verdict verdict = closings.keeper->judge(arrival);
        if (verdict.action == Action::Pass) return {};
        if (verdict.action == Action::Wait)
            return Ticket{closings.count, closings.room_for(verdict.key).wakings, verdict};
        if (verdict.action == Action::Fail)
            fail(TN_TIMED_OUT, "{}", closings.keeper->explain_failure());
        keeper = closings.keeper;
    }
    if (arrival.kind == Arrival::Kind::Call)
        keeper->prepare(*arrival.frame);
    else
        guard(nullptr, [&] { keeper->prepare(*arrival.frame); });
    return {};
}

void sleep_at_gate(const Ticket& ticket, Clock::time_point since) noexcept {
    Closings& closings = immortal<Closings>();
    const HeldBackScope held_back(ticket.closing);
    const Lock lock(closings_mutex);
    WaitingRoom& room = closings.room_for(ticket.verdict.key);
    if (room.wakings != ticket.wakings) return;
    closings.first_held = std::min(closings.first_held, since);
    ++closings.sleepers;
    room.woken.wait(closings_mutex, ticket.verdict.until);
    if (!closings.keeper || closings.count != ticket.closing) return;
    closings.longest_pause = std::max(closings.longest_pause, Clock::now() - since);
    if (--closings.sleepers == 0) closings.first_held = never;
}

void wait_for_closing(std::uint64_t closing, Arrival::Kind kind) {
    const Clock::time_point since = Clock::now();
    while (closing_in_force() == closing) {
        const std::optional<Ticket> ticket = ask_to_pass({nullptr, kind});
        if (!ticket || ticket->closing != closing) return;
        sleep_at_gate(*ticket, since);
    }
}

std::uint64_t closing_in_force() noexcept {
    const Closings& closings = immortal<Closings>();
    const Lock lock(closings_mutex);
    return closings.keeper ? closings.count : 0;
}

ClosedGates::ClosedGates(const std::vector<tn_gate*>& gates, std::shared_ptr<Doorkeeper> keeper,
                         Clock::time_point deadline, Disturbance& disturbance)
    : gates_(gates), keeper_(std::move(keeper)), disturbance_(disturbance) {
    Closings& closings = immortal<Closings>();
    const Lock lock(closings_mutex);
    while (closings.keeper)
        if (!closings.ended.wait(closings_mutex, deadline) && closings.keeper)
            fail(TN_TIMED_OUT, "the time ran out while another plugin was reloading");
    closings.keeper = keeper_;
    closings.fork_depth = forks::depth();
    this_thread_closing = ++closings.count;
    began_ = Clock::now();
}

void ClosedGates::close() noexcept {
    {
        const Lock lock(closings_mutex);
        for (tn_gate* gate : gates_) __atomic_fetch_or(&gate->closed, closed_bit, __ATOMIC_RELAXED);
    }
    heavy_barrier();
}

void ClosedGates::wake(const void* key) noexcept {
    Closings& closings = immortal<Closings>();
    const auto wake_room = [](WaitingRoom& room) {
        ++room.wakings;
        room.woken.notify_all();
    };
    if (key) return wake_room(closings.room_for(key));
    std::ranges::for_each(closings.rooms, wake_room);
}

ClosedGates::~ClosedGates() {
    Closings& closings = immortal<Closings>();
    const Lock lock(closings_mutex);
    for (tn_gate* gate : gates_) __atomic_fetch_and(&gate->closed, ~closed_bit, __ATOMIC_RELEASE);
    closings.keeper = nullptr;
    this_thread_closing = 0;
    forks::extend_delay({});
    const Clock::time_point now = Clock::now();
    disturbance_.pause += now - began_;
    if (const Clock::time_point held = std::exchange(closings.first_held, never); held != never)
        disturbance_.longest_pause = std::max(disturbance_.longest_pause, now - held);
    disturbance_.longest_pause =
        std::max(disturbance_.longest_pause, std::exchange(closings.longest_pause, {}));
    closings.sleepers = 0;
    wake(nullptr);
    closings.ended.notify_all();
}

} // namespace tenon::core
