// A reload disturbs nothing while it waits, and holds keep it waiting.
#include <unistd.h>

#include "reload/daemons.hpp"

namespace test {
namespace {

using ReloadWaiting = Daemons;

TEST_F(ReloadWaiting, TimersFireAndShortCallsPassMeanwhile) {
    const auto log = create("Log");
    const auto listener = create("Listener");
    journal.on("stop 1", [&] { EXPECT_EQ(log.get<int>("written"), 1000); });
    const tenon::ReloadReport report = reload_during_call(log, [&] {
        std::thread([&] {
            journal.take();
            for (int i = 0; i < 20; ++i) journal.await("beat 1");
            for (int i = 0; i < 1000; ++i) log.call("write");
        }).join();
    });
    EXPECT_EQ(report.moved(), 2U);
    EXPECT_GE(report.waited(), 10ms);
    EXPECT_THAT(report.text(), testing::HasSubstr("after waiting"));
}

TEST_F(ReloadWaiting, GetsItsTurnAmongSlowCallsThatOverlap) {
    const auto log = create("Log");
    const auto call_slowly = [&](std::chrono::milliseconds time) {
        return keep_doing([&log, time] {
            log.call("run", tenon::Function<void()>([time] { std::this_thread::sleep_for(time); }));
        });
    };
    const std::array callers = {call_slowly(23ms), call_slowly(31ms), call_slowly(37ms)};
    reload_often(3);
    EXPECT_EQ(log.call("version").as<int>(), 2);
}

TEST_F(ReloadWaiting, AQueueThatHasGivenWayGoesOnWhileAnotherIsBusy) {
    const std::array queues = {runtime.queue(), runtime.queue()};
    const std::array logs = {create("Log"), create("Log")};
    for (std::size_t i = 0; i < 2; ++i) logs.at(i).set_queue(queues.at(i));
    queues[0].async([] { std::this_thread::sleep_for(30ms); });
    queues[1].async([&] { std::this_thread::sleep_for(60ms), queues[0].sync([] {}); });
    std::this_thread::sleep_for(5ms);
    EXPECT_EQ(reload(2).moved(), 2U);
    queues[1].sync([] {});
}

TEST_F(ReloadWaiting, LandsBetweenTheLongFramesOfTheMainThread) {
    const tenon::MainQueue main = runtime.main_queue();
    const auto log = create("Log");
    log.set_queue(main);
    std::future<tenon::ReloadReport> reloading = start_reload(2);
    int frames = 0;
    for (; log.call("version").as<int>() == 1 && frames < 20; ++frames, main.drain())
        log.call("run", tenon::Function<void()>([] { std::this_thread::sleep_for(100ms); }));
    EXPECT_LT(frames, 20);
    while (reloading.wait_for(0s) != std::future_status::ready) main.drain(1ms);
}

TEST_F(ReloadWaiting, AMainQueueTaskThatNeedsACallersLockDoesNotDeadlock) {
    const tenon::MainQueue main = runtime.main_queue();
    const auto poster = create("Poster", {{"queue", main}});
    const auto log = create("Log");
    std::mutex world;
    const std::jthread caller = keep_doing([&] {
        main.async([&] { const std::lock_guard lock(world); });
        std::this_thread::sleep_for(50us);
        const std::lock_guard lock(world);
        log.call("write");
    });
    reload_often(40);
    poster.stop();
    main.drain();
}

TEST_F(ReloadWaiting, AnHeirThatIsFirstUsedMeanwhileMovesToo) {
    struct Diary {};
    const tenon::Type type =
        runtime.add_type(tenon::type<Diary>("test.Diary").extends("daemon.Log").reloadable());
    tenon::Ref<> diary;
    const tenon::ReloadReport report =
        reload_during_call(create("Log"), [&] { diary = type.create(); });
    EXPECT_TRUE(report.unmapped());
    EXPECT_EQ(diary.call("version").as<int>(), 2);
}

TEST_F(ReloadWaiting, ATimeoutRunsNoHookAndNamesTheThreadAndTheMethod) {
    const auto log = create("Log");
    journal.take();
    log.call("run", tenon::Function<void()>([&] {
                 const std::string named =
                     "thread " + std::to_string(gettid()) + " has been in daemon.Log.run (object ";
                 std::thread([&] { EXPECT_FAILS(TN_TIMED_OUT, named, reload(2, {20ms})); }).join();
             }));
    EXPECT_THAT(journal.take(), testing::IsEmpty());
}

TEST_F(ReloadWaiting, TheReportGivesTheLongestThatACallerWasHeld) {
    const auto log = create("Log");
    EXPECT_EQ(reload(2).longest_pause(), 0s);
    const std::jthread caller = keep_doing([&] { log.call("write"); });
    journal.on("start 1", [] { std::this_thread::sleep_for(200ms); });
    const tenon::ReloadReport report = reload(1);
    EXPECT_GT(report.longest_pause(), 0s);
    EXPECT_GE(report.pause(), 200ms);
}

using Holds = Daemons;

TEST_F(Holds, KeepAReloadFromLandingAndAreNamed) {
    const auto log = create("Log");
    {
        const tenon::Hold outer = plugin.hold();
        const tenon::Hold inner = plugin.try_hold();
        EXPECT_TRUE(outer && inner);
        EXPECT_FAILS(TN_TIMED_OUT, "daemon has 2 holds, and this thread has one", reload(2, {5ms}));
    }
    tenon::Hold moved = plugin.hold();
    std::future<tenon::ReloadReport> reloading = start_reload(2);
    EXPECT_EQ(reloading.wait_for(20ms), std::future_status::timeout);
    EXPECT_EQ(log.call("version").as<int>(), 1);
    std::thread([taken = std::move(moved)] {}).join();
    EXPECT_EQ(reloading.get().moved(), 1U);

    const tenon::Hold others = std::async(std::launch::async, [&] { return plugin.hold(); }).get();
    EXPECT_THAT([&] { reload(1, {1ms}); },
                testing::ThrowsMessage<tenon::Error>(testing::EndsWith("has 1 hold")));
}

TEST_F(Holds, GiveEachFrameOneVersionAndDoNotStarveAReload) {
    const auto log = create("Log");
    const auto frames = [&](bool may_block) {
        return keep_doing([&, may_block] {
            const tenon::Hold hold = may_block ? plugin.hold() : plugin.try_hold();
            if (!hold) return std::this_thread::yield();
            const int version = log.call("version").as<int>();
            std::this_thread::sleep_for(may_block ? 3ms : 2ms);
            EXPECT_EQ(log.call("version").as<int>(), version);
        });
    };
    const std::array threads = {frames(true), frames(true), frames(false)};
    reload_often(20);
}

TEST_F(Holds, TheFormThatNeverBlocksIsRefusedWhileAReloadLands) {
    const auto log = create("Log");
    journal.on("start 2", [&] { std::thread([&] { EXPECT_FALSE(plugin.try_hold()); }).join(); });
    reload(2);
    EXPECT_TRUE(plugin.try_hold());
}

} // namespace
} // namespace test
