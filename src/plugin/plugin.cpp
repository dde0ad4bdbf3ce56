#include "plugin/plugin.hpp"

#include "object/instances/migration.hpp"
#include "plugin/runtime.hpp"

using namespace tenon::core;

// The right to change a plugin. It is no lock: plugin code and the dynamic linker run during a
// turn, and may come back here.
class tn_plugin::Turn {
public:
    explicit Turn(tn_plugin& plugin, Clock::time_point deadline = never) : plugin_(plugin) {
        std::unique_lock lock(plugin.mutex_);
        if (plugin.closed_) fail(TN_WRONG_STATE, "the runtime is closed");
        const bool is_inside = plugin.current_ && plugin.current_->is_running_on_this_thread();
        lock.unlock();
        const auto& turn =
            turn_.emplace(plugin.turnstile_, is_inside ? Clock::time_point() : deadline);
        if (turn.would_deadlock())
            fail(TN_WRONG_STATE, "this thread is already loading, reloading or unloading it, or "
                                 "the one that is waits for this one");
        if (!turn && is_inside)
            fail(TN_WRONG_STATE, "another thread is changing it, and may be waiting for the call "
                                 "that this one is in");
        if (!turn) fail(TN_TIMED_OUT, "the time ran out while another thread was changing it");
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
        turn_.reset();
        plugin_.settle();
    }

private:
    tn_plugin& plugin_;
    std::optional<tenon::core::Turn> turn_;
};

bool tn_plugin::is_unwanted() const noexcept {
    return is_loaded_ && (closed_ || (loads_ == 0 && dependents_.empty()));
}

// It never waits, and so cannot fail: whoever has the turn comes here afterwards.
void tn_plugin::settle() noexcept { // NOLINT(*-exception-escape)
    for (;;) {
        if (const std::lock_guard lock(mutex_); !is_unwanted()) return;
        const tenon::core::Turn turn(turnstile_, Clock::time_point());
        if (!turn) return;
        withdraw_if_unwanted();
    }
}

void tn_plugin::withdraw_if_unwanted() noexcept {
    {
        const std::lock_guard lock(mutex_);
        if (!is_unwanted()) return;
        is_loaded_ = false;
        loads_ = 0;
    }
    runtime.publish(name, current_.get(), nullptr);
    generations.ask_threads_to_stop();
    make_current({});
}

tn_plugin* tn_plugin::open_dependent() const noexcept {
    const std::lock_guard lock(mutex_);
    for (const Need& each : dependents_)
        if (tn_plugin* const found = runtime.plugin_once_closed(each.plugin);
            found && !found->is_closing_)
            return found;
    return nullptr;
}

void tn_plugin::close() noexcept {
    if (is_closing_.exchange(true)) return;
    while (tn_plugin* const dependent = open_dependent()) dependent->close();
    {
        const std::lock_guard lock(mutex_);
        closed_ = true;
    }
    settle();
}

void tn_plugin::make_current(Generation next, Origin origin) noexcept {
    {
        const std::lock_guard lock(mutex_);
        if (next) last_loaded_ = std::move(origin);
        std::swap(current_, next);
    }
    if (next) Generations::retire(*next, Generations::Verdict::Served);
}

std::optional<Origin> tn_plugin::offer() const {
    const std::lock_guard lock(mutex_);
    return offer_;
}

std::optional<Origin> tn_plugin::set_offer(std::optional<Origin> origin) {
    const std::lock_guard lock(mutex_);
    return std::exchange(offer_, std::move(origin));
}

bool tn_plugin::is_loaded() const noexcept {
    const std::lock_guard lock(mutex_);
    return is_loaded_;
}

Origin tn_plugin::origin() const {
    const std::lock_guard lock(mutex_);
    return !is_loaded_ && offer_ ? *offer_ : last_loaded_;
}

std::vector<std::string> tn_plugin::needs() const {
    std::vector<std::string> names;
    const std::lock_guard lock(mutex_);
    if (current_)
        for (const Need& each : current_->image().manifest.needs) names.push_back(each.plugin);
    return names;
}

// What it needs is loaded before its own turn, so that loads do not wait for each other's.
void tn_plugin::load(const std::function<Image()>& read, const std::function<void()>& claim,
                     const Chain& chain) {
    const auto try_claim = [&] {
        const std::lock_guard lock(mutex_);
        if (closed_) fail(TN_WRONG_STATE, "the runtime is closed");
        if (is_loaded_) claim();
        return is_loaded_;
    };
    if (try_claim()) return;
    Image image = read();
    Dependencies dependencies = runtime.satisfy(image.manifest, chain);
    const Turn turn(*this);
    if (try_claim()) return;
    Origin origin = image.origin;
    make_current(generations.open(runtime, std::move(image), std::move(dependencies)),
                 std::move(origin));
    runtime.publish(name, nullptr, current_.get());
    const std::lock_guard lock(mutex_);
    is_loaded_ = true;
    claim();
}

void tn_plugin::load(Image image) {
    const FileStamp stamp = image.origin.stamp;
    load([&] { return std::move(image); },
         [&] {
             const Image& loaded = current_->image();
             if (stamp != loaded.origin.stamp)
                 fail(TN_ALREADY_EXISTS,
                      "plugin {} is loaded from {}, and this is a different or changed file; "
                      "reload the plugin to switch to it",
                      name, loaded.origin.linked ? loaded.label : loaded.origin.path);
             ++loads_;
         });
}

Image tn_plugin::read_offer(const VersionRange& versions) const {
    const std::optional<Origin> origin = offer();
    if (!origin) fail(TN_NOT_FOUND, "it is neither loaded nor in the catalogue");
    return explain([&] { return origin->linked ? "the program" : origin->path; },
                   [&] {
                       Image image = Image::read(*origin);
                       if (image.manifest.name != name)
                           fail(TN_MISMATCH, "it is now another plugin, {}", image.manifest.name);
                       if (!versions.contains(image.manifest.version))
                           fail(TN_MISSING_DEPENDENCY, "it is version {}", image.manifest.version);
                       return image;
                   });
}

void tn_plugin::check_version(const VersionRange& versions) const {
    const std::string& version = current_->image().manifest.version;
    if (!versions.contains(version)) fail(TN_MISSING_DEPENDENCY, "version {} is loaded", version);
    if (next_version_ && !versions.contains(*next_version_))
        fail(TN_MISSING_DEPENDENCY, "it is being reloaded to version {}", *next_version_);
}

void tn_plugin::require(const VersionRange& versions) {
    load([&] { return read_offer(versions); },
         [&] {
             check_version(versions);
             ++loads_;
         });
}

void tn_plugin::load_on_demand() {
    load([&] { return read_offer(VersionRange()); },
         [&] { loads_ = std::max<std::size_t>(loads_, 1); });
}

std::shared_ptr<void> tn_plugin::hold_for(const Chain& chain, const VersionRange& versions) {
    std::list<Need>::iterator position;
    load([&] { return read_offer(versions); },
         [&] {
             check_version(versions);
             position = dependents_.insert(dependents_.end(), {chain.back(), versions});
         },
         chain);
    return {this, [position](tn_plugin* needed) {
                {
                    const std::lock_guard lock(needed->mutex_);
                    needed->dependents_.erase(position);
                }
                needed->settle();
            }};
}

tn_plugin::Generation tn_plugin::open_successor(const std::string& path) {
    Image image = Image::read(path, current_->image().mapping);
    if (image.manifest.name != name)
        fail(TN_MISMATCH, "it is another plugin, {}", image.manifest.name);
    {
        const std::lock_guard lock(mutex_);
        for (const Need& each : dependents_)
            if (!each.versions.contains(image.manifest.version))
                fail(TN_MISSING_DEPENDENCY, "it is version {}, and plugin {} needs {}",
                     image.manifest.version, each.plugin, each.versions.text());
        next_version_ = image.manifest.version;
    }
    generations.check_parents(image.manifest.types);
    check_migration(*current_, image.manifest.types);
    Dependencies dependencies = runtime.satisfy(image.manifest, {});
    return generations.open(runtime, std::move(image), std::move(dependencies));
}

std::unique_ptr<tn_report> tn_plugin::reload(const char* path, Clock::time_point deadline) {
    const Turn turn(*this, deadline);
    if (!current_) fail(TN_WRONG_STATE, "it is not loaded");
    if (current_->image().origin.linked) fail(TN_WRONG_STATE, "it is linked into the program");
    if (current_->is_running_on_this_thread())
        fail(TN_WRONG_STATE, "this thread is inside the plugin, and would return to the old code");
    const std::shared_ptr<tn_plugin> ending(this, [](tn_plugin* self) {
        const std::lock_guard lock(self->mutex_);
        self->next_version_.reset();
    });

    auto report = std::make_unique<tn_report>();
    std::string source = path ? path : current_->image().origin.path;
    const Generation next = explain([&] { return source; }, [&] { return open_successor(source); });
    Origin origin;
    try {
        origin = next->image().origin;
        report->migrated = migrate(name, *current_, *next, deadline);
    } catch (...) {
        Generations::retire(*next, Generations::Verdict::Rejected);
        throw;
    }
    const Generation old = current_;
    make_current(next, std::move(origin));

    report->write([&] {
        report->describe_reload(name, old->image().manifest.version, next->image().manifest.version,
                                next->stale_libraries());
        generations.describe_retired(*report);
        if (std::ranges::count(report->holders, TN_HOLDER_OBJECT, &tn_holder::kind) > 0)
            report->text += "; an object moves only if its type is reloadable in both versions";
    });
    return report;
}

std::vector<Holder> tn_plugin::claims(std::size_t loads) const {
    std::vector<Holder> found;
    if (loads > 0) found.push_back({TN_HOLDER_LOAD, "load", loads});
    for (const Need& each : dependents_) found.push_back({TN_HOLDER_PLUGIN, each.plugin, 1});
    return found;
}

std::unique_ptr<tn_report> tn_plugin::holders() {
    auto report = std::make_unique<tn_report>();
    report->text = name;
    std::unique_lock lock(mutex_);
    const Generation current = current_;
    std::vector<Holder> found = claims(loads_);
    lock.unlock();
    if (current && !current->is_withdrawn()) {
        std::ranges::move(current->holders(), std::back_inserter(found));
        report->add(current->image().manifest.version, found);
    }
    generations.describe_retired(*report);
    if (report->unmapped) report->text += "; it is unmapped";
    return report;
}

void tn_plugin::undo_load() noexcept {
    if (const std::lock_guard lock(mutex_); loads_ > 0) --loads_;
    settle();
}

std::unique_ptr<tn_report> tn_plugin::unload() {
    auto report = std::make_unique<tn_report>();
    std::vector<Holder> remaining;
    // Only the last claim needs a turn.
    const auto count = [&](bool has_turn) {
        const std::lock_guard lock(mutex_);
        if (!has_turn && loads_ + dependents_.size() <= 1) return false;
        if (!is_loaded_ || (loads_ == 0 && dependents_.empty()))
            fail(TN_WRONG_STATE, "it is not loaded");
        if (loads_ == 0)
            fail(TN_WRONG_STATE, "it is loaded only because plugin {} needs it",
                 dependents_.front().plugin);
        remaining = claims(loads_ - 1);
        --loads_;
        return true;
    };
    if (!count(false)) {
        const Turn turn(*this);
        count(true);
        withdraw_if_unwanted();
    }
    report->write([&] {
        report->text = remaining.empty() ? "unloaded " + name : name + " stays loaded";
        if (!remaining.empty()) report->add(origin().version, remaining);
        generations.describe_retired(*report);
        if (report->unmapped) report->text += "; it is unmapped";
    });
    return report;
}
