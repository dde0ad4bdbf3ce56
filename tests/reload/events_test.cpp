// Events are not lost in a reload's pause, and sources that call methods follow reloads.
#include <atomic>
#include <csignal>

#include <unistd.h>

#include "reload/daemons.hpp"

namespace test {
namespace {

using EventsInAPause = Daemons;

TEST_F(EventsInAPause, ASignalStaysTrappedAndReachesTheCodeThatWins) {
    const auto listener = create("Listener");
    const auto send = [] { kill(getpid(), SIGUSR2), std::this_thread::sleep_for(5ms); };
    journal.on("restore 2", send);
    reload(2);
    journal.await("signalled 2");
    journal.on("restore 1", [&] {
        send();
        throw std::runtime_error("a bad build");
    });
    EXPECT_FAILS(TN_FAILED, "a bad build", reload(1));
    journal.await("signalled 2");
    reload(2, {patience});
    journal.await("signalled 2");
    listener.stop();
}

TEST_F(EventsInAPause, AHandlerThatTheHooksRemakeHearsEveryEmissionOfAnotherPlugin) {
    using Said = tenon::Signal<"said", void()>;
    struct Speaker {
        void say() const { tenon::emit<Said>(); }
    };
    const auto speaker =
        runtime
            .add_type(
                tenon::type<Speaker>("test.Speaker").signal<Said>().method<&Speaker::say>("say"))
            .create();
    const auto listener = create("Listener", {{"speaker", speaker}});
    std::int64_t said = 0;
    {
        const std::jthread talker = keep_doing([&] { speaker.call("say"), ++said; });
        reload_often(60);
    }
    EXPECT_EQ(listener.get<std::int64_t>("heard"), said);
}

TEST_F(EventsInAPause, DataReachesTheSuccessorOfItsOwnSource) {
    const tenon::Queue queue = runtime.queue();
    tenon::Suspension paused = queue.suspend();
    const auto chimes = create("Chimes", {{"queue", queue}});
    chimes.call("merge");
    reload(2);
    journal.on("data for 1 in 2", [] { ADD_FAILURE(); });
    paused = {};
    journal.await("data for 0 in 2");
    chimes.stop();
    queue.sync([] {});
}

using MethodSources = Daemons;

TEST_F(MethodSources, ATimerKeepsItsPhaseThroughReloadsThatComeFasterThanItFires) {
    const auto sensor = create("Sensor");
    Mailbox<bool> ticks;
    journal.on("tick 2", [&] { ticks.post(true); });
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (ticks.empty() && std::chrono::steady_clock::now() < deadline) reload(2);
    EXPECT_FALSE(ticks.empty());
    journal.forget_actions();
    EXPECT_TRUE(reload(1).unmapped());
    journal.await("tick 1");
}

TEST_F(MethodSources, ATimerSurvivesAFailedReloadAndDoesNotKeepItsObjectAlive) {
    auto sensor = create("Sensor");
    const auto log = create("Log");
    journal.fail_on("start 2");
    EXPECT_FAILS(TN_FAILED, "no start 2", reload(2));
    journal.await("tick 1");
    const tenon::Weak<> weak(sensor);
    sensor.reset();
    while (weak.lock()) std::this_thread::yield();
}

TEST_F(MethodSources, ATimerInAStoredPropertyIsCarriedOver) {
    const auto unarmed = create("Alarm");
    const auto alarm = create("Alarm");
    alarm.call("arm", runtime.queue());
    const auto timer = alarm.get<tenon::Source>("timer");
    EXPECT_TRUE(reload(2).unmapped());
    journal.await("ring 2");
    EXPECT_TRUE(alarm.get<tenon::Source>("timer") == timer);
}

TEST_F(MethodSources, ADelayedCallKeepsNoReloadWaitingAndRunsTheNewCode) {
    const auto sensor = create("Sensor");
    const tenon::Queue queue = runtime.queue();
    tenon::Suspension paused = queue.suspend();
    sensor.call("retry_on", queue);
    EXPECT_TRUE(reload(2).unmapped());
    paused = {};
    journal.await("retry 2");
}

TEST_F(MethodSources, AStartHooksDelayedCallIsNeitherDoubledNorLost) {
    const tenon::Queue queue = runtime.queue();
    tenon::Suspension paused = queue.suspend();
    const auto chimes = create("Chimes", {{"queue", queue}});
    std::atomic<int> dings = 0;
    journal.on("ding 2", [&] { ++dings; });
    reload_often(3);
    chimes.stop();
    chimes.start();
    paused = {};
    journal.await("dong 2");
    queue.sync([] {});
    EXPECT_EQ(dings, 1);

    chimes.call("ding_later");
    reload(1);
    journal.await("dong 1");
}

TEST_F(MethodSources, ADelayedCallThatRestartsItsObjectIsAskedForAgain) {
    const tenon::Queue queue = runtime.queue();
    tenon::Suspension paused = queue.suspend();
    const auto chimes = create("Chimes", {{"queue", queue}});
    journal.on("dong 1", [&, left = std::make_shared<int>(3)] {
        if ((*left)-- > 0) chimes.stop(), chimes.start();
    });
    paused = {};
    for (int i = 0; i < 4; ++i) journal.await("dong 1");
    queue.sync([] {});
}

TEST_F(MethodSources, TheMethodMustBeExported) {
    EXPECT_FAILS(TN_NOT_FOUND, "daemon.Sensor does not export a method secret",
                 create("Sensor").call("retry_secretly", runtime.queue()));
}

} // namespace
} // namespace test
