// Reloading a plugin when its file is rebuilt.
#include <tenon/source.hpp>

#include "base/descriptor.hpp"
#include "plugin/runtime.hpp"

namespace tenon::core {
namespace {

// A build tool may take several steps over a file, each of which leaves it closed for a moment.
constexpr std::chrono::milliseconds quiet_time(50);
constexpr std::int64_t default_timeout_ns = 5'000'000'000;

class Watcher {
public:
    Watcher(tn_plugin& plugin, const tn_watch_desc& desc)
        : runtime_(&plugin.runtime), plugin_(plugin), path_(plugin.origin().path),
          handler_(share_function(desc.handler, Shape::parse("void(u32,str)"))),
          timeout_ns_(desc.timeout_ns != 0 ? desc.timeout_ns : default_timeout_ns),
          shares_queue_(desc.queue != nullptr), tried_(plugin.origin().stamp) {}

    const std::string& path() const noexcept { return path_; }

    // When to look again, whether or not anything tells it to.
    using NextLook = std::optional<std::chrono::milliseconds>;

    NextLook look() {
        try {
            return reload_if_changed();
        } catch (const std::bad_alloc&) {
            return quiet_time;
        }
    }

private:
    NextLook reload_if_changed() {
        const std::optional<FileStamp> stamp = stamp_of(path_);
        if (!stamp || stamp == tried_ || !plugin_.is_loaded()) return std::nullopt;
        if (is_being_written(path_)) return quiet_time;
        tn_report* made = nullptr;
        tn_error* error = nullptr;
        // The work that it waits for may be behind it in its own queue, so the first try is brief.
        const bool is_brief = shares_queue_ && std::exchange(tried_briefly_, *stamp) != *stamp;
        if (stamp != plugin_.origin().stamp)
            tn_plugin_reload(&plugin_, path_.c_str(), is_brief ? timeout_ns_ / 50 : timeout_ns_,
                             &made, &error);
        const std::unique_ptr<tn_report> report(made);
        const Failure failure(error);
        if (error && ((is_brief && error->code == TN_TIMED_OUT) || stamp_of(path_) != stamp))
            return quiet_time;
        if (error) return after_failure(*stamp, failure);
        tried_ = *stamp;
        if (report) tell(TN_OK, report->text);
        return std::nullopt;
    }

    // Nothing announces the end of a shortage, so it is told of once and tried until then. Each try
    // stops the objects, and the new code may be the cause, so they grow rarer.
    NextLook after_failure(const FileStamp& stamp, const Failure& failure) {
        const tn_error& error = failure.error();
        if (error.is_shortage && std::exchange(found_short_, stamp) == stamp) return patience_ *= 2;
        patience_ = quiet_time;
        if (!error.is_shortage && error.code != TN_SYSTEM) tried_ = stamp; // A chmod may mend that.
        if (!handler_.handle()) report_unhandled(runtime_.get(), "a watcher", failure);
        tell(error.code, error.message);
        return error.is_shortage ? NextLook(patience_) : std::nullopt;
    }

    void tell(tn_status code, const std::string& text) const {
        const tn_value arguments[] = {tn_value_uint(code),
                                      tn_value_string(text.data(), text.size())};
        if (handler_.handle())
            run_unattended(
                runtime_.get(), [] { return "a watcher's handler"; },
                [&] { call_function_later(*handler_.handle(), arguments); });
    }

    const SharedPtr<tn_runtime> runtime_;
    tn_plugin& plugin_;
    const std::string path_;
    const OwnedValue handler_;
    const std::int64_t timeout_ns_;
    const bool shares_queue_;
    FileStamp tried_briefly_;
    FileStamp found_short_;
    std::chrono::milliseconds patience_ = quiet_time;
    FileStamp tried_;
};

// The file's source owns the timer, whose handler owns the watcher.
tenon::Source watch(tn_plugin& plugin, const tn_watch_desc& desc) {
    // The handlers must not belong to the object whose code has asked.
    const Entry nobodys(enter(Owner::hosts().functions(), nullptr));
    const auto watcher = std::make_shared<Watcher>(plugin, desc);
    const std::string label = "watching " + plugin.name;
    const tn_queue_desc own{sizeof own, label.c_str(), 0, TN_PRIORITY_NORMAL};
    const tenon::Queue queue =
        desc.queue ? tenon::Queue(Ref<>::share(desc.queue))
                   : detail::make<tenon::Queue>(tn_queue_new, &plugin.runtime, &own);

    // Its first look finds a file that has changed since it was loaded.
    const tenon::Source timer =
        tenon::Source::timer(queue, quiet_time, std::chrono::seconds(0), label);
    timer.on_event([watcher, weak = Weak<>(timer)] {
        const Watcher::NextLook next = watcher->look();
        if (const Ref<> self = weak.lock(); self && next) tenon::Source(self).set_timer(*next);
    });
    tenon::Source file = tenon::Source::file(queue, watcher->path(), label);
    file.on_event([timer] { timer.set_timer(quiet_time); });
    timer.activate();
    file.activate();
    return file;
}

} // namespace
} // namespace tenon::core

tn_status tn_plugin_watch(tn_plugin* plugin, const tn_watch_desc* desc, tn_object** source,
                          tn_error** error) noexcept {
    using namespace tenon::core;
    return guard(error, [&] {
        require(source, "the source");
        require(plugin, "the plugin");
        require_descriptor(desc, "the descriptor");
        explain([&] { return "cannot watch " + plugin->name; },
                [&] {
                    if (!plugin->is_loaded()) fail(TN_WRONG_STATE, "it is not loaded");
                    if (plugin->origin().linked)
                        fail(TN_WRONG_STATE, "it is linked into the program");
                    try {
                        *source = tn_object_retain(watch(*plugin, *desc).handle());
                    } catch (const tenon::Error& refusal) {
                        throw Failure(tn_error_retain(refusal.handle()));
                    }
                });
    });
}
