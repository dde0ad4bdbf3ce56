// This file follows the six steps in docs/reloading.md, in their order. Reload::run() is the
// outline.
#include "reload/reload.hpp"

#include <algorithm>
#include <list>
#include <map>

#include "object/start_stop.hpp"
#include "plugin/loader.hpp"
#include "reload/move.hpp"
#include "reload/plan.hpp"
#include "reload/refusals.hpp"
#include "type/build.hpp"
#include "type/unpublished.hpp"

namespace tenon::core {
namespace {

class Reload {
public:
    Reload(tn_plugin& plugin, Clock::time_point deadline)
        : plugin_(plugin), deadline_(deadline), change_(plugin, deadline), old_(plugin.current()) {}
    Reload(const Reload&) = delete;
    Reload& operator=(const Reload&) = delete;
    ~Reload() { plugin_.forget_expected_version(); }

    std::unique_ptr<tn_report> run(const char* path) {
        load_new_code(path);
        try {
            choose_classes();
            stop_objects();
            const ClosedGates closed = wait_for_calls();
            replace_states();
        } catch (...) {
            reject_new_code();
            throw;
        }
        retire_old_code();
        return write_report();
    }

private:
    // Step 1: the new file is checked, and loaded beside the old code. Its init hook runs.
    void load_new_code(const char* path) {
        if (!old_) fail(TN_WRONG_STATE, "it is not loaded");
        if (old_->image().origin.linked) fail(TN_WRONG_STATE, "it is linked into the program");
        if (old_->is_running_on_this_thread())
            fail(TN_WRONG_STATE,
                 "this thread is inside the plugin, and would return to the old code");
        const std::string source = path ? path : old_->image().origin.path;
        explain([&] { return std::string_view(source); },
                [&] {
                    Image image = Image::read(source, old_->image().mapping);
                    if (image.manifest.name != plugin_.name)
                        fail(TN_MISMATCH, "it is another plugin, {}", image.manifest.name);
                    plugin_.expect_version(image.manifest.version);
                    check_manifest(plugin_, image.manifest);
                    new_origin_ = image.origin;
                    Dependencies dependencies = load_dependencies(plugin_, image.manifest);
                    new_ = plugin_.generations.open(plugin_.runtime, std::move(image),
                                                    std::move(dependencies));
                });
    }

    // Step 1 ends by choosing the classes whose objects may move. For those that have objects, it
    // builds the new classes and refuses what it can, before any object is disturbed.
    void choose_classes() {
        successors_ = classes_by_type(*new_);
        const UnpublishedScope unpublished(successors_);
        for (Class* each : classes_of(*old_)) {
            const auto successor = successors_.find(&each->type);
            if (successor == successors_.end() ||
                !TypePlan({&each->definition()}, {&successor->second->definition()}).moves)
                continue;
            // A class without objects is chosen too, since it may get some before the gates close.
            if (has_objects(*each)) {
                const TypePlan plan = plan_for(*each);
                if (!plan.moves) continue;
                check_bindings(*each, successor->second->layout());
                plan.check_nothing_is_lost();
            }
            chosen_.push_back(each);
        }
    }

    // Step 2: the objects that will move are stopped, while other threads go on calling them.
    void stop_objects() const {
        for (const Class* each : chosen_) pause_class(*each);
    }

    // Step 3: the gates close, and running calls and the objects' queued work finish. The new
    // code's gates close too, since its functions may be handed out before the reload is certain.
    ClosedGates wait_for_calls() {
        std::vector<tn_gate*> gates;
        for (const Owner* owner : {old_.get(), new_.get()}) {
            const Lock lock(owners_mutex);
            for (const auto& [gate, arena] : owner->arenas())
                if (arena->kind != Arena::Kind::Threads) gates.push_back(arena.get());
        }
        const auto pending_work = [&] {
            std::size_t count = 0;
            for (const Class* each : chosen_) count += each->pending_work.load();
            return count;
        };
        return ClosedGates(std::move(gates), pending_work, deadline_, report_->pause);
    }

    // Steps 4 and 5 happen behind the closed gates. Once they have succeeded, nothing can fail.
    void replace_states() {
        const Entry entry(push_frame(&new_->functions(), nullptr));
        const UnpublishedScope unpublished(successors_);
        try {
            build_new_states();
            start_new_states();
        } catch (...) {
            for (const ClassMove& move : moves_) move.revoke_spares();
            throw;
        }
        for (ClassMove& move : moves_) move.confirm();
        plugin_.publish(new_.get());
    }

    // Step 4: each object gets a new state, from its constructor, its stored properties, and then
    // the save and restore hooks.
    void build_new_states() {
        check_not_extended(*old_); // That may have changed since the manifest was checked.
        for (Class* each : chosen_) {
            if (!has_objects(*each)) continue;
            const TypePlan plan = plan_for(*each);
            plan.check_nothing_is_lost();
            if (plan.moves) moves_.emplace_back(*each, successor_of(*each).layout(), plan);
        }
        // All the constructors run first: one may call an old object, and so change its data.
        for (ClassMove& move : moves_) move.construct_new_states();
        for (const ClassMove& move : moves_) move.carry_data();
        for (ClassMove& move : moves_) move.check();

        std::map<std::string, std::size_t> counts;
        for (const ClassMove& move : moves_)
            if (move.size() > 0) counts[move.type_name()] += move.size();
        report_->moved.assign(counts.begin(), counts.end());
    }

    // Step 5: the objects take their new states, and start. They start only after all have swapped,
    // so that what a start hook does to another object reaches that object's new state.
    void start_new_states() {
        for (ClassMove& move : moves_) move.swap();
        try {
            for (ClassMove& move : moves_) move.start();
        } catch (...) {
            for (ClassMove& move : moves_) move.undo();
            throw;
        }
    }

    // Step 6: with the gates open again, the old states are destroyed and the old code's stop hook
    // runs. The code is unmapped once nothing holds it.
    void retire_old_code() noexcept {
        destroy_spare_states(*old_);
        plugin_.make_current(new_, std::move(new_origin_));
    }

    // This takes the place of step 6 after a failure. The objects have their old states.
    void reject_new_code() noexcept {
        destroy_spare_states(*new_);
        Generations::retire(*new_, Generations::Reason::Rejected);
    }

    // Destroys the states that belong to the code that has lost, and starts any object that is
    // still stopped. The gates must be open, because a stop hook or a destructor may wait for any
    // thread.
    void destroy_spare_states(const Owner& loser) noexcept {
        if (!moves_.empty()) {
            const Entry entry(push_frame_regardless(&loser.functions(), nullptr));
            for (ClassMove& move : moves_) move.destroy_spares(entry);
        }
        for (const Class* each : chosen_) resume_class_regardless(*each);
        moves_.clear();
    }

    std::unique_ptr<tn_report> write_report() {
        report_->write([&] {
            report_->describe_reload(plugin_.name, old_->image().manifest.version,
                                     new_->image().manifest.version, new_->stale_libraries());
            plugin_.generations.describe_retired(*report_);
            if (std::ranges::count(report_->holders, TN_HOLDER_OBJECT, &tn_holder::kind) > 0)
                report_->text +=
                    "; an object moves only if its type is reloadable in both versions";
        });
        return std::move(report_);
    }

    static bool has_objects(const Class& old) noexcept { return old.peek() && old.pool.size() > 0; }

    Class& successor_of(const Class& old) const { return *successors_.at(&old.type); }

    // The new lineage is known only once the new class is built, and that runs its initialisers. So
    // it is built only if the old lineage lets the objects move.
    TypePlan plan_for(const Class& old) const {
        const Lineage lineage = lineage_of(old.layout());
        if (TypePlan early(lineage, {&successor_of(old).definition()}); !early.moves) return early;
        const Entry entry(push_frame(&successor_of(old), nullptr));
        return {lineage, lineage_of(build(successor_of(old)))};
    }

    tn_plugin& plugin_;
    const Clock::time_point deadline_;
    const tn_plugin::Change change_;
    std::unique_ptr<tn_report> report_ = std::make_unique<tn_report>();

    const SharedPtr<Generation> old_;
    SharedPtr<Generation> new_;
    Origin new_origin_;

    ClassesByType successors_;   // These are the new code's classes.
    std::vector<Class*> chosen_; // These are the old code's classes whose objects may move.
    std::list<ClassMove> moves_; // There is one for each class whose objects do move.
};

} // namespace

Clock::duration reload_timeout(std::int64_t nanoseconds) noexcept {
    return nanoseconds == 0 ? std::chrono::seconds(5) : duration_of(nanoseconds);
}

std::unique_ptr<tn_report> reload(tn_plugin& plugin, const char* path, Clock::duration timeout) {
    // A hook may drop the caller's handle to the plugin, and with it the runtime.
    const SharedPtr<tn_runtime> keep(&plugin.runtime);
    return explain([&] { return "cannot reload " + plugin.name; },
                   [&] { return Reload(plugin, Clock::now() + timeout).run(path); });
}

} // namespace tenon::core

tn_status tn_plugin_reload(tn_plugin* plugin, const char* path, int64_t timeout_ns,
                           tn_report** report, tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        std::unique_ptr<tn_report> made =
            reload(require(plugin, "the plugin"), path, reload_timeout(timeout_ns));
        if (report) *report = made.release();
    });
}
