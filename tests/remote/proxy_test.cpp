// An object in another process behaves as one in this process does. Each test runs for an isolated
// plugin and for a server.
#include <unistd.h>

#include "plugins/echo.hpp"
#include "remote/stations.hpp"

namespace test {
namespace {

struct Proxy : WithQueues, testing::WithParamInterface<std::string> {
    Proxy() {
        if (GetParam() == "isolated") {
            tenon::load_isolated(runtime, plugin_path("station1"));
            station = runtime.create<Station>("test.Weather");
            runtime.root().add_child("station", station);
            return;
        }
        other.load(plugin_path("station1"));
        other.root().add_child("station", other.create("test.Weather"));
        server = tenon::serve(other, "unix:" + (directory.path() / "socket").native(),
                              {.queue = other.global_queue()});
        station = tenon::connect(runtime, server.address()).resolve("/station").as<Station>();
    }

    int living() const { return station.call("how_many").as<int>(); }

    TemporaryDirectory directory;
    tenon::Runtime other;
    tenon::Server server;
    tenon::Ref<Station> station;
};

INSTANTIATE_TEST_SUITE_P(, Proxy, testing::Values("isolated", "served"),
                         [](const auto& each) { return each.param; });

TEST_P(Proxy, HasCallsCastsPropertiesAndAPath) {
    EXPECT_TRUE(tenon::is_remote(station));
    EXPECT_EQ(station->add(2), 2);
    EXPECT_EQ(station.call("add", 3).as<int>(), 5);
    EXPECT_EQ(station.call_async("add", 4).get().as<int>(), 9);
    EXPECT_TRUE(station.is("test.Weather"));
    EXPECT_FALSE(station.is("test.Echo/1"));
    station.set("name", "pier");
    EXPECT_EQ(station.get<std::string>("name"), "pier");
    EXPECT_EQ(station.path(), "/station");
    EXPECT_EQ(station.parent().resolve("station"), station);
    EXPECT_EQ(station.call("find", "../station").as<tenon::Ref<>>(), station);
    EXPECT_FAILS(TN_NOT_FOUND, "did you mean add", station.call("ad", 1));
}

TEST_P(Proxy, CarriesNestedValues) {
    EXPECT_EQ(station->log(sample_observation()), sample_observation());
    EXPECT_EQ(station->log({}), Observation());
    EXPECT_EQ(station.call("log", sample_observation()).as<Observation>(), sample_observation());
    EXPECT_EQ(station.state().field("history_").as<std::vector<Observation>>().size(), 3);
}

TEST_P(Proxy, CarriesValuesAsDeepAsOneProcessDoes) {
    tenon::Value deep = 7;
    for (int depth = 0; depth < 500; ++depth) deep = std::vector{deep};
    station.call("hold", deep);
    EXPECT_EQ(station.call("held").to_text(), deep.to_text());
}

TEST_P(Proxy, RefusesABoxByName) {
    EXPECT_FAILS(TN_WRONG_TYPE, "<box test.Ledger/1> cannot leave",
                 station.call("hold", tenon::Boxed<Ledger>(Ledger())));
}

TEST_P(Proxy, KeepsTheIdentityOfObjectsAndFunctionsBothWays) {
    const tenon::Ref<Station> home = make_home_station(runtime);
    station.call("hold", home);
    EXPECT_EQ(station.call("held").as<tenon::Ref<>>(), home);
    station.call("hold", station);
    EXPECT_EQ(station.call("held").as<tenon::Ref<>>(), station);
    const tenon::Function<int(int)> twice = [](int number) { return 2 * number; };
    station.call("hold", twice);
    EXPECT_EQ(station.call("held").as<tenon::Function<int(int)>>().handle(), twice.handle());
    EXPECT_EQ(station.call("apply", twice, 21).as<int>(), 42);
}

TEST_P(Proxy, ReleasesWhatEitherSideLetsGo) {
    auto spawned = station.call("spawn").as<tenon::Ref<>>();
    EXPECT_EQ(living(), 2);
    spawned.reset();
    EXPECT_TRUE(comes_true([&] { return living() == 1; }));

    tenon::Ref<Station> home = make_home_station(runtime);
    station.call("hold", home);
    const tenon::Weak<> weak = std::exchange(home, nullptr);
    EXPECT_TRUE(weak.lock());
    station.call("hold", tenon::Value());
    EXPECT_TRUE(comes_true([&] { return !weak.lock(); }));
}

TEST_P(Proxy, AWeakReferenceLastsAsLongAsTheRealObject) {
    auto spawned = station.call("spawn").as<tenon::Ref<>>();
    station.call("hold", spawned);
    const tenon::Weak<> weak = std::exchange(spawned, nullptr);
    EXPECT_EQ(weak.lock().call("add", 1).as<int>(), 1);
    EXPECT_EQ(station.call("held").as<tenon::Ref<>>(), weak.lock());
    station.call("hold", tenon::Value());
    EXPECT_TRUE(comes_true([&] { return !weak.lock(); }));
    EXPECT_EQ(living(), 1);
}

TEST_P(Proxy, CallbacksNestAndRunOnTheCallingThread) {
    EXPECT_EQ(station->bounce(make_home_station(runtime), 100), 101);
    const tenon::Function<int(int)> thread = [](int) { return gettid(); };
    EXPECT_EQ(station.call("apply", thread, 0).as<int>(), gettid());
    EXPECT_FAILS(TN_LIMIT, "nest too deep", station->bounce(make_home_station(runtime), 9999));
    EXPECT_EQ(station->add(1), 1);
}

TEST_P(Proxy, EachOfManyCallbacksFindsTheCallingThread) {
    const tenon::Function<int(int)> is_here = [own = gettid()](int) {
        return gettid() == own ? 1 : 0;
    };
    // Another caller often has the event loop, and takes the next callback before this thread is
    // back.
    const std::jthread rival([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) station->version();
    });
    EXPECT_EQ(station.call("repeat", is_here, 2000).as<int>(), 2000);
}

TEST_P(Proxy, PassesACallbacksErrorOn) {
    const tenon::Function<int(int)> refuse = [](int) -> int {
        throw tenon::Error(TN_OUT_OF_RANGE, "no");
    };
    EXPECT_FAILS(TN_OUT_OF_RANGE, "no", station.call("apply", refuse, 0));
}

TEST_P(Proxy, DeliversSignalsBothWays) {
    std::vector<std::int64_t> heard;
    tenon::Connection direct =
        station.connect<Added>([&](std::int64_t total) { heard.push_back(total); });
    station->add(1);
    EXPECT_THAT(heard, testing::ElementsAre(1));
    direct = {};

    const tenon::Ref<Station> home = make_home_station(runtime);
    station.call("listen_to", home);
    home->add(10);
    EXPECT_EQ(station.get<int>("count"), 11);
    EXPECT_THAT(heard, testing::ElementsAre(1));
}

TEST_P(Proxy, QueuedSignalsKeepTheirOrder) {
    Mailbox<std::int64_t> heard;
    const tenon::Connection queued =
        station.connect<Added>([&](std::int64_t total) { heard.post(total); }, {.queue = queue});
    station.call("flood", 2000);
    for (int expected = 1; expected <= 2000; ++expected) ASSERT_EQ(heard.take(), expected);
    queue.sync([] {});
}

TEST_P(Proxy, CallsFromManyThreadsRunSideBySide) {
    std::vector<std::jthread> threads;
    threads.reserve(16);
    for (int i = 0; i < 16; ++i)
        threads.emplace_back([&] {
            station.call("meet", 16);
            for (int call = 0; call < 200; ++call) station->add(1);
        });
    threads.clear();
    EXPECT_EQ(station.get<int>("count"), 3200);
}

TEST_P(Proxy, RespectsTheObjectsQueue) {
    if (GetParam() == "isolated")
        station.set_queue(queue);
    else
        other.resolve("/station").set_queue(other.queue("station"));
    EXPECT_TRUE(station.call("is_on_its_queue").as<bool>());
}

TEST_P(Proxy, GivesAFutureThatCanBeWaitedFor) {
    EXPECT_EQ(station.call("later", 41).as<tenon::Future<int>>().get(), 42);
}

TEST_P(Proxy, PendingFuturesHoldNoThread) {
    tenon::Suspension suspended = queue.suspend();
    std::vector<tenon::Future<int>> futures;
    futures.reserve(600);
    for (int i = 0; i < 600; ++i) futures.push_back(queue.submit([i] { return i; }));
    station.call("hold", futures);
    const auto returned = station.call("held").as<std::vector<tenon::Future<int>>>();
    EXPECT_EQ(runtime.global_queue().submit([] { return 1; }).get(), 1);
    EXPECT_EQ(station.call("later", 1).as<tenon::Future<int>>().get(), 2);
    suspended = {};
    for (int i = 0; i < 600; ++i) ASSERT_EQ(returned.at(static_cast<std::size_t>(i)).get(), i);
}

} // namespace
} // namespace test
