// Unloading and reloading a plugin that has work on queues.
#include <atomic>
#include <thread>

#include "support/queues.hpp"

namespace test {
namespace {

using testing::HasSubstr;

class QueuedWork : public WithQueues {
public:
    tenon::Plugin plugin = runtime.load(plugin_path("pump1"));
    tenon::Ref<> pump = runtime.create("test.Pump");
    std::array<std::atomic<int>, 3> runs{}; // By version.
    tenon::Function<void(int)> report = [this](int version) {
        ++runs.at(static_cast<std::size_t>(version));
    };
};

TEST_F(QueuedWork, OutlivesAnUnloadWhichNamesTheTimer) {
    const tenon::Semaphore ticked = runtime.semaphore();
    const auto timer = pump.call("start_timer", runtime.queue(),
                                 tenon::Function<void(int)>([ticked](int) { ticked.signal(); }))
                           .as<tenon::Source>();
    tenon::Suspension paused = queue.suspend();
    pump.call("push", queue, 10000, report);
    pump.reset();

    const tenon::UnloadReport unloaded = plugin.unload();
    EXPECT_FALSE(unloaded.unmapped());
    EXPECT_THAT(unloaded.text(), HasSubstr("10000 tasks, 1 handler of timer flush"));
    paused = {};
    EXPECT_EQ(queue.sync([&] { return runs[1].load(); }), 10000);

    while (ticked.wait(0s)) continue;
    EXPECT_TRUE(ticked.wait(patience));
    EXPECT_FALSE(plugin.wait_unmapped(2ms));
    timer.cancel();
    EXPECT_TRUE(plugin.wait_unmapped(patience));
    EXPECT_EQ(mapped_copies("libpump1.so"), 0);
}

TEST_F(QueuedWork, AloneKeepsThePluginMappedAndItsErrorsAreReported) {
    {
        const tenon::Suspension paused = queue.suspend();
        pump.call("push_detached", queue);
        pump.reset();
        EXPECT_EQ(plugin.unload().text(), "unloaded pump; version 1 is held by 1 task");
    }
    EXPECT_EQ(errors.take(), "a task on serial queue work: from the plugin");
    EXPECT_TRUE(plugin.wait_unmapped(patience));
}

TEST_F(QueuedWork, FinalisersAndLocalValuesPinThePlugin) {
    pump.call("mark", queue);
    pump.reset();
    EXPECT_THAT(plugin.unload().text(), HasSubstr("2 tasks"));
    queue.reset();
    EXPECT_TRUE(plugin.wait_unmapped(patience));
}

TEST_F(QueuedWork, FinishesOnTheOldCodeBeforeItsObjectMoves) {
    pump.call("push", queue, 10000, report);
    EXPECT_EQ(plugin.reload(plugin_path("pump2"), {patience}).moved(), 1);
    EXPECT_EQ(runs[1], 10000);
    EXPECT_EQ(pump.get<int>("count"), 10000);
}

TEST_F(QueuedWork, ThatCannotFinishFailsTheReloadAndIsNotLost) {
    {
        const tenon::Suspension paused = queue.suspend();
        pump.call("push", queue, 3, report);
        EXPECT_FAILS(TN_TIMED_OUT, "3 queued tasks", plugin.reload(plugin_path("pump2"), {10ms}));
    }
    EXPECT_EQ(queue.sync([&] { return pump.get<int>("count"); }), 3);
    EXPECT_EQ(plugin.reload(plugin_path("pump2")).moved(), 1);
}

TEST_F(QueuedWork, LosesNoUpdateAcrossManyReloads) {
    int pushed = 0;
    {
        const std::jthread pusher([&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); pushed += 20) {
                pump.call("push", queue, 20, report);
                queue.sync([] {});
            }
        });
        for (int i = 0; i < 40; ++i) {
            for (const int before = runs[1] + runs[2]; runs[1] + runs[2] == before;)
                std::this_thread::yield();
            plugin.reload(plugin_path(i % 2 == 0 ? "pump2" : "pump1"), {patience});
        }
    }
    EXPECT_EQ(pump.get<int>("count"), pushed);
    EXPECT_GT(runs[2], 0);
}

TEST_F(QueuedWork, CallByNameWaitsForNobodyAndRunsTheNewCode) {
    tenon::Suspension paused = queue.suspend();
    pump.set_queue(queue);
    const tenon::Future<> version = pump.call_async("version");
    EXPECT_TRUE(plugin.reload(plugin_path("pump2")).unmapped());
    paused = {};
    EXPECT_EQ(version.get().as<int>(), 2);
}

TEST_F(QueuedWork, TimerWhoseHandlerCapturesRefusesAReloadUntilItIsCancelled) {
    const auto timer = pump.call("start_timer", queue, report).as<tenon::Source>();
    EXPECT_THROW(plugin.reload(plugin_path("pump2")), tenon::Error);
    timer.cancel();
    EXPECT_EQ(plugin.reload(plugin_path("pump2")).moved(), 1);
    queue.sync([] {});
}

} // namespace
} // namespace test
