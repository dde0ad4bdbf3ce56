// Runs the restore and start hooks of the objects that have arrived in a new process.
#include <set>

#include "dispatch/object_queue.hpp"
#include "dispatch/sync.hpp"
#include "function/error_handler.hpp"
#include "function/pending_work.hpp"
#include "isolation/arrival.hpp"
#include "object/start_stop.hpp"
#include "reload/waiting.hpp"
#include "signal/notify.hpp"

namespace tenon::core {
namespace {

// Runs `hooks` as a task of the object's queue. If that is suspended, it runs no task and would
// never get to this one, so `hooks` runs at once.
void run_on_objects_queue(Object& object, const std::function<void()>& hooks) {
    const ExternalRef<Queue> queue = queue_of(object);
    tn_error* error = nullptr;
    const auto work = [&] {
        guard(&error, [&] {
            const Entry entry(push_frame_regardless(object.gate, &object));
            hooks();
        });
    };
    if (queue->any_in_chain([](const Queue& each) { return each.is_suspended(); }))
        HeldQueues::run_as_item_of(queue.get(), work);
    else
        run_on_or_within(*queue, work);
    if (error) throw Failure(error);
}

// Starts the object, unless it has started already or the host has stopped it. If another thread is
// starting it, this waits, for as long as the host's timeout allows.
void end_pause(Object& object) {
    run_on_objects_queue(object, [&] { resume_object(object, never, IfStartFails::StayPaused); });
}

// Starts an object that a call is about to reach. A thread other than the reload's first gives the
// reload a moment to get there, but no more, because a hook may be waiting for that thread.
void start_for_call(Object& called) {
    if (!is_closing_thread()) {
        if (object_worked_for() == &called) return;
        poll_until(Clock::now() + std::chrono::milliseconds(20),
                   [&] { return !is_paused_for_others(called); });
    }
    if (awaits_resumption(called)) end_pause(called);
}

// For the length of a scope, runs a function before each call on an object behind the gates, and
// holds sources' events for those objects back. A call on another thread may outlast the scope.
class CallInterceptor {
public:
    CallInterceptor(std::vector<tn_gate*> gates, std::function<void(Object&)> before_call)
        : gates_(std::move(gates)),
          closed_(gates_, std::make_shared<Door>(std::move(before_call)), never, disturbance_) {
        closed_.close();
    }

private:
    struct Door final : Doorkeeper {
        explicit Door(std::function<void(Object&)> function) : before_call(std::move(function)) {}

        Verdict judge(Arrival arrival) noexcept override {
            if (arrival.kind == Arrival::Kind::Event) return {Verdict::Action::Wait};
            const bool is_on_object =
                arrival.kind == Arrival::Kind::Call && arrival.frame && arrival.frame->object;
            return {is_on_object ? Verdict::Action::Prepare : Verdict::Action::Pass};
        }
        void prepare(const tn_frame& frame) override { before_call(Object::from(frame.object)); }
        std::string explain_failure() const override { return {}; }

        const std::function<void(Object&)> before_call;
    };

    const std::vector<tn_gate*> gates_;
    Disturbance disturbance_;
    ClosedGates closed_;
};

} // namespace

// Returns the gates of the classes that have arriving objects.
std::vector<tn_gate*> NewProcess::gates() const {
    std::set<tn_gate*> all;
    for (const Arriving& each : objects_)
        if (is_plugins_object(each.entry)) all.insert(&Class::of(*each.made.handle()));
    return {all.begin(), all.end()};
}

// Runs the restore hooks. Within one process such a hook finds other objects whole, so an object
// that it calls is restored first, and is started for the call.
void NewProcess::restore_objects() {
    std::map<const tn_object*, Arriving*> by_object;
    for (Arriving& each : objects_) {
        if (!is_plugins_object(each.entry)) continue;
        Object& object = Object::from(each.made.handle());
        by_object.emplace(&object, &each);
        // From here on only the reload keeps the object stopped, unless the host had stopped it.
        const Entry entry(object);
        pause_object(object);
        set_stopped_by_host(object, flag_in(each.entry, "stopped"));
    }
    std::vector<Object*> started;
    const CallInterceptor interceptor(gates(), [&](Object& called) {
        if (!is_closing_thread()) return;
        const auto found = by_object.find(&called);
        if (found == by_object.end() || found->second->is_being_restored) return;
        restore(*found->second);
        if (!awaits_resumption(called)) return;
        started.push_back(&called);
        end_pause(called);
    });
    for (Arriving& each : objects_) {
        restore(each);
        // A stop hook may start further objects by calling them. Those stay started.
        for (Object* object : std::exchange(started, {})) {
            pause_object(*object);
            run_on_objects_queue(*object, [&] { run_due_hooks(*object); });
        }
        started.clear();
    }
    if (failure_) std::rethrow_exception(failure_);
}

void NewProcess::restore(Arriving& arriving) {
    if (!arriving.unfinished) return;
    StateCarrier::Unfinished rest = *std::move(arriving.unfinished);
    arriving.unfinished.reset();
    arriving.is_being_restored = true;
    try {
        carriers_.at(type_of(arriving.entry).type)
            .finish_carrying(Object::from(arriving.made.handle()), std::move(rest));
    } catch (...) {
        // The hook that has called this object may catch the error, but the reload must fail.
        if (!failure_) failure_ = std::current_exception();
        throw;
    }
    arriving.is_being_restored = false;
}

void NewProcess::keep_phases() const {
    const std::vector<tn_object*> all = objects();
    const std::set<const tn_object*> carried(all.begin(), all.end());
    for (const Arriving& arriving : objects_) {
        std::vector<Source::Phase> phases;
        for (const tn_value each : list_in(arriving.entry, "phases"))
            phases.push_back({intern(text_in(each, "method")), value_in(each, "subject").as.u,
                              schedule_in(each)});
        if (!phases.empty())
            Source::keep_phases(Object::from(arriving.made.handle()), std::move(phases), carried);
    }
}

// The start hooks find queues and sources as the stop hooks have suspended them, and may resume
// them. A suspension that is left belonged to a C++ Suspension in an old state, and so ends here.
void NewProcess::start_objects() const {
    struct Suspended {
        Dispatchable* state;
        std::uint32_t before; // How many suspensions the new code had made by itself.
        std::uint32_t carried;
    };
    std::vector<Suspended> suspended;
    for (const Arriving& each : objects_) {
        Dispatchable* const state = try_from<Dispatchable>(each.made.handle());
        const auto count = static_cast<std::uint32_t>(value_in(each.entry, "suspensions").as.u);
        if (!state || count == 0) continue;
        suspended.push_back({state, state->suspensions(), count});
        for (std::uint32_t i = 0; i < count; ++i) state->suspend();
    }
    const CallInterceptor interceptor(gates(), start_for_call);
    for (const std::size_t index : by_number(list_in(snapshot_.get(), "objects")))
        if (is_plugins_object(objects_[index].entry))
            end_pause(Object::from(objects_[index].made.handle()));
    keep_phases();
    for (const auto& [state, before, carried] : suspended)
        for (std::uint32_t i = 0; i < carried && state->suspensions() > before; ++i)
            state->resume();
}

void NewProcess::start() const {
    order_connections();
    start_objects();
    for (const Arriving& each : objects_) {
        if (Dispatchable* const state = try_from<Dispatchable>(each.made.handle());
            state && !flag_in(each.entry, "inactive"))
            state->activate();
        // If the host has frozen the object, these notifications go on waiting for the thaw.
        for (const tn_value name : list_in(each.entry, "notifications"))
            run_unattended(
                &runtime_, [] { return "a notification after a reload"; },
                [&] { notify(Entry(*each.made.handle()), text_of(name)); });
    }
}

} // namespace tenon::core
