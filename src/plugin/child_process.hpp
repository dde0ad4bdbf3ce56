// Runs one generation of an isolated plugin in a child process, and replaces that process if it
// dies. isolation/child.cpp serves the requests that are made here.
#pragma once

#include "function/proxy.hpp"
#include "gate/turn.hpp"
#include "plugin/image.hpp"

namespace tenon::core {

class ChildProcess {
public:
    // Keeps the image's bytes, so that a later process runs the same code even if the file changes.
    ChildProcess(Owner& code, Image& image);

    std::string bytes() const { return file_.read(file_.stamp()); }

    // Starts the first process, and returns its description of the plugin's types.
    std::string start();

    // Returns the channel to the process, after starting a new process if the last one has died.
    bridge::SharedChannel living();

    // These return null and zero unless a process is running.
    bridge::SharedChannel channel() const noexcept;
    int id() const noexcept;

    // Has the process unload the plugin, which runs the plugin's stop hook there.
    void unload() noexcept;

    // Calls bridge::Process::wait_for_housekeeping(), unless the process has been ended.
    void wait_for_housekeeping(Clock::time_point deadline) const noexcept;

    // Ends the process for good. `grace` is as for bridge::Process::end().
    void end(Clock::duration grace = {}) noexcept;

private:
    std::shared_ptr<bridge::Process> process() const noexcept;
    std::string launch(std::optional<Clock::duration> reload_timeout);

    Owner& code_;
    const Image& image_;
    const File file_;
    Turnstile launching_;

    mutable Mutex mutex_;
    std::shared_ptr<bridge::Process> process_ TENON_GUARDED_BY(mutex_);
    bool has_ended_ TENON_GUARDED_BY(mutex_) = false;
};

// Returns the generation that a site's connection leads to, or null.
inline Owner* code_of(const bridge::Site& site) noexcept {
    return static_cast<Owner*>(site.code.get());
}

} // namespace tenon::core
