#include "plugin/plugin.hpp"

#include <algorithm>

#include "call/helper_table.hpp"
#include "type/registry.hpp"

using namespace tenon::core;

tn_plugin::Change::Change(tn_plugin& plugin, Clock::time_point deadline) : plugin_(plugin) {
    bool is_inside = false;
    {
        const Lock lock(plugin.mutex_);
        if (plugin.is_closed_) fail_runtime_closed();
        is_inside = plugin.current_ && plugin.current_->is_running_on_this_thread();
    }
    // A thread that is inside the plugin must not wait, since a reload may be waiting for its call.
    const Turn& turn = turn_.emplace(plugin.changing_, is_inside ? Clock::time_point() : deadline);
    if (turn.would_deadlock())
        fail(TN_WRONG_STATE, "this thread is already loading, reloading or unloading it, or "
                             "the one that is waits for this one");
    if (!turn && is_inside)
        fail(TN_WRONG_STATE, "another thread is changing it, and may be waiting for the call "
                             "that this one is in");
    if (!turn) fail(TN_TIMED_OUT, "the time ran out while another thread was changing it");
}

// Another thread may have given up the plugin's last load or dependent during this Change. That
// thread could not unload the plugin then, so this destructor does.
tn_plugin::Change::~Change() {
    turn_.reset();
    plugin_.try_unload_if_unwanted();
}

bool tn_plugin::try_claim(Claim& claim) {
    const Lock lock(mutex_);
    if (is_closed_) fail_runtime_closed();
    if (is_loaded_) make_claim(claim);
    return is_loaded_;
}

void tn_plugin::make_claim(Claim& claim) {
    const Image& loaded = current_->image();
    if (claim.file && *claim.file != loaded.origin.stamp)
        fail(TN_ALREADY_EXISTS,
             "plugin {} is loaded from {}, and this is a different or changed file; "
             "reload the plugin to switch to it",
             name, loaded.origin.linked ? loaded.label : loaded.origin.path);
    if (claim.file && claim.is_isolated != (loaded.isolation != nullptr))
        fail(TN_ALREADY_EXISTS, "plugin {} is loaded already, {}; unload it first", name,
             loaded.isolation ? "in a child process" : "in this process");
    if (claim.must_stay_mapped && !loaded.must_stay_mapped)
        fail(TN_WRONG_STATE,
             "plugin {} is loaded already, and only its first load can ask that it stay mapped",
             name);
    if (!claim.is_for_new_code && !claim.versions.contains(loaded.manifest.version))
        fail(TN_MISSING_DEPENDENCY, "version {} is loaded", loaded.manifest.version);
    if (expected_version_ && !claim.versions.contains(*expected_version_))
        fail(TN_MISSING_DEPENDENCY, "it is being reloaded to version {}", *expected_version_);

    if (claim.kind == Claim::Kind::Dependency)
        claim.position = dependents_.insert(dependents_.end(), {claim.dependent, claim.versions});
    else if (claim.kind == Claim::Kind::Load || loads_ == 0)
        ++loads_;
}

void tn_plugin::load(Image image, Dependencies dependencies, Claim& claim) {
    const Change change(*this);
    if (try_claim(claim)) return;
    Origin origin = image.origin;
    const GenerationPtr opened =
        generations.open(runtime, std::move(image), std::move(dependencies));
    try {
        // In an isolated plugin's new process, isolation/arrival.cpp runs the init hook later.
        if (!opened->image().puts_off_init_hook) generations.set_up(*opened);
    } catch (...) {
        Generations::retire(*opened, Generations::Reason::Rejected);
        throw;
    }
    make_current(opened, std::move(origin));
    publish(opened.get());
    const Lock lock(mutex_);
    is_loaded_ = true;
    make_claim(claim);
}

void tn_plugin::publish(const Generation* incoming) const noexcept {
    const GenerationPtr outgoing = current();
    runtime.get<Registry>().publish(name, outgoing.get() != incoming ? outgoing.get() : nullptr,
                                    incoming);
    runtime.get<HelperTable>().publish(name, incoming);
}

void tn_plugin::make_current(GenerationPtr next, Origin origin) noexcept {
    {
        const Lock lock(mutex_);
        if (next) last_loaded_ = std::move(origin);
        std::swap(current_, next);
        ++revision_;
    }
    if (next) Generations::retire(*next, Generations::Reason::Replaced);
}

void tn_plugin::expect_version(const std::string& version,
                               const std::vector<tn_plugin*>& together) {
    const Lock lock(mutex_);
    for (const Dependent& each : dependents_)
        if (!each.versions.contains(version) && std::ranges::count(together, each.plugin) == 0)
            fail(TN_MISSING_DEPENDENCY,
                 "it is version {}, and plugin {} needs {}; reload both together", version,
                 each.plugin->name, each.versions.text());
    expected_version_ = version;
}

void tn_plugin::forget_expected_version() noexcept {
    const Lock lock(mutex_);
    expected_version_.reset();
}

// Undoes one load, and lists in `remaining` the loads and dependent plugins that still keep the
// plugin loaded. `is_changing` says whether the caller holds a Change, which is the right to unload
// the plugin. If it does not, and nothing would keep the plugin loaded, this does nothing and
// returns false.
bool tn_plugin::drop_load(bool is_changing, std::vector<Holder>& remaining) {
    const Lock lock(mutex_);
    if (!is_changing && loads_ + dependents_.size() <= 1) return false;
    if (!is_loaded_ || (loads_ == 0 && dependents_.empty()))
        fail(TN_WRONG_STATE, "it is not loaded");
    if (loads_ == 0)
        fail(TN_WRONG_STATE, "it is loaded only because plugin {} needs it",
             dependents_.front().plugin->name);
    remaining = claims(loads_ - 1);
    --loads_;
    return true;
}

std::unique_ptr<tn_report> tn_plugin::unload() {
    auto report = std::make_unique<tn_report>();
    std::vector<Holder> remaining;
    if (!drop_load(false, remaining)) {
        GenerationPtr old;
        {
            const Change change(*this);
            drop_load(true, remaining);
            old = current();
            unload_if_unwanted();
        }
        if (old) generations.wait_for_process_to_end(*old);
    }
    report->write([&] {
        report->text = remaining.empty() ? "unloaded " + name : name + " stays loaded";
        if (!remaining.empty()) report->add(origin().version, remaining);
        generations.describe_retired(*report);
        if (report->unmapped) report->text += "; it is unmapped";
    });
    return report;
}

void tn_plugin::undo_load() noexcept {
    if (const Lock lock(mutex_); loads_ > 0) --loads_;
    try_unload_if_unwanted();
}

void tn_plugin::drop_dependent(Dependents::iterator position) noexcept {
    {
        const Lock lock(mutex_);
        dependents_.erase(position);
    }
    try_unload_if_unwanted();
}

bool tn_plugin::is_unwanted() const noexcept {
    return is_loaded_ && (is_closed_ || (loads_ == 0 && dependents_.empty()));
}

// Unloads the plugin if no load or dependent keeps it loaded, or if it has been closed. The caller
// must hold a Turn at `changing_`.
void tn_plugin::unload_if_unwanted() noexcept {
    {
        const Lock lock(mutex_);
        if (!is_unwanted()) return;
        is_loaded_ = false;
        loads_ = 0;
    }
    publish(nullptr);
    generations.ask_threads_to_stop();
    make_current({});
}

// If another thread is changing the plugin, this leaves the unloading to that thread, which calls
// this function when it is done. Nothing throws here, because the Turn does not wait.
void tn_plugin::try_unload_if_unwanted() noexcept { // NOLINT(*-exception-escape)
    for (;;) {
        if (const Lock lock(mutex_); !is_unwanted()) return;
        const Turn turn(changing_, Clock::time_point());
        if (!turn) return;
        unload_if_unwanted();
    }
}

tn_plugin* tn_plugin::unclosed_dependent() const noexcept {
    const Lock lock(mutex_);
    for (const Dependent& each : dependents_)
        if (!each.plugin->is_closing_) return each.plugin;
    return nullptr;
}

void tn_plugin::close() noexcept {
    if (is_closing_.exchange(true)) return;
    while (tn_plugin* const dependent = unclosed_dependent()) dependent->close();
    {
        const Lock lock(mutex_);
        is_closed_ = true;
    }
    try_unload_if_unwanted();
}

std::optional<Origin> tn_plugin::offer() const {
    const Lock lock(mutex_);
    return offer_;
}

std::optional<Origin> tn_plugin::set_offer(std::optional<Origin> origin) {
    const Lock lock(mutex_);
    return std::exchange(offer_, std::move(origin));
}

void tn_plugin::add_isolated_user(tn_plugin& user) {
    const Lock lock(mutex_);
    if (std::ranges::count(isolated_users_, &user) == 0) isolated_users_.push_back(&user);
}

std::vector<tn_plugin*> tn_plugin::isolated_users() const {
    const Lock lock(mutex_);
    return isolated_users_;
}

tn_plugin::GenerationPtr tn_plugin::current() const noexcept {
    const Lock lock(mutex_);
    return current_;
}

bool tn_plugin::is_loaded() const noexcept {
    const Lock lock(mutex_);
    return is_loaded_;
}

Origin tn_plugin::origin() const {
    const Lock lock(mutex_);
    return !is_loaded_ && offer_ ? *offer_ : last_loaded_;
}

std::vector<Holder> tn_plugin::claims(std::size_t loads) const {
    std::vector<Holder> found;
    if (loads > 0) found.push_back({TN_HOLDER_LOAD, "load", loads});
    for (const Dependent& each : dependents_)
        found.push_back({TN_HOLDER_PLUGIN, each.plugin->name, 1});
    return found;
}

std::unique_ptr<tn_report> tn_plugin::holders() {
    auto report = std::make_unique<tn_report>();
    report->text = name;
    GenerationPtr loaded;
    std::vector<Holder> found;
    {
        const Lock lock(mutex_);
        loaded = current_;
        found = claims(loads_);
    }
    if (loaded && !loaded->is_withdrawn()) {
        std::ranges::move(loaded->holders(), std::back_inserter(found));
        report->add(loaded->image().manifest.version, found);
    }
    generations.describe_retired(*report);
    if (report->unmapped) report->text += "; it is unmapped";
    return report;
}

tn_plugin* tn_plugin_retain(const tn_plugin* plugin) noexcept {
    if (plugin) plugin->runtime.retain();
    return const_cast<tn_plugin*>(plugin);
}

void tn_plugin_release(tn_plugin* plugin) noexcept {
    if (plugin) plugin->runtime.release();
}

tn_status tn_plugin_hold(tn_plugin* plugin, tn_hold* hold, tn_error** error) noexcept {
    return guard(error, [&] {
        require(hold, "the hold").plugin = nullptr;
        explain([&] { return "cannot hold " + plugin->name; },
                [&holds = require(plugin, "the plugin").holds, hold] { holds.take(*hold); });
        hold->plugin = tn_plugin_retain(plugin);
    });
}

bool tn_plugin_try_hold(tn_plugin* plugin, tn_hold* hold) noexcept {
    if (!hold) return false;
    hold->plugin = plugin && plugin->holds.try_take(*hold) ? tn_plugin_retain(plugin) : nullptr;
    return hold->plugin != nullptr;
}

void tn_hold_release(tn_hold* hold) noexcept {
    if (!hold || !hold->plugin) return;
    hold->plugin->holds.release(*hold);
    tn_plugin_release(std::exchange(hold->plugin, nullptr));
}
