#include "plugin/child_process.hpp"

#include "function/error_handler.hpp"

namespace tenon::core {

ChildProcess::ChildProcess(Owner& code, Image& image)
    : code_(code), image_(image), file_(File::sealed(std::exchange(image.bytes, {}), image.label)) {
}

// The process is recorded only once it has loaded the plugin, so nobody else asks it anything
// first.
std::string ChildProcess::launch(std::optional<Clock::duration> reload_timeout) {
    code_.retain();
    const bridge::Code code(&code_, [](Owner* held) { held->release(); });
    std::shared_ptr<bridge::Process> process;
    if (tn_error* const error =
            image_.isolation->launch(code, code_.plugin(), file_.descriptor(), process))
        throw Failure(error);
    const Clock::duration timeout = reload_timeout.value_or(Clock::duration());
    try {
        const std::vector<OwnedValue> others = image_.supplier->list_for_new_process();
        const OwnedValue fetch =
            make_dynamic_function(Owner::hosts(), Shape::parse("any(str)"),
                                  [supplier = image_.supplier](bridge::Values name) {
                                      return supplier->hand_out(std::string(text_of(name[0])));
                                  });
        const OwnedValue order = MapBuilder()
                                     .add("path", image_.origin.path)
                                     .add_unless_empty("others", others)
                                     .add("fetch", fetch.get())
                                     .add_if_set("reload", reload_timeout.has_value())
                                     .build();
        const OwnedValue answer =
            ask(*process->channel(),
                {Operation::Isolation, "load", std::array{order.get()}, {}, timeout, true});
        std::string description = text_in(answer.get(), "types");
        const Lock lock(mutex_);
        if (has_ended_) fail(TN_NOT_FOUND, "plugin {} is not loaded any more", code_.plugin());
        process_.swap(process);
        return description;
    } catch (...) {
        process->end(timeout);
        throw;
    }
}

std::string ChildProcess::start() { return launch(image_.reload_timeout); }

bridge::SharedChannel ChildProcess::living() {
    if (bridge::SharedChannel running = channel()) return running;
    const Turn turn(launching_);
    if (!turn) fail(TN_WRONG_STATE, "its new process is still loading the plugin");
    if (!channel()) launch(std::nullopt);
    const Lock lock(mutex_);
    if (!process_) fail(TN_NOT_FOUND, "plugin {} is not loaded any more", code_.plugin());
    return process_->channel();
}

bridge::SharedChannel ChildProcess::channel() const noexcept {
    const Lock lock(mutex_);
    return process_ && process_->channel()->is_open() ? process_->channel() : nullptr;
}

int ChildProcess::id() const noexcept {
    const Lock lock(mutex_);
    return process_ && process_->channel()->is_open() ? process_->id() : 0;
}

std::shared_ptr<bridge::Process> ChildProcess::process() const noexcept {
    const Lock lock(mutex_);
    return process_;
}

// The request to unload would wait behind a call that this thread has given up on, and perhaps for
// the whole timeout. So the process must then first show that it answers. Its stop hooks then get
// their usual time.
void ChildProcess::unload() noexcept {
    constexpr auto patience = std::chrono::seconds(2);
    const std::shared_ptr<bridge::Process> running = process();
    if (!running || !running->channel()->is_open()) return;
    run_unattended(
        code_.runtime(), [&] { return fmt::format("unloading {}", code_.plugin()); },
        [&] {
            if (running->has_abandoned_calls())
                ask(*running->channel(), {Operation::Isolation, "answer", {}, {}, patience});
            ask(*running->channel(), {Operation::Isolation, "unload"});
        });
}

void ChildProcess::wait_for_housekeeping(Clock::time_point deadline) const noexcept {
    if (const std::shared_ptr<bridge::Process> running = process())
        running->wait_for_housekeeping(deadline);
}

void ChildProcess::end(Clock::duration grace) noexcept {
    std::shared_ptr<bridge::Process> process;
    {
        const Lock lock(mutex_);
        has_ended_ = true;
        process.swap(process_);
    }
    if (process) process->end(grace);
}

} // namespace tenon::core
