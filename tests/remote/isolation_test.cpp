#include <atomic>
#include <fstream>

#include <sys/wait.h>
#include <unistd.h>

#include "remote/stations.hpp"

namespace test {
namespace {

TEST_F(Isolated, RunsThePluginInAnotherProcessThatEndsWithIt) {
    const int process = tenon::process_id(plugin);
    EXPECT_EQ(station.call("process").as<int>(), process);
    EXPECT_NE(process, getpid());
    EXPECT_EQ(station.call("thread").as<int>(), process); // Main thread calls main thread.
    EXPECT_EQ(mapped_copies("station1"), 0);
    station.reset();
    EXPECT_TRUE(plugin.unload().unmapped());
    EXPECT_FALSE(is_running(process));
}

TEST_F(Isolated, ADestroyedListenerDoesNotKeepTheProcess) {
    const int process = tenon::process_id(plugin);
    const tenon::Ref<Station> home = make_home_station(runtime);
    station.call("listen_to", home);
    station.reset();
    EXPECT_TRUE(plugin.unload().unmapped());
    EXPECT_FALSE(is_running(process));
}

TEST_F(Isolated, UnloadingWaitsForTheHostToReleaseWhatTheProcessHeld) {
    const int process = tenon::process_id(plugin);
    {
        const std::shared_ptr<void> slow(nullptr,
                                         [this, second = create()](void*) { let_time_pass(50ms); });
        station.call("hold", tenon::Function<void()>([slow] {}));
    }
    station.reset();
    EXPECT_TRUE(plugin.unload().unmapped());
    EXPECT_FALSE(is_running(process));
}

TEST_F(Isolated, UnloadingWaitsForTheProcessToReleaseWhatTheHostHeld) {
    const int process = tenon::process_id(plugin);
    const tenon::Ref<Station> home = make_home_station(runtime);
    station.call("listen_to", home);
    tenon::Value clinging = station.call("cling");
    station.reset();
    clinging = {};
    EXPECT_TRUE(plugin.unload().unmapped());
    EXPECT_FALSE(is_running(process));
}

TEST_F(Isolated, ReleasingAnObjectDestroysItAtOnce) {
    tenon::Ref<> second = create();
    EXPECT_EQ(station.call("how_many").as<int>(), 2);
    second.reset();
    EXPECT_EQ(station.call("how_many").as<int>(), 1);
}

TEST_F(Isolated, ACrashNamesThePluginTheMethodAndTheSignal) {
    EXPECT_FAILS(
        TN_CRASHED,
        "cannot call test.Weather.crash: the process of plugin station crashed with SIGABRT in",
        station.call("crash", SIGABRT));
    EXPECT_FAILS(TN_CRASHED, "exited with status 3", create().call("exit", 3));
    EXPECT_FAILS(TN_CRASHED, "was ended by SIGKILL", create().call("crash", SIGKILL));
}

TEST_F(Isolated, ACrashWithNoCallerGoesToTheErrorHandler) {
    kill(tenon::process_id(plugin), SIGKILL);
    EXPECT_THAT(errors.take(), testing::HasSubstr("plugin station was ended by SIGKILL"));
}

TEST_F(Isolated, DeadObjectsSaySoAndCanBeRestored) {
    int heard = 0;
    const tenon::Connection connection = station.connect<Added>([&](std::int64_t) { ++heard; });
    runtime.root().add_child("station", station);
    station->add(5);
    station->log(sample_observation());
    const tenon::Value saved = station.state();
    EXPECT_FAILS(TN_WRONG_STATE, "it has not died", tenon::revive(station, saved));
    EXPECT_FAILS(TN_CRASHED, "SIGKILL", station.call("crash", SIGKILL));

    EXPECT_EQ(create()->add(1), 1);
    EXPECT_FALSE(tenon::is_reachable(station));
    EXPECT_FAILS(TN_CRASHED, "SIGKILL", station->add(1));

    tenon::revive(station, saved);
    EXPECT_EQ(station->add(1), 6);
    EXPECT_EQ(heard, 2);
    EXPECT_EQ(station.call("find", "/station").as<tenon::Ref<>>(), station);
}

TEST_F(Isolated, ADeadProcessLetsGoOfTheHostsObjects) {
    tenon::Ref<Station> home = make_home_station(runtime);
    station.call("hold", home);
    const tenon::Weak<> weak = std::exchange(home, nullptr);
    EXPECT_FAILS(TN_CRASHED, "SIGKILL", station.call("crash", SIGKILL));
    EXPECT_TRUE(comes_true([&] { return !weak.lock(); }));
}

TEST_F(Isolated, AReloadCarriesStateIdentityLinksAndConnections) {
    const tenon::Ref<Station> home = make_home_station(runtime);
    const tenon::Ref<Station> second = create();
    std::vector<std::int64_t> heard;
    const tenon::Connection connection =
        station.connect<Added>([&](std::int64_t total) { heard.push_back(total); });
    station->add(40);
    station->log(sample_observation());
    station.set("next", second);
    station.call("hold", std::vector<tenon::Value>{home, station.call("spawn")});
    second.call("listen_to", home);
    const int old_process = tenon::process_id(plugin);

    EXPECT_EQ(plugin.reload(plugin_path("station2")).unmapped(), true);
    EXPECT_FALSE(is_running(old_process));
    EXPECT_EQ(station->version(), 2);
    EXPECT_EQ(station->add(2), 42);
    EXPECT_THAT(heard, testing::ElementsAre(40, 42));
    EXPECT_THAT(station.state().field("history_").as<std::vector<Observation>>(),
                testing::ElementsAre(sample_observation()));
    EXPECT_EQ(station.resolve("next"), second);
    const auto held = station.call("held").as<std::vector<tenon::Ref<Station>>>();
    EXPECT_EQ(held.at(0), home);
    EXPECT_EQ(held.at(1)->version(), 2);
    home->add(7);
    EXPECT_EQ(second.get<int>("count"), 7);
    EXPECT_EQ(station.call("how_many").as<int>(), 3);
}

TEST_F(Isolated, AWatchedObjectDoesNotKeepTheOldProcess) {
    station.call("hold", station.call("spawn"));
    const tenon::Weak<> watching = station.call("held").as<tenon::Ref<>>();
    EXPECT_TRUE(plugin.reload(plugin_path("station2")).unmapped());
    EXPECT_EQ(watching.lock().call("version").as<int>(), 2);
}

TEST_F(Isolated, ReloadsLoseNoCallOfOtherThreads) {
    std::atomic<int> accepted = 0;
    {
        const auto call = [&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); ++accepted) station->add(1);
        };
        const std::jthread one(call);
        const std::jthread two(call);
        for (int round = 0; round < 10; ++round)
            plugin.reload(plugin_path(round % 2 ? "station1" : "station2"));
    }
    EXPECT_EQ(station.get<int>("count"), accepted);
}

TEST_F(Isolated, ATimerGoesOnAfterAReload) {
    station.set_queue(queue);
    station.call("pump", true);
    plugin.reload(plugin_path("station2"));
    const int before = station.get<int>("count");
    EXPECT_TRUE(comes_true([&] { return station.get<int>("count") > before + 3; }));
    EXPECT_TRUE(station.call("is_on_its_queue").as<bool>());
}

TEST_F(Isolated, ATimerOnTheMainQueueRunsOnlyWhileTheHostDrainsThat) {
    station.set_queue(runtime.main_queue());
    station.call("pump", true);
    let_time_pass(20ms);
    EXPECT_EQ(station.get<int>("count"), 0);
    while (station.get<int>("count") < 3) runtime.main_queue().drain(patience);
}

TEST_F(Isolated, ABuildThatCrashesOrHangsIsRefusedAndTheOldOneGoesOn) {
    const int process = tenon::process_id(plugin);
    std::int64_t count = 0;
    for (const std::string step : {"load", "restore", "start"}) {
        SCOPED_TRACE(step);
        {
            const Fault fault("crash " + step);
            EXPECT_FAILS(TN_CRASHED, "SIGABRT", plugin.reload(plugin_path("station2")));
        }
        const Fault fault("hang " + step);
        EXPECT_FAILS(TN_TIMED_OUT, "has not answered",
                     plugin.reload(plugin_path("station2"), {.timeout = 500ms}));
        EXPECT_EQ(station->add(1), ++count);
        EXPECT_EQ(station->version(), 1);
    }
    EXPECT_EQ(tenon::process_id(plugin), process);
}

TEST_F(Isolated, AKeptMemberRefusesTheReload) {
    tenon::Ref<> recorder = runtime.create("test.Recorder");
    EXPECT_FAILS(TN_MISMATCH, "file_", plugin.reload(plugin_path("station2")));
    recorder.reset();
    plugin.reload(plugin_path("station2"));
}

TEST_F(Isolated, StatusShowsTheProcess) {
    const auto plugins = runtime.status().field("plugins").as<std::vector<tenon::Value>>();
    const tenon::Value code =
        plugins.at(0).field("generations").as<std::vector<tenon::Value>>().at(0);
    EXPECT_EQ(code.field("process").as<int>(), tenon::process_id(plugin));
    EXPECT_EQ(code.field("objects").field("test.Weather").as<int>(), 1);
}

TEST_F(Isolated, CannotAlsoBeLoadedInThisProcess) {
    EXPECT_FAILS(TN_ALREADY_EXISTS, "in a child process", runtime.load(plugin_path("station1")));
}

struct Isolation : WithQueues {};

TEST_F(Isolation, ACallThatHangsTimesOutAndTheProcessCanBeEnded) {
    const tenon::Plugin plugin =
        tenon::load_isolated(runtime, plugin_path("station1"), {.timeout = 2s});
    tenon::Ref<> station = runtime.create("test.Weather");
    const int process = tenon::process_id(plugin);
    EXPECT_FAILS(
        TN_TIMED_OUT,
        "cannot call test.Weather.hang: the process of plugin station has not answered in 2 s",
        station.call("hang"));
    station.reset();
    plugin.unload();
    EXPECT_THAT(errors.take(), testing::HasSubstr("unloading station"));
    EXPECT_FALSE(is_running(process));
}

TEST_F(Isolation, APluginThatCrashesWhileLoadingIsRefused) {
    const Fault fault("crash load");
    EXPECT_FAILS(TN_CRASHED, "SIGABRT", tenon::load_isolated(runtime, plugin_path("station1")));
    EXPECT_FAILS(TN_NOT_FOUND, "test.Weather", runtime.create("test.Weather"));
}

// The host is killed while its plugin is stuck in a call, and so reads nothing.
TEST(IsolationDeathTest, TheChildNeverOutlivesTheHost) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const std::string file = testing::TempDir() + "tenon-orphan";
    const auto host = [&] {
        const tenon::Runtime runtime;
        std::ofstream(file) << tenon::process_id(
            tenon::load_isolated(runtime, plugin_path("station1")));
        const tenon::Ref<> station = runtime.create("test.Weather");
        const auto hanging = station.call_async("hang");
        station.call("nap", 20);
        std::ignore = std::raise(SIGKILL);
    };
    EXPECT_EXIT(host(), testing::KilledBySignal(SIGKILL), "");
    const std::string status = "/proc/" + read_file(file) + "/status";
    EXPECT_TRUE(comes_true([&] {
        std::ifstream lines(status);
        for (std::string line; std::getline(lines, line);)
            if (line.starts_with("State:")) return line.find("zombie") != std::string::npos;
        return true;
    }));
    std::filesystem::remove(file);
}

} // namespace
} // namespace test
