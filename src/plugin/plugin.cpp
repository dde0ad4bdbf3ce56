#include "plugin/plugin.hpp"

#include "object/migration.hpp"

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
    guard(nullptr, [&] {
        const std::lock_guard lock(mutex_);
        if (next) version_ = next->image().manifest.version;
    });
    if (const SharedPtr<Generation> old = std::exchange(current_, std::move(next)))
        Generations::retire(*old);
}

void tn_plugin::withdraw() noexcept {
    loads_ = 0;
    runtime.publish(current_.get(), nullptr);
    make_current({});
}

std::string tn_plugin::version() {
    const std::lock_guard lock(mutex_);
    return version_;
}

void tn_plugin::load(Image image) {
    const Turn turn(*this);
    if (!current_) {
        make_current(generations.open(runtime, std::move(image)));
        runtime.publish(nullptr, current_.get());
    } else if (image.stamp != current_->image().stamp) {
        fail(TN_ALREADY_EXISTS,
             "plugin {} is loaded from {}, and this is a different or changed "
             "file; reload the plugin to switch to it",
             name, current_->image().path);
    }
    ++loads_;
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
    const Turn turn(*this);
    require_loaded();
    auto report = std::make_unique<tn_report>();
    if (--loads_ == 0) withdraw();
    guard(nullptr, [&] {
        report->text = fmt::format("unloaded {}", name);
        if (current_)
            report->add(current_->image().manifest.version, {{TN_HOLDER_LOAD, "load", loads_}});
        generations.describe_retired(*report);
        if (report->unmapped) report->text += "; it is unmapped";
    });
    return report;
}
