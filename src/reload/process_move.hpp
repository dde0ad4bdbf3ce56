// The host's part in moving an isolated plugin's objects from its old child process to the new one.
// The old process writes all that moves into one value, its "snapshot", which the host only passes
// on. isolation/departure.cpp and isolation/arrival.cpp have the parts of the two children.
#pragma once

#include "proxy/proxies.hpp"
#include "reload/keeper.hpp"

namespace tenon::core {

// Runs a step of a reload in which a child process takes part. If that times out or the process
// crashes, the error begins with `step`, such as "while the new process was loading".
void run_process_step(const char* step, const std::function<void()>& body);

// reload.cpp calls these functions in the order in which they are declared.
class ProcessMove {
public:
    // Fails if the new code cannot take the objects over, or if the old process stays busy until
    // the deadline. The gates are still open.
    ProcessMove(const Replacements::Member& member, Clock::duration patience,
                Clock::time_point deadline);

    // Returns how long the constructor has waited for work in the old process.
    Clock::duration waited() const noexcept { return waited_; }

    // Has the old process stop its objects and write its snapshot, and runs `rest` while that
    // process waits. If `rest` throws, the new process is ended and the old one goes on.
    void with_old_process_paused(Keeper& keeper, const std::function<void()>& rest);

    // Has the new process build the objects from the snapshot.
    void build();

    // Returns the sentences that say what becomes of the objects' states and of the statics.
    std::vector<std::string> changes() const;

    // Points the proxies at the new objects, and starts those.
    void start();

private:
    void plan(bridge::Channel& old);
    OwnedValue ask_new_process(const char* step, std::string_view name, tn_value argument) const;
    bridge::SharedChannel new_process() const;
    void undo() noexcept;

    Generation& old_;
    Generation& next_;
    const Clock::duration patience_;
    Clock::duration waited_{};
    OwnedValue plan_;
    OwnedValue snapshot_;
    OwnedValue built_;

    // Each pair has a proxy for an old object, and one for its successor. They belong to
    // `snapshot_` and `built_`. Their targets have been exchanged.
    std::vector<std::pair<Object*, Object*>> exchanged_;
    OldSubscriptions old_subscriptions_;
};

} // namespace tenon::core
