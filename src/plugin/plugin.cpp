#include "plugin/plugin.hpp"

#include "object/instances/migration.hpp"

using namespace tenon::core;

// The right to change a plugin. It is no lock: plugin code and the dynamic linker run during a
// turn, and may come back here.
class tn_plugin::Turn {
public:
    explicit Turn(tn_plugin& plugin, Clock::time_point deadline = deadline_after(INT64_MAX))
        : plugin_(plugin) {
        std::unique_lock lock(plugin.mutex_);
        if (plugin.turn_ == std::this_thread::get_id())
            fail(TN_WRONG_STATE, "this thread is already loading, reloading or unloading it");
        if (plugin.turn_ != std::thread::id() && plugin.current_ &&
            plugin.current_->is_running_on_this_thread())
            fail(TN_WRONG_STATE, "another thread is changing it, and may be waiting for the call "
                                 "that this one is in");
        if (!plugin.turn_ended_.wait_until(lock, deadline,
                                           [&] { return plugin.turn_ == std::thread::id(); }))
            fail(TN_TIMED_OUT, "the time ran out while another thread was changing it");
        if (plugin.closed_) fail(TN_WRONG_STATE, "the runtime is closed");
        plugin.turn_ = std::this_thread::get_id();
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { plugin_.end_turn(std::unique_lock(plugin_.mutex_)); }

private:
    tn_plugin& plugin_;
};

void tn_plugin::end_turn(std::unique_lock<std::mutex> lock) noexcept {
    if (closed_ && current_) {
        lock.unlock();
        withdraw();
        lock.lock();
    }
    turn_ = {};
    turn_ended_.notify_all();
}

void tn_plugin::close() noexcept {
    std::unique_lock lock(mutex_);
    closed_ = true;
    if (turn_ != std::thread::id()) return;
    turn_ = std::this_thread::get_id();
    end_turn(std::move(lock));
}

void tn_plugin::require_loaded() const {
    if (!current_) fail(TN_WRONG_STATE, "it is not loaded");
}

void tn_plugin::make_current(SharedPtr<Generation> next) noexcept {
    {
        const std::lock_guard lock(mutex_);
        if (next) guard(nullptr, [&] { version_ = next->image().manifest.version; });
        if (!next) loads_ = 0;
        std::swap(current_, next);
    }
    if (next) Generations::retire(*next);
}

void tn_plugin::withdraw() noexcept {
    runtime.publish(current_.get(), nullptr);
    make_current({});
}

std::string tn_plugin::version() {
    const std::lock_guard lock(mutex_);
    return version_;
}

bool tn_plugin::count_load(const Image& image) {
    const std::lock_guard lock(mutex_);
    if (loads_ == 0 || closed_) return false;
    if (image.stamp != current_->image().stamp)
        fail(TN_ALREADY_EXISTS,
             "plugin {} is loaded from {}, and this is a different or changed "
             "file; reload the plugin to switch to it",
             name, current_->image().path);
    ++loads_;
    return true;
}

// Gives the number of loads that are left, or zero if this would be the last.
std::size_t tn_plugin::count_unload(bool even_the_last) {
    const std::lock_guard lock(mutex_);
    return loads_ > 1 || (even_the_last && loads_ == 1) ? --loads_ : 0;
}

void tn_plugin::load(Image image) {
    if (count_load(image)) return;
    const Turn turn(*this);
    if (count_load(image)) return;
    make_current(generations.open(runtime, std::move(image)));
    runtime.publish(nullptr, current_.get());
    const std::lock_guard lock(mutex_);
    loads_ = 1;
}

std::unique_ptr<tn_report> tn_plugin::reload(const char* path, Clock::time_point deadline) {
    const Turn turn(*this, deadline);
    require_loaded();
    if (current_->is_running_on_this_thread())
        fail(TN_WRONG_STATE, "this thread is inside the plugin, and would return to the old code");

    std::string source = path ? path : current_->image().path;
    const SharedPtr<Generation> next =
        explain([&] { return source; },
                [&] {
                    Image image = Image::read(source);
                    if (image.manifest.name != name)
                        fail(TN_MISMATCH, "it is another plugin, {}", image.manifest.name);
                    generations.check_parents(image.manifest.types);
                    check_migration(*current_, image.manifest.types);
                    return generations.open(runtime, std::move(image));
                });

    std::unique_ptr<tn_report> report;
    try {
        report = std::make_unique<tn_report>();
        report->migrated = migrate(*current_, *next, deadline);
    } catch (...) {
        Generations::retire(*next);
        throw;
    }
    const SharedPtr<Generation> old = current_;
    make_current(next);

    // The reload has happened, so a shortage of memory may only shorten the report.
    guard(nullptr, [&] {
        const auto& [objects, pause] = report->migrated;
        report->text = fmt::format(
            "reloaded {} from {} to {}, moving {} object{} in a pause of {:.0f} us", name,
            old->image().manifest.version, next->image().manifest.version, objects,
            objects == 1 ? "" : "s", std::chrono::duration<double, std::micro>(pause).count());
        generations.describe_retired(*report);
    });
    return report;
}

std::unique_ptr<tn_report> tn_plugin::unload() {
    auto report = std::make_unique<tn_report>();
    std::size_t left = count_unload(false);
    if (left == 0) {
        const Turn turn(*this);
        require_loaded();
        left = count_unload(true);
        if (left == 0) withdraw();
    }
    guard(nullptr, [&] {
        report->text = fmt::format("unloaded {}", name);
        if (left > 0) report->add(version(), {{TN_HOLDER_LOAD, "load", left}});
        generations.describe_retired(*report);
        if (report->unmapped) report->text += "; it is unmapped";
    });
    return report;
}
