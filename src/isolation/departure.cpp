#include "isolation/departure.hpp"

#include <algorithm>

#include "isolation/snapshot_writer.hpp"
#include "object/start_stop.hpp"
#include "reload/outcome.hpp"
#include "reload/pause.hpp"
#include "reload/refusals.hpp"
#include "source/source.hpp"

namespace tenon::core {
namespace {

// The objects of the plugins that the isolated plugin needs leave too.
std::vector<tn_replacement> all_plugins_of(tn_runtime& runtime) {
    std::vector<tn_replacement> all;
    for (tn_plugin* each : loaded_plugins(runtime)) all.push_back({each, nullptr});
    return all;
}

const Replacements& with_old_code(Replacements& replacements) noexcept {
    replacements.keep_old_code();
    return replacements;
}

class Departure {
public:
    Departure(tn_plugin& isolated, tn_value order)
        : isolated_(isolated), instructions_(value_in(order, "plan")),
          options_{duration_of(value_in(order, "timeout").as.i)},
          deadline_(Clock::now() + options_.timeout),
          replacements_(all_plugins_of(isolated.runtime), deadline_),
          classes_(isolated.runtime, with_old_code(replacements_), deadline_,
                   [this](const Class& of) { return instructions_.moves(of); }),
          waiting_(isolated.runtime, replacements_, classes_, options_, deadline_, {}, report_) {}

    void wait() {
        waiting_.run([] {}, [] {});
    }

    void run(tn_object& continuation) {
        for (const std::string& each : describe_unlisted_statics(replacements_))
            changes_.push_back(OwnedValue::string(each));
        waiting_.run([&] { hand_over_objects(continuation); }, [this] { clean_up(); });
    }

private:
    void hand_over_objects(tn_object& continuation) {
        Pause pause(classes_, waiting_);
        const Source::Handover handover;
        const SuspensionLog suspensions;
        for (Class* each : classes_.moving()) each->is_moving = true;
        bool has_left = false;
        std::exception_ptr failure;
        try {
            stop_everything(pause);
            snapshot_ = write_snapshot(pause, handover, suspensions);
            replacements_.shut_down_old(keeps_objects_);
            const tn_value snapshot = snapshot_.get();
            has_left = call_function(continuation, &snapshot).get().as.u != 0;
        } catch (...) {
            failure = std::current_exception();
        }
        waiting_.keeper().end_carrying();
        if (has_left) {
            writer_.retire();
            for (Class* each : classes_.moving()) abandon_gate(*each);
        } else {
            guard(nullptr, [&] { pause.stop_restarted_objects(); });
            replacements_.restore_old(keeps_objects_);
            pause.restart_old_states();
        }
        paused_objects_ = pause.take_references();
        if (failure) std::rethrow_exception(failure);
    }

    // The plugin's own hooks alternate with those of the new code, as they do within one process.
    void stop_everything(Pause& pause) {
        pause.stop_objects();
        if (isolated_.current()->has_hook(TN_HOOK_INIT)) {
            waiting_.keeper().enter_phase(Keeper::Phase::Stopping);
            pause.run_hook("plugin's stop hook", isolated_.name,
                           [&] { replacements_.stop_old(&isolated_); });
            pause.stop_objects();
        }
        if (std::ranges::any_of(classes_.moving(), [](const Class* each) {
                return AffectedClasses::has_objects(*each);
            }))
            pause.check_no_stray_functions();
    }

    // Returns the objects whose states have yet to be read, or have been called since.
    std::vector<OwnedValue> unread_objects() {
        std::vector<OwnedValue> unread;
        for (const Class* of : classes_.moving())
            for (Object* each : of->pool.live_objects())
                if (!writer_.has(*each) || called_.contains(each))
                    unread.push_back(OwnedValue::share(TN_KIND_OBJECT, each));
        called_.clear();
        return unread;
    }

    // A save hook may call or create other objects, so reading can take several rounds.
    OwnedValue write_snapshot(Pause& pause, const Source::Handover& handover,
                              const SuspensionLog& suspensions) {
        constexpr int most_rounds = 16;
        waiting_.keeper().begin_carrying([this](Object& called) { called_.insert(&called); });
        for (int round = 0;; ++round) {
            const std::vector<OwnedValue> unread = unread_objects();
            if (unread.empty()) break;
            if (round == most_rounds)
                fail(TN_WRONG_STATE, "the save hooks keep calling or creating objects");
            for (const OwnedValue& each : unread) {
                Object& object = Object::from(each.handle());
                check_no_closures(object);
                called_.erase(&object);
                pause.run_hook("save hook", Class::of(object).type.name,
                               [&] { writer_.read_state(object); });
                pause.stop_restarted_objects();
            }
            pause.stop_objects();
        }
        waiting_.keeper().begin_carrying([](Object& called) {
            fail(TN_WRONG_STATE,
                 "a reload is taking the {} to a new process; call it from a start hook instead",
                 Class::of(called).name);
        });
        return writer_.finish(handover, suspensions, changes_);
    }

    void clean_up() noexcept {
        for (Class* each : classes_.moving()) each->is_moving = false;
        paused_objects_.clear();
    }

    tn_plugin& isolated_;
    const Instructions instructions_;
    const Waiting::Options options_;
    const Clock::time_point deadline_;
    tn_report report_;
    Replacements replacements_;
    AffectedClasses classes_;
    Waiting waiting_;
    const Replacements::GenerationFilter keeps_objects_ = [this](const Generation& old) {
        return classes_.has_objects_that_stay(old);
    };
    SnapshotWriter writer_{isolated_.runtime, instructions_, waiting_.queues()};
    std::vector<OwnedValue> changes_; // These are sentences for the reload's report.
    OwnedValue snapshot_;
    std::set<const Object*> called_;
    std::vector<OwnedValue> paused_objects_;
};

} // namespace

void wait_for_departure(tn_plugin& isolated, tn_value order) {
    attach_thread();
    Departure(isolated, order).wait();
}

void depart(tn_plugin& isolated, tn_value order) {
    attach_thread();
    const OwnedValue continuation =
        share_function(handle_in(order, "continuation"), Shape::parse("bool(any)"));
    Departure(isolated, order).run(require(continuation.handle(), "the continuation"));
}

} // namespace tenon::core
