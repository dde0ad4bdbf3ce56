// Reloading several plugins at once, plugins that others inherit from, and plugins' own hooks.
#include <thread>

#include "reload/plant.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using JointReload = Plant;

TEST_F(JointReload, ChangesAnInterfaceThatNeitherSideCouldChangeAlone) {
    const auto device = runtime.create("plant.Device");
    const auto gauge = runtime.create("plant.Gauge");
    EXPECT_EQ(gauge.call("gauge_reads", device).as<std::string>(), "7");
    EXPECT_FAILS(TN_MISMATCH, "method serial is str() in the plugin and i32() in libgauge.so",
                 reload({2, 0, 0}));
    EXPECT_FAILS(TN_MISMATCH, "libdevice.so, and the new code from " + path_of(0, 2),
                 reload({2, 0, 0}));

    const tenon::ReloadReport report = reload({2, 0, 2});
    EXPECT_THAT(report.text(), HasSubstr("reloaded device from 1 to 2 and gauge from 1 to 2"));
    EXPECT_EQ(report.moved(), 2U);
    EXPECT_THAT(gauge.call("gauge_reads", device).as<std::string>(), HasSubstr("seven"));
    EXPECT_THAT(versions_of(gauge), ElementsAre(2, 1, 2));
}

TEST_F(JointReload, AnyPluginOfAHierarchyReloadsAloneAndItsOldCodeGoes) {
    const auto gauge = runtime.create("plant.Gauge");
    std::array<int, 3> expected = {1, 1, 1};
    int rounds = 0;
    for (const std::size_t level : {0U, 1U, 2U, 1U, 0U, 2U}) {
        std::array<int, 3> only{};
        only.at(level) = expected.at(level) = 3 - expected.at(level);
        for (const std::string name : names) gauge.call("feed_" + name);
        ++rounds;
        const tenon::ReloadReport report = reload(only);
        EXPECT_TRUE(report.unmapped()) << report.text();
        EXPECT_EQ(versions_of(gauge), expected);
        EXPECT_EQ(versions_of(runtime.create("plant.Gauge")), expected);
        for (const std::string name : names) EXPECT_EQ(gauge.get<int>(name + "_count"), rounds);
    }
}

TEST_F(JointReload, AFailureAtEachStepLeavesEveryPluginWholeOnItsOldCode) {
    const std::array objects = {runtime.create(types[0]), runtime.create(types[1]),
                                runtime.create(types[2])};
    int rounds = 0;
    const auto expect_whole = [&](int version) {
        ++rounds;
        for (std::size_t level = 0; level < 3; ++level) {
            const std::string name = names.at(level);
            EXPECT_EQ(plugins.at(level).version(), std::to_string(version));
            EXPECT_EQ(mapped_copies(name), 1U);
            for (const tenon::Ref<>& each : std::span(objects).subspan(level)) {
                each.call("feed_" + name);
                EXPECT_EQ(each.get<int>(name + "_count"), rounds);
                EXPECT_EQ(each.call(name + "_version").as<int>(), version);
            }
        }
        // A timer's worker may release this object last, so it must not be left a hook to run.
        tenon::Ref<> fresh = runtime.create(types[2]);
        EXPECT_THAT(versions_of(fresh), testing::Each(version));
        fresh.stop();
        const tenon::Weak<> weak = std::exchange(fresh, nullptr);
        while (weak.lock()) std::this_thread::yield();
    };
    const auto expect_refusal = [&](const std::string& step, int after_passing) {
        SCOPED_TRACE(step);
        journal.fail_on(step, after_passing);
        EXPECT_THROW(reload({2, 2, 2}), tenon::Error);
        journal.forget_actions();
        expect_whole(1);
    };

    for (std::size_t level = 0; level < 3; ++level) {
        std::vector<tenon::Replacement> all;
        all.reserve(3);
        for (std::size_t i = 0; i < 3; ++i)
            all.emplace_back(plugins.at(i), i == level ? directory.write("bad.so", "text").string()
                                                       : path_of(i, 2));
        EXPECT_FAILS(TN_BAD_FILE, "bad.so", runtime.reload(all));
        expect_whole(1);
        {
            const tenon::Hold hold = plugins.at(level).hold();
            EXPECT_FAILS(TN_TIMED_OUT, "1 hold",
                         runtime.reload({plugins[0], plugins[1], plugins[2]}, {1ms}));
        }
        expect_whole(1);
        // Each hook of this level fails once for each object that has the level.
        for (int passing = 0; passing < 3 - static_cast<int>(level); ++passing)
            for (const auto& [hook, version] : {std::pair("stop ", " 1"),
                                                {"save ", " 1"},
                                                {"construct ", " 2"},
                                                {"restore ", " 2"},
                                                {"start ", " 2"}})
                expect_refusal(hook + std::string(names.at(level)) + version, passing);
    }
    expect_refusal("init valve 2", 0);
    EXPECT_EQ(reload({2, 2, 2}).moved(), 3U);
    expect_whole(2);
}

TEST_F(JointReload, RefusesAListThatMakesNoSense) {
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "there is no plugin to reload", runtime.reload({}));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "valve is listed twice",
                 runtime.reload({plugins[1], plugins[1]}));
    const tenon::Runtime other;
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "belongs to another runtime", other.reload({plugins[0]}));
    const tn_replacement in_c[] = {{plugins[0].handle(), nullptr}, {plugins[2].handle(), nullptr}};
    EXPECT_EQ(tn_runtime_reload(runtime.handle(), in_c, 2, 0, nullptr, nullptr), TN_OK);
}

TEST_F(JointReload, APluginsInitAndShutdownHooksAlternate) {
    const auto valve = runtime.create("plant.Valve");
    const auto plugin_hooks = [&] {
        Journal::Events events = journal.take();
        std::erase_if(events, [](const std::string& each) {
            return !each.starts_with("init") && !each.starts_with("shutdown");
        });
        return events;
    };
    journal.take();
    reload({0, 2, 0});
    EXPECT_THAT(plugin_hooks(), ElementsAre("shutdown valve 1", "init valve 2"));
    journal.fail_on("start valve 1");
    EXPECT_THROW(reload({0, 1, 0}), tenon::Error);
    EXPECT_THAT(plugin_hooks(), ElementsAre("shutdown valve 2", "init valve 1", "shutdown valve 1",
                                            "init valve 2"));
    journal.fail_on("init valve 1");
    EXPECT_THROW(reload({0, 1, 0}), tenon::Error);
    EXPECT_THAT(plugin_hooks(), ElementsAre("shutdown valve 2", "init valve 1", "init valve 2"));
}

TEST_F(JointReload, TheShutdownHookWaitsWhileATaskCanStillRunTheOldCode) {
    const tenon::Queue queue = runtime.queue();
    tenon::Suspension paused = queue.suspend();
    runtime.create("plant.Valve").call("ring_later", queue);
    journal.on("shutdown valve 1", [] { ADD_FAILURE(); });
    EXPECT_FALSE(reload({0, 2, 0}).unmapped());
    paused = {};
    journal.await("ring valve 1");
    queue.sync([] {});
}

TEST_F(JointReload, NoOldObjectRunsAfterItsPluginsShutdownHook) {
    const std::array valves = {runtime.create("plant.Valve"), runtime.create("plant.Valve")};
    bool is_set_up = true;
    journal.on("shutdown valve 1", [&] { is_set_up = false; });
    journal.on("init valve 1", [&] { is_set_up = true; });
    journal.on("start valve 1", [&] { EXPECT_TRUE(is_set_up); });
    journal.on("construct valve 2", [&] { valves[1].call("feed_valve"); });
    EXPECT_THAT(reload({0, 2, 0}).text(), HasSubstr("its shutdown hook, which waits"));
    EXPECT_EQ(valves[1].get<int>("valve_count"), 2);
    EXPECT_EQ(valves[1].call("valve_version").as<int>(), 2);
    journal.forget_actions();
}

TEST_F(JointReload, AnObjectThatASaveHookCreatesMovesToo) {
    const auto valve = runtime.create("plant.Valve");
    tenon::Ref<> made;
    journal.on("save valve 1", [&] {
        if (!made) made = runtime.create("plant.Valve");
    });
    EXPECT_EQ(reload({0, 2, 0}).moved(), 2U);
    made.call("feed_valve");
    EXPECT_EQ(made.call("valve_version").as<int>(), 2);
}

TEST_F(JointReload, APluginsStopHookMayJoinAThreadThatCallsItsObjects) {
    const auto valve = runtime.create("plant.Valve");
    journal.on("halt valve 1", [&] { std::thread([&] { valve.call("feed_valve"); }).join(); });
    reload({0, 2, 0});
    EXPECT_EQ(valve.get<int>("valve_count"), 1);
}

struct WatchedPlant : Plant {
    void TearDown() override {
        watchers = {};
        queue.sync([] {});
        queue = {};
        Plant::TearDown();
    }
    void watch() {
        const tenon::WatchOptions options = {
            .handler = [to = told](tn_status,
                                   std::string_view text) { to->post(std::string(text)); },
            .queue = queue,
            .timeout = 200ms};
        for (std::size_t i = 0; i < 3; ++i) watchers.at(i) = plugins.at(i).watch(options);
    }

    tenon::Queue queue = runtime.queue();
    std::shared_ptr<Mailbox<std::string>> told = std::make_shared<Mailbox<std::string>>();
    std::array<tenon::Source, 3> watchers;
};

TEST_F(WatchedPlant, ReloadsTogetherTheFilesOfOneBuildEvenIfOneComesLate) {
    const auto gauge = runtime.create("plant.Gauge");
    gauge.call("gauge_reads", gauge);
    build(0, 2);
    build(2, 2);
    watch();
    EXPECT_THAT(told->take(), HasSubstr("reloaded device from 1 to 2 and gauge from 1 to 2"));
    gauge.call("gauge_reads", gauge);
    build(0, 1);
    EXPECT_THAT(told->take(), HasSubstr("cannot reload device"));
    build(2, 1);
    EXPECT_THAT(told->take(), HasSubstr("reloaded device from 2 to 1 and gauge from 2 to 1"));
}

TEST_F(WatchedPlant, TriesAgainOnceTheObstacleHasGone) {
    const auto device = runtime.create("plant.Device");
    const tenon::Queue slow = runtime.queue();
    tenon::Suspension paused = slow.suspend();
    device.call("feed_device_later", slow);
    watch();
    build(0, 2);
    // The device's own timer may be counted too.
    EXPECT_THAT(told->take(), testing::ContainsRegex("queued tasks? of plant.Device objects"));
    paused = {};
    EXPECT_THAT(told->take(), HasSubstr("reloaded device from 1 to 2"));
    EXPECT_EQ(device.get<int>("device_count"), 1);
}

} // namespace
} // namespace test
