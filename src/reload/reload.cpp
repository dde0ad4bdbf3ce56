// This file follows the steps in docs/reloading.md, in their order. Reload::run() is the outline.
#include "reload/reload.hpp"

#include <algorithm>
#include <list>

#include "base/platform/memory.hpp"
#include "call/callback.hpp"
#include "plugin/file_protection.hpp"
#include "reload/log.hpp"
#include "reload/move.hpp"
#include "reload/outcome.hpp"
#include "reload/pause.hpp"
#include "reload/process_move.hpp"
#include "reload/refusals.hpp"
#include "reload/statics.hpp"
#include "source/source.hpp"

namespace tenon::core {
namespace {

class Reload {
public:
    Reload(std::span<const tn_replacement> plugins, const Waiting::Options& options,
           bool& was_costly)
        : runtime_(plugins.front().plugin->runtime), options_(options),
          deadline_(Clock::now() + options.timeout), was_costly_(was_costly),
          replacements_(plugins, deadline_) {}

    // Returns the figures of a reload that has failed.
    const tn_report& report_so_far() const noexcept { return *report_; }

    std::unique_ptr<tn_report> run() {
        try {
            open_new_code();
            unlisted_statics_ = describe_unlisted_statics(replacements_);
            do {
                prepare();
                waiting_->run([this] { replace_states(); },
                              [this] { clean_up(); }); // Steps 2 to 7.
            } while (!is_committed_);
        } catch (const Failure& failure) {
            reject_new_code();
            const std::string followers = replacements_.describe_followers();
            if (failure.error().code == TN_MISMATCH)
                fail(TN_MISMATCH, "{} ({}){}", failure.what(), replacements_.describe_files(),
                     followers);
            if (followers.empty()) throw;
            fail(failure.error().code, "{}{}", failure.what(), followers);
        } catch (...) {
            reject_new_code();
            throw;
        }
        return write_report();
    }

private:
    void open_new_code() {
        const auto open = [this] { replacements_.open(options_.patience()); };
        for (const Replacements::Member& each : replacements_)
            if (each.old->child())
                return run_process_step("while the new process was loading", open);
        open();
    }

    // Finds the classes that the reload affects, and makes every check that needs no hook to run.
    // Call this once the new files are loaded beside the old code. It completes step 1.
    void prepare() {
        waiting_.reset();
        classes_.reset();
        classes_ = std::make_unique<AffectedClasses>(runtime_, replacements_, deadline_);
        check_classes(*classes_);
        old_code_.clear();
        statics_.clear();
        process_moves_.clear();
        for (const Replacements::Member& each : replacements_) {
            check_callbacks_survive(*each.old, *each.next);
            old_code_.push_back(each.old->extent());
            statics_.emplace_back(*each.old, *each.next, old_code_,
                                  classes_->has_objects_that_stay(*each.old));
        }
        for (const Replacements::Member& each : replacements_)
            if (each.old->child())
                report_->waited +=
                    process_moves_.emplace_back(each, options_.patience(), deadline_).waited();
        waiting_ = std::make_unique<Waiting>(runtime_, replacements_, *classes_, options_,
                                             deadline_, backlog_, *report_);
    }

    void check_classes(AffectedClasses& classes) const {
        for (const Class* each : classes.moving()) {
            if (is_this_thread_inside([each](const tn_gate* gate) { return gate == each; }))
                fail(TN_WRONG_STATE, "this thread is inside a {}, which inherits its code",
                     each->name);
            if (AffectedClasses::has_objects(*each))
                classes.early_plan(*each).check_nothing_is_lost();
        }
        // The remaining checks build the new classes. If there is an init hook they are left until
        // later, because a class's initialisers may rely on it and it has not run yet.
        if (replacements_.must_alternate_hooks()) return;
        const UnpublishedScope unpublished(classes.successors());
        classes.carry_additions();
        const std::vector<linker::Extent> departing = classes.departing_code();
        for (Class* each : classes.moving())
            if (AffectedClasses::has_objects(*each))
                check_bindings(*each, classes.build_successor(*each), departing);
    }

    // Stops the objects, gives them new states and starts them (steps 3 to 6). Waiting::run() calls
    // this once the gates are closed. If a type that inherits the old code has come into use since
    // prepare(), this does nothing, and Reload::run() starts over.
    void replace_states() {
        if (classes_->has_missed_an_heir()) return;
        was_costly_ = true;
        Pause pause(*classes_, *waiting_);
        Source::Handover handover;
        for (Class* each : classes_->moving()) each->is_moving = true;
        try {
            pause.stop_objects(); // Step 3.
            handover.begin_trial();
            with_processes_paused(process_moves_.begin(), [&] {
                if (!process_moves_.empty()) pause.wait_until_vacant();
                exchange_set_ups(pause);
                const Entry entry(push_frame(&replacements_.begin()->next->functions(), nullptr));
                const UnpublishedScope unpublished(classes_->successors());
                build_new_states(pause);
                start_new_states(pause);
                commit();
            });
        } catch (...) {
            waiting_->keeper().end_carrying();
            handover.reject_trial();
            go_back(pause);
            // If a hook has called an old object whose plugin was already shut down, do not fail
            // yet. Reload::run() then tries once more, with the old code's shutdown hook postponed.
            // It also tries once more after the old code has taken a backlog of emissions.
            const bool tries_again =
                std::exchange(awaits_backlog_, false) ||
                (waiting_->keeper().has_missed_old_code() && process_moves_.empty() &&
                 !std::exchange(postpones_shutdown_, true));
            if (!tries_again) {
                paused_objects_ = pause.take_references();
                throw;
            }
        }
        paused_objects_ = pause.take_references();
    }

    // Runs `rest` while the old processes of the isolated plugins, from `first` on, are paused.
    void with_processes_paused(std::list<ProcessMove>::iterator first,
                               const std::function<void()>& rest) {
        if (first == process_moves_.end()) return rest();
        first->with_old_process_paused(waiting_->keeper(),
                                       [&] { with_processes_paused(std::next(first), rest); });
    }

    // Makes a ClassMove for each class whose objects are to get new states, and adds those objects
    // to it. Returns true if it finds an object that no earlier call has added. Classes with
    // restore hooks go first in `moves_`, because those hooks may call other objects.
    bool find_objects_to_move() {
        bool has_found = false;
        for (Class* each : classes_->moving()) {
            if (!AffectedClasses::has_objects(*each)) continue;
            auto move = std::ranges::find(moves_, each,
                                          [](const ClassMove& one) { return &one.moved_class(); });
            if (move == moves_.end()) {
                const TypePlan plan = classes_->early_plan(*each);
                plan.check_nothing_is_lost();
                if (!plan.moves) continue;
                move = moves_.emplace(plan.restores ? moves_.begin() : moves_.end(), *each, plan,
                                      old_code_, waiting_->keeper());
            }
            has_found |= move->add_objects();
        }
        return has_found;
    }

    // Step 4: runs the old plugins' stop and shutdown hooks, and then the new plugins' init hooks,
    // if either version has an init hook. The objects' data is read before the statics are
    // carried and the shutdown hooks run, because the old code may need what those take away. In
    // every case, this also lists the objects to move.
    void exchange_set_ups(Pause& pause) {
        const std::string& name = replacements_.begin()->plugin.name;
        const bool alternates = replacements_.must_alternate_hooks();
        if (alternates) {
            waiting_->keeper().enter_phase(Keeper::Phase::Stopping);
            pause.run_hook("plugin's stop hook", name, [&] { replacements_.stop_old(); });
            pause.stop_objects();
        }
        if (std::ranges::any_of(classes_->moving(), [](const Class* each) {
                return AffectedClasses::has_objects(*each);
            }))
            pause.check_no_stray_functions();
        find_objects_to_move();
        for (const Replacements::Member& each : replacements_)
            if (!each.old->child())
                check_boxes(*each.old, each.next->image().manifest, classes_->departing_code());
        waiting_->keeper().begin_carrying([this](Object& called) {
            for (ClassMove& move : moves_)
                if (&move.moved_class() == called.gate) move.note_call(called);
        });
        if (alternates || !std::ranges::all_of(statics_, &StaticsMove::is_empty)) pack_data(pause);
        pause.run_hook("statics", name, [&] {
            const Entry entry(push_frame(&replacements_.begin()->next->functions(), nullptr));
            for (StaticsMove& each : statics_) each.carry();
        });
        if (alternates) {
            // If a save hook has called an object whose data was already read, the old code must
            // read that data again later, and so cannot be shut down yet.
            postpones_shutdown_ |= std::ranges::any_of(moves_, &ClassMove::has_stale_data);
            pause.run_hook("shutdown hook", name, [&] {
                is_old_code_down_ = replacements_.shut_down_old(keeps_objects_);
            });
            waiting_->keeper().set_old_code_down(is_old_code_down_);
        }
        pause.run_hook("init hook", name, [&] {
            const UnpublishedScope unpublished(classes_->successors());
            replacements_.set_up_new();
        });
    }

    // Reads all the moving objects' data. This takes several rounds if a save hook creates objects,
    // since those have the old code and must move too.
    void pack_data(Pause& pause) {
        constexpr int most_rounds = 16;
        for (int round = 0; round < most_rounds; ++round) {
            for (ClassMove& move : moves_)
                run_between_restarts(pause, "save hook", move, &ClassMove::pack_data);
            pause.stop_objects();
            if (!find_objects_to_move()) return;
        }
    }

    // Calls `step` on `move` until it returns true. `step` returns false if a hook has called a
    // stopped object, which starts that object again. The object is stopped again before any more
    // data is read, because its stop hook may change its data.
    static void run_between_restarts(Pause& pause, const char* hook, ClassMove& move,
                                     bool (ClassMove::*step)()) {
        for (bool is_done = false; !is_done;) {
            pause.run_hook(hook, move.type_name(), [&] { is_done = (move.*step)(); });
            pause.stop_restarted_objects();
        }
    }

    // Step 5: each object gets a new state, from its constructor, its stored properties and data
    // members, and then the save and restore hooks.
    void build_new_states(Pause& pause) {
        pause.run_hook("class initialisers", replacements_.begin()->plugin.name, [&] {
            classes_->carry_additions();
            // A start hook may change any object, so then every old value must be left intact.
            const bool may_move = std::ranges::none_of(moves_, [this](const ClassMove& move) {
                return checked_successor(move.moved_class()).hooks.start_or_stop;
            });
            const bool may_close = std::ranges::any_of(replacements_, [](const auto& each) {
                return each.old->image().linkage.closes_descriptors ||
                       each.next->image().linkage.closes_descriptors;
            });
            for (ClassMove& move : moves_)
                move.set_destination(checked_successor(move.moved_class()), may_move, may_close);
        });
        // Run all the constructors before carrying any data over, because a constructor may call an
        // object that still has its old state, and change that object's data.
        for (StaticsMove& each : statics_)
            if (!moves_.empty()) each.note_values();
        for (ClassMove& move : moves_)
            pause.run_hook("constructor", move.type_name(), [&] { move.construct_new_states(); });
        for (const StaticsMove& each : statics_) each.restore_values();
        for (ClassMove& move : moves_)
            run_between_restarts(pause, "save or restore hook", move, &ClassMove::carry_data);
        for (ProcessMove& each : process_moves_) each.build();
        waiting_->keeper().end_carrying();
        for (ClassMove& move : moves_)
            pause.run_hook("save hook", move.type_name(), [&] { move.check_nothing_changed(); });
        pause.stop_restarted_objects();

        check_moves();
        report_->changes = unlisted_statics_;
        note_moves(statics_, moves_, process_moves_, *report_);
    }

    void check_moves() {
        const std::vector<linker::Extent> departing = classes_->departing_code();
        const NextLayout next_of = [this](const Object& each) -> auto& {
            return next_layout(each);
        };
        Backlog found;
        for (ClassMove& move : moves_) move.check(departing, next_of, found);
        if (found.count().open == 0) return;
        awaits_backlog_ = backlog_.is_empty() && process_moves_.empty();
        backlog_ = std::move(found);
        backlog_.refuse();
    }

    const Layout& next_layout(const Object& object) const {
        for (const ClassMove& move : moves_)
            if (&move.moved_class() == object.gate) return move.destination();
        return Class::of(object).layout();
    }

    // Builds the class that replaces `old`. Fails unless its ancestors are the definitions that the
    // plan for the move assumed.
    Layout& checked_successor(const Class& old) {
        Layout& next = classes_->build_successor(old);
        check_ancestors(old, next);
        if (lineage_of(next) != classes_->next_lineage(old))
            fail(TN_WRONG_STATE, "an ancestor of {} has been replaced meanwhile; try again",
                 old.name);
        return next;
    }

    // Step 6: the objects take their new states, and start. They start only after all have swapped,
    // so that what a start hook does to another object reaches that object's new state.
    void start_new_states(Pause& pause) {
        pause.wait_until_vacant();
        if (waiting_->keeper().has_missed_old_code())
            fail(TN_WRONG_STATE, "a hook has called code that was shut down");
        waiting_->keeper().set_old_code_down(false);
        for (ClassMove& move : moves_) move.swap();
        is_swapped_ = true;
        pause.expect_new_hooks();
        for (ProcessMove& each : process_moves_) each.start();
        pause.start_objects();
        for (const ClassMove& move : moves_) move.check_kept_handles();
    }

    // Makes the reload final, and publishes the new code. Nothing can fail from here on.
    void commit() noexcept {
        for (ClassMove& move : moves_) move.confirm();
        for (const Replacements::Member& each : replacements_) each.plugin.publish(each.next.get());
        classes_->publish_heirs();
        classes_->note_additions();
        is_committed_ = true;
    }

    // Returns the objects to their old states and restarts them, still behind the closed gates.
    // This undoes steps 3 to 6. If either version has an init hook, it also destroys the new
    // states, shuts the new code down unless it is still in use, and sets the old code up again.
    void go_back(Pause& pause) noexcept {
        if (is_swapped_) {
            pause.stop_new_states();
            for (ClassMove& move : moves_) move.swap();
            is_swapped_ = false;
        }
        for (const ClassMove& move : moves_) move.revoke_spares();
        for (StaticsMove& each : statics_) each.give_back();
        if (replacements_.must_alternate_hooks()) {
            const std::string& name = replacements_.begin()->plugin.name;
            Keeper& keeper = waiting_->keeper();
            guard(nullptr, [&] { pause.stop_restarted_objects(); });
            keeper.set_old_code_down(std::exchange(is_old_code_down_, false));
            pause.run_hook("stop or shutdown hook", name, [&] {
                destroy_spare_states();
                replacements_.tear_down_new();
            });
            keeper.set_old_code_down(false);
            pause.run_hook("init hook", name, [&] { replacements_.restore_old(keeps_objects_); });
        }
        pause.restart_old_states();
    }

    // Step 7: with the gates open again, the states that are no longer needed are destroyed. The
    // gates must be open because a destructor may wait for any thread. The old code is unmapped
    // once nothing holds it.
    void clean_up() noexcept {
        destroy_spare_states();
        for (Class* each : classes_->moving()) each->is_moving = false;
        std::size_t states = 0;
        for (const ClassMove& move : moves_) states += move.size();
        constexpr std::size_t many_states = 10000; // Fewer leave too little behind to matter.
        if (states > many_states)
            for (const ClassMove& move : moves_) move.give_back_empty_rooms();
        moves_.clear();
        process_moves_.clear();
        paused_objects_.clear();
        if (is_committed_) replacements_.retire_old();
        if (states > many_states) give_back_free_memory();
    }

    void destroy_spare_states() noexcept {
        const Replacements::Member& first = *replacements_.begin();
        const Generation& loser = is_committed_ ? *first.old : *first.next;
        const Entry entry(push_frame_regardless(&loser.functions(), nullptr));
        for (ClassMove& move : moves_) {
            if (!move.owner_of_spares()) continue;
            FileProtection files(entry.frame(), *move.owner_of_spares());
            move.destroy_spares(entry, files);
            if (is_committed_)
                guard(nullptr,
                      [&] { note_spared_files(files, move.type_name(), report_->changes); });
        }
    }

    void reject_new_code() noexcept {
        process_moves_.clear();
        waiting_.reset();
        classes_.reset();
        replacements_.reject_new();
        for (const Replacements::Member& each : replacements_)
            was_costly_ |= each.next && each.next->is_mapped();
    }

    std::unique_ptr<tn_report> write_report() {
        waiting_.reset();
        classes_.reset();
        for (const Replacements::Member& each : replacements_)
            each.plugin.generations.wait_for_process_to_end(*each.old);
        report_->write([&] {
            report_->describe_reload(replacements_.describe_versions());
            report_->text += replacements_.describe_followers();
            report_->text += replacements_.describe_stale_processes();
            for (const Replacements::Member& each : replacements_) {
                if (replacements_.plugins().size() > 1) report_->subject = each.plugin.name + ' ';
                each.plugin.generations.describe_retired(*report_);
            }
            if (report_->has_objects_that_stayed())
                report_->text +=
                    "; an object moves only if its type is reloadable in both versions";
        });
        return std::move(report_);
    }

    tn_runtime& runtime_;
    const Waiting::Options& options_;
    const Clock::time_point deadline_;
    bool& was_costly_;
    std::unique_ptr<tn_report> report_ = std::make_unique<tn_report>();

    Replacements replacements_;
    std::unique_ptr<AffectedClasses> classes_;
    Backlog backlog_;
    std::unique_ptr<Waiting> waiting_;
    const Replacements::GenerationFilter keeps_objects_ = [this](const Generation& old) {
        return postpones_shutdown_ || classes_->has_objects_that_stay(old);
    };
    OldCode old_code_;
    std::list<StaticsMove> statics_;       // One for each plugin.
    std::list<ClassMove> moves_;           // One for each class whose objects move.
    std::list<ProcessMove> process_moves_; // One for each isolated plugin.
    std::vector<OwnedValue> paused_objects_;
    std::vector<std::string> unlisted_statics_;
    // True if the old code's shutdown hook must wait until the objects have moved, because other
    // hooks still call the old code.
    bool postpones_shutdown_ = false;
    // True from a refusal for queued emissions until the reload begins again to wait for them.
    bool awaits_backlog_ = false;

    bool is_old_code_down_ = false;
    bool is_swapped_ = false;
    bool is_committed_ = false;
};

std::string names_of(std::span<const tn_replacement> plugins) {
    std::string names;
    for (const tn_replacement& each : plugins)
        names += (names.empty() ? "" : " and ") + each.plugin->name;
    return names;
}

// Runs the reload, and records its outcome in the runtime's log if there is memory for that.
std::unique_ptr<tn_report> run_and_log(std::span<const tn_replacement> plugins, Reload& reload) {
    const auto log = [&](const tn_report& figures, const char* error) {
        guard(nullptr, [&] {
            plugins.front().plugin->runtime.get<ReloadLog>().add(
                {std::chrono::system_clock::now(), names_of(plugins), !error,
                 figures.disturbance.pause, figures.waited, error ? error : figures.text});
        });
    };
    try {
        std::unique_ptr<tn_report> report = reload.run();
        log(*report, nullptr);
        return report;
    } catch (const Failure& failure) {
        log(reload.report_so_far(), failure.what());
        throw;
    }
}

} // namespace

Clock::duration reload_timeout(std::int64_t nanoseconds) noexcept {
    return nanoseconds == 0 ? std::chrono::seconds(5) : duration_of(nanoseconds);
}

std::unique_ptr<tn_report> reload(std::span<const tn_replacement> plugins,
                                  const Waiting::Options& options, bool& was_costly) {
    // A hook may drop the caller's handle to the plugin, and with it the runtime.
    const SharedPtr<tn_runtime> keep(&plugins.front().plugin->runtime);
    return explain([&] { return "cannot reload " + names_of(plugins); },
                   [&] {
                       if (is_closing_thread())
                           fail(TN_WRONG_STATE, "this thread is in the middle of another reload");
                       attach_thread();
                       Reload steps(plugins, options, was_costly);
                       return run_and_log(plugins, steps);
                   });
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_runtime_reload(tn_runtime* runtime, const tn_replacement* replacements, size_t count,
                            int64_t timeout_ns, tn_report** report, tn_error** error) noexcept {
    return guard(error, [&] {
        if (count == 0) fail(TN_INVALID_ARGUMENT, "there is no plugin to reload");
        const std::span plugins(&require(replacements, "the array of plugins"), count);
        for (const tn_replacement& each : plugins)
            if (&require(each.plugin, "the plugin").runtime != &require(runtime, "the runtime"))
                fail(TN_INVALID_ARGUMENT, "plugin {} belongs to another runtime",
                     each.plugin->name);
        bool was_costly = false;
        std::unique_ptr<tn_report> made = reload(plugins, {reload_timeout(timeout_ns)}, was_costly);
        if (report) *report = made.release();
    });
}

tn_status tn_plugin_reload(tn_plugin* plugin, const char* path, int64_t timeout_ns,
                           tn_report** report, tn_error** error) noexcept {
    const tn_replacement only{plugin, path};
    return tn_runtime_reload(plugin ? &plugin->runtime : nullptr, &only, 1, timeout_ns, report,
                             error);
}
