// Reloading a plugin when its file is rebuilt.
#include <tenon/source.hpp>

#include "base/descriptor.hpp"
#include "function/error_handler.hpp"
#include "function/function.hpp"
#include "reload/reload.hpp"

namespace tenon::core {
namespace {

// A file must have been left alone for this long before it is loaded, because a build tool may
// write it in several steps, and close it in between.
constexpr std::chrono::milliseconds quiet_time(50);

class Watcher {
public:
    Watcher(tn_plugin& plugin, const tn_watch_desc& desc)
        : runtime_(&plugin.runtime), plugin_(plugin), path_(plugin.origin().path),
          handler_(share_function(desc.handler, Shape::parse("void(u32,str)"))),
          timeout_(reload_timeout(desc.timeout_ns)), shares_queue_(desc.queue != nullptr),
          tried_(plugin.origin().stamp) {}

    const std::string& path() const noexcept { return path_; }

    // Says how soon to look at the file again even if it does not change. If it is empty, the next
    // look waits for a change.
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
        std::unique_ptr<tn_report> report;
        tn_error* error = nullptr;
        // On a queue of the user's, the work that the reload waits for may be queued behind the
        // reload itself. So the first try gives up soon, which lets that work run.
        const bool is_brief = shares_queue_ && std::exchange(tried_briefly_, *stamp) != *stamp;
        if (stamp != plugin_.origin().stamp)
            guard(&error, [&] {
                report = reload(plugin_, path_.c_str(), is_brief ? timeout_ / 50 : timeout_);
            });
        const Failure failure(error);
        if (error && ((is_brief && error->code == TN_TIMED_OUT) || stamp_of(path_) != stamp))
            return quiet_time;
        if (error) return after_failure(*stamp, failure);
        tried_ = *stamp;
        if (report) tell(TN_OK, report->text);
        return std::nullopt;
    }

    // A lack of memory or descriptors is reported once, and the reload is then tried again and
    // again, since nothing announces that the lack has ended. Each try stops the objects, and the
    // new code may itself be the cause, so the interval doubles.
    NextLook after_failure(const FileStamp& stamp, const Failure& failure) {
        const tn_error& error = failure.error();
        if (error.is_shortage && std::exchange(ran_short_on_, stamp) == stamp)
            return retry_interval_ *= 2;
        retry_interval_ = quiet_time;
        // After a system error the same file is tried again if it is touched, as by a chmod.
        if (!error.is_shortage && error.code != TN_SYSTEM) tried_ = stamp;
        if (!handler_.handle()) report_unhandled(runtime_.get(), "a watcher", failure);
        tell(error.code, error.message);
        return error.is_shortage ? NextLook(retry_interval_) : std::nullopt;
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
    const Clock::duration timeout_;
    const bool shares_queue_;
    FileStamp tried_briefly_;
    FileStamp ran_short_on_;
    std::chrono::milliseconds retry_interval_ = quiet_time;
    FileStamp tried_;
};

// Returns a source that watches the file. Its handler owns a timer, whose handler owns the watcher.
// Each change to the file restarts the timer.
tenon::Source watch(tn_plugin& plugin, const tn_watch_desc& desc) {
    // If an object's code has called this, the handlers must not have that object as their home, or
    // they would keep it from being reloaded. This frame has no object.
    const Entry homeless(enter(Owner::hosts().functions(), nullptr));
    const auto watcher = std::make_shared<Watcher>(plugin, desc);
    const std::string label = "watching " + plugin.name;
    const tn_queue_desc own{sizeof own, label.c_str(), 0, TN_PRIORITY_NORMAL};
    const tenon::Queue queue =
        desc.queue ? tenon::Queue(Ref<>::share(desc.queue))
                   : detail::make<tenon::Queue>(tn_queue_new, &plugin.runtime, &own);

    // The timer first fires straight away, in case the file has changed since it was loaded.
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
