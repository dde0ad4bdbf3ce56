// A reload must give the same result whether or not the plugin is isolated.
#include "remote/stations.hpp"

namespace test {
namespace {

struct WithLuggage : WithQueues {
    explicit WithLuggage(bool is_isolated)
        : plugin(is_isolated ? tenon::load_isolated(runtime, plugin_path("luggage"))
                             : runtime.load(plugin_path("luggage"))) {}

    bool reaches(const tenon::Ref<>& object, const char* property, int least) const {
        return comes_true([&] {
            runtime.main_queue().drain(1ms);
            return object.get<int>(property) >= least;
        });
    }

    tenon::Plugin plugin;
};

struct Luggage : WithLuggage, testing::WithParamInterface<bool> {
    Luggage() : WithLuggage(GetParam()) {}
};
INSTANTIATE_TEST_SUITE_P(Both, Luggage, testing::Bool(),
                         [](const auto& each) { return each.param ? "Isolated" : "InProcess"; });

struct IsolatedLuggage : WithLuggage {
    IsolatedLuggage() : WithLuggage(true) {}
};

TEST_P(Luggage, HooksFindOtherObjectsWholeAndStarted) {
    const tenon::Ref<> older = runtime.create("luggage.Neighbour");
    const tenon::Ref<> newer = runtime.create("luggage.Neighbour", {{"value", 8}});
    const tenon::Ref<> linked = runtime.create("luggage.Neighbour", {{"value", 9}});
    newer.set("peer", linked);
    newer.call("confide", 5);
    older.call("look_at", newer);
    plugin.reload();
    EXPECT_EQ(older.get<std::string>("restored"), "8 9 up 5");
    EXPECT_EQ(older.get<std::string>("started"), "up 5");
}

TEST_P(Luggage, AStoppedObjectStaysStoppedAndCanBeStarted) {
    const tenon::Ref<> object = runtime.create("luggage.Neighbour");
    object.stop();
    plugin.reload();
    EXPECT_EQ(object.call("describe").as<std::string>(), "down 0");
    object.start();
    EXPECT_EQ(object.call("describe").as<std::string>(), "up 0");
}

TEST_P(Luggage, ALinkIsNotCheckedAgain) {
    const tenon::Ref<> object = runtime.create("luggage.Neighbour");
    const tenon::Ref<> peer = runtime.create("luggage.Neighbour");
    object.set("peer", peer);
    object.set("is_locked", true);
    plugin.reload();
    EXPECT_EQ(object.resolve("peer"), peer);
}

TEST_P(Luggage, ADataSourceKeepsItsMethodAndItsPendingData) {
    const tenon::Ref<> listener = runtime.create("luggage.Listener");
    listener.call("use_data");
    listener.call("merge", 2);
    plugin.reload();
    listener.call("merge", 3);
    EXPECT_TRUE(reaches(listener, "total", 5));
    EXPECT_EQ(listener.get<int>("total"), 5);
}

TEST_P(Luggage, ATimerThatStopSuspendsGoesOn) {
    const tenon::Ref<> listener = runtime.create("luggage.Listener");
    listener.call("use_timer");
    plugin.reload();
    EXPECT_TRUE(reaches(listener, "total", listener.get<int>("total") + 3));
}

TEST_P(Luggage, AQueueThatStopSuspendsGoesOn) {
    const tenon::Ref<> worker = runtime.create("luggage.Worker");
    worker.call("work", 0);
    plugin.reload();
    worker.call("work", 0);
    EXPECT_TRUE(reaches(worker, "done", 2));
}

TEST_P(Luggage, TheReportCountsTheWaitForATask) {
    runtime.create("luggage.Worker").call("work", 500);
    EXPECT_GT(plugin.reload().waited(), 50ms);
}

TEST_P(Luggage, ATimerThatStartMakesAgainKeepsItsPhase) {
    const tenon::Ref<> hourly = runtime.create("luggage.Hourly");
    ASSERT_TRUE(reaches(hourly, "rings", 1));
    plugin.reload();
    ASSERT_TRUE(reaches(runtime.create("luggage.Hourly"), "rings", 1));
    EXPECT_EQ(hourly.get<int>("rings"), 1);
}

TEST_P(Luggage, ThousandsOfDelayedCallsFitTheTimeout) {
    const tenon::Ref<> listener = runtime.create("luggage.Listener");
    listener.call("delay", SANITIZED ? 500 : 8000);
    plugin.reload({.timeout = 20s});
}

TEST_P(Luggage, AStaticConnectionStillEndsItsConnection) {
    const tenon::Ref<> echo = runtime.create("luggage.Echo");
    echo.call("connect");
    plugin.reload();
    echo.emit("ping");
    echo.call("disconnect");
    echo.emit("ping");
    EXPECT_EQ(echo.get<int>("heard"), 1);
}

TEST_P(Luggage, HandlersKeepTheirOrder) {
    const tenon::Ref<> echo = runtime.create("luggage.Echo");
    std::vector<int> seen;
    const auto look = [&] { seen.push_back(echo.get<int>("heard")); };
    const tenon::Connection before = echo.connect("ping", look);
    echo.call("connect");
    const tenon::Connection after = echo.connect("ping", look);
    for (int round = 0; round < 2; ++round) {
        plugin.reload();
        echo.emit("ping");
    }
    EXPECT_THAT(seen, testing::ElementsAre(0, 1, 1, 2));
}

TEST_P(Luggage, FrozenNotificationsWaitForTheThaw) {
    const tenon::Ref<> object = runtime.create("luggage.Neighbour");
    int notified = 0;
    const tenon::Connection connection = object.connect("notify", [&] { ++notified; });
    {
        const auto frozen = object.freeze_notify();
        object.set("value", 1);
        plugin.reload();
        object.set("is_locked", true);
        EXPECT_EQ(notified, 0);
    }
    EXPECT_EQ(notified, 2);
}

TEST_F(IsolatedLuggage, ASignalSourceThatAMethodHasMadeRefusesTheReload) {
    const tenon::Ref<> listener = runtime.create("luggage.Listener");
    listener.call("use_signal");
    EXPECT_FAILS(TN_WRONG_STATE, "luggage.Listener.source: it holds a signal source",
                 plugin.reload());
}

TEST_F(IsolatedLuggage, ASuspensionFromBeforeTheReloadRefusesIt) {
    const tenon::Ref<> listener = runtime.create("luggage.Listener");
    listener.call("use_timer");
    listener.stop();
    EXPECT_FAILS(TN_WRONG_STATE, "is suspended", plugin.reload());
    listener.start();
    plugin.reload();
}

TEST_F(IsolatedLuggage, AStaticTypeRefusesTheReload) {
    runtime.create("luggage.Echo").call("remember_type");
    EXPECT_FAILS(TN_WRONG_STATE, "static_type of luggage holds a tenon.Type", plugin.reload());
}

TEST_F(IsolatedLuggage, ATypeRefusesItOnlyIfTheConstructorGivesAnother) {
    const tenon::Ref<> maker = runtime.create("luggage.Maker");
    plugin.reload();
    maker.call("choose", "luggage.Neighbour");
    EXPECT_FAILS(TN_WRONG_STATE, "holds a tenon.Type", plugin.reload());
    maker.call("choose", "luggage.Echo");
    plugin.reload();
}

TEST_F(Isolated, ARestoredObjectIsStillFrozen) {
    int notified = 0;
    const tenon::Connection connection = station.connect("notify", [&] { ++notified; });
    const tenon::Value saved = station.state();
    {
        const auto frozen = station.freeze_notify();
        EXPECT_FAILS(TN_CRASHED, "SIGKILL", station.call("crash", SIGKILL));
        tenon::revive(station, saved);
        station.set("next", station);
        EXPECT_EQ(notified, 0);
    }
    EXPECT_EQ(notified, 1);
    station.set("next", "");
}

TEST_F(Isolated, AFailedReloadNamesTheStepAndTheProcess) {
    for (const auto& [step, words] : {std::pair("load", "the new process was loading"),
                                      std::pair("restore", "restoring the objects"),
                                      std::pair("start", "the new process was starting")}) {
        const Fault fault(std::string("crash ") + step);
        EXPECT_FAILS(TN_CRASHED, words, plugin.reload(plugin_path("station2")));
    }
    const Fault fault("hang start");
    EXPECT_FAILS(TN_TIMED_OUT, "raise the reload's timeout",
                 plugin.reload(plugin_path("station2"), {.timeout = 500ms}));
}

} // namespace
} // namespace test
