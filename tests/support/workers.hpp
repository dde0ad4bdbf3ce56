// A fixture with version 1 of the worker plugin loaded.
#pragma once

#include <future>
#include <thread>
#include <vector>

#include "plugins/worker.hpp"
#include "support/support.hpp"

namespace test {

using Bumper = tenon::Function<std::int64_t()>;

class WithWorkers : public testing::Test {
public:
    WithWorkers();
    ~WithWorkers() override; // Checks that the plugin ends up unmapped.

    tenon::Ref<Worker> create(const char* type, const tenon::Settings& settings = {}) const {
        return runtime.create<Worker>(type, settings);
    }
    tenon::ReloadReport reload(int version, const tenon::ReloadOptions& options = {}) const {
        return plugin.reload(plugin_path("worker" + std::to_string(version)), options);
    }

    // Runs `action` in the plugin's code, whenever that reports `event`.
    void on(const std::string& event, const std::function<void(const Bumper&)>& action);
    void throw_on(const std::string& event, int after_passing = 0);

    std::vector<std::string> events;
    std::function<void(std::string_view, const Bumper&)> listener;
    tenon::Runtime runtime;
    tenon::Plugin plugin;
};

// A thread that stays inside a call on a worker until it is told to go on.
class BlockedCall {
public:
    explicit BlockedCall(
        const tenon::Ref<Worker>& worker, std::function<void()> afterwards = [] {});

    // Returns the version that the call ended on.
    int finish();

private:
    std::future<int> call_;
    std::promise<void> released_; // Breaking it releases the call too.
};

} // namespace test
