// A fixture with version 1 of the daemon plugin loaded.
#pragma once

#include <future>

#include "support/journal.hpp"
#include "support/reloads.hpp"

namespace test {

struct Daemons : WithJournal {
    void TearDown() override {
        journal.forget_actions();
        runtime = {};
        EXPECT_TRUE(plugin.wait_unmapped(patience));
    }

    tenon::ReloadReport reload(int version,
                               const tenon::ReloadOptions& options = {patience}) const {
        return plugin.reload(plugin_path("daemon" + std::to_string(version)), options);
    }
    std::future<tenon::ReloadReport> start_reload(int version) const {
        return std::async(std::launch::async, [this, version] { return reload(version); });
    }
    void reload_often(int times) const {
        for (int i = 0; i < times; ++i) reload(2 - i % 2);
    }

    // Runs `during` inside a call, once a reload to version 2 is waiting for that call.
    tenon::ReloadReport reload_during_call(const tenon::Ref<>& log,
                                           const std::function<void()>& during) const {
        std::future<tenon::ReloadReport> reloading;
        log.call("run", tenon::Function<void()>([&] {
                     const AwaitedCall call;
                     reloading = start_reload(2);
                     call.wait_until_awaited();
                     during();
                 }));
        return reloading.get();
    }

    tenon::Ref<> create(const std::string& type, const tenon::Settings& settings = {}) const {
        return runtime.create("daemon." + type, settings);
    }

    tenon::Plugin plugin = load("daemon1");
};

// Repeats an action on a thread of its own. It has run once by the time the constructor returns.
inline std::jthread keep_doing(const std::function<void()>& action) {
    const auto begun = std::make_shared<Mailbox<bool>>();
    std::jthread thread([=](const std::stop_token& stop) {
        action();
        begun->post(true);
        while (!stop.stop_requested()) action();
    });
    begun->take();
    return thread;
}

} // namespace test
