#include <sys/stat.h>

#include "remote/stations.hpp"

namespace test {
namespace {

// The server has /public/station, which links to /secret.
struct Served : WithQueues {
    Served() {
        other.load(plugin_path("station1"));
        other.root().add_child("secret", secret = other.create("test.Weather"));
        other.root().add_child("public", other.create("test.Weather"));
        other.resolve("/public").add_child("station", real = other.create("test.Weather"));
        real.set("next", secret);
    }

    TemporaryDirectory directory;
    const std::string path = directory.path() / "socket";
    const std::string address = "unix:" + path;
    tenon::Runtime other;
    const tenon::ServerOptions side_by_side{.queue = other.global_queue()};
    tenon::Ref<> secret;
    tenon::Ref<> real;
};

TEST_F(Served, RequestsWaitForTheMainQueueByDefault) {
    std::thread::id served_on;
    const tenon::Connection heard =
        real.connect<tenon::Notify>([&] { served_on = std::this_thread::get_id(); });
    const tenon::Server server = tenon::serve(other, address);
    const tenon::Future<void> request = queue.submit([&] {
        const tenon::Remote remote = tenon::connect(runtime, address);
        remote.resolve("/public/station").set("next", remote.resolve("/public"));
    });
    while (!request.wait(0s)) other.main_queue().drain(1ms);
    request.get();
    EXPECT_EQ(served_on, std::this_thread::get_id());
}

TEST_F(Served, AServerThatNeverRunsItsMainQueueSaysSo) {
    const tenon::Server server = tenon::serve(other, address);
    EXPECT_FAILS(TN_WRONG_STATE, "the server does not run its main queue",
                 tenon::connect(runtime, address).resolve("/public"));
}

TEST_F(Served, TheSocketIsPrivateAndGoesWithTheServer) {
    tenon::Server server = tenon::serve(other, address, side_by_side);
    struct stat file{};
    ASSERT_EQ(stat(path.c_str(), &file), 0);
    EXPECT_EQ(file.st_mode & 0777U, 0600U);
    EXPECT_FAILS(TN_ALREADY_EXISTS, "another process listens",
                 std::ignore = tenon::serve(other, address));

    const tenon::Remote remote = tenon::connect(runtime, address);
    const tenon::Ref<> station = remote.resolve("station");
    server = {};
    EXPECT_FAILS(TN_DISCONNECTED,
                 "cannot call test.Weather.add: the connection to unix:", station.call("add", 1));
    EXPECT_FALSE(remote.is_connected());
    EXPECT_FALSE(std::filesystem::exists(path));
    EXPECT_FAILS(TN_DISCONNECTED, "nothing listens there", tenon::connect(runtime, address));
}

TEST_F(Served, BadAddressesAndOptionsAreRefused) {
    const auto serve = [&](const std::string& at, const tenon::ServerOptions& options = {}) {
        std::ignore = tenon::serve(other, at, options);
    };
    for (const char* each :
         {"", "unix:", "socket", "tcp:80", "tcp:localhost:http", "tcp:localhost:99999"})
        EXPECT_FAILS(TN_INVALID_ARGUMENT, "an address is unix:PATH or tcp:HOST:PORT", serve(each));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "TCP needs a root", serve("tcp:127.0.0.1:0"));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "TCP needs TLS", serve("tcp:127.0.0.1:0", {.root = real}));
    EXPECT_FAILS(TN_LIMIT, "107 bytes at most", serve("unix:" + std::string(200, 'x')));
    directory.write("socket", "precious");
    EXPECT_FAILS(TN_ALREADY_EXISTS, "not a socket", serve(address));
    EXPECT_EQ(read_file(path), "precious");
}

TEST_F(Served, NoPathParentOrLinkLeadsOutOfTheRoot) {
    const tenon::Server server = tenon::serve(
        other, address, {.root = other.resolve("/public"), .queue = side_by_side.queue});
    const tenon::Remote remote = tenon::connect(runtime, address);
    const tenon::Ref<> station = remote.resolve("/station");
    EXPECT_EQ(station.path(), "/station");
    EXPECT_EQ(station.parent().path(), "/");
    EXPECT_FALSE(station.parent().parent());
    EXPECT_FAILS(TN_NOT_FOUND, "no object is served at /secret", remote.resolve("/secret"));
    EXPECT_FAILS(TN_NOT_FOUND, "no object is served", station.resolve("/secret"));
    EXPECT_FAILS(TN_DENIED, "leads out", remote.resolve("../secret"));
    EXPECT_FAILS(TN_DENIED, "leads out", remote.resolve("station/next"));
    EXPECT_FAILS(TN_DENIED, "leads out", station.get("next"));
    EXPECT_FAILS(TN_NOT_FOUND, "no object is served", station.set("next", "/secret"));
    EXPECT_FAILS(TN_NOT_FOUND, "no object is served", station.set_text("next", "secret"));
    station.set_text("next", "/");
    EXPECT_EQ(real.get<std::string>("next"), "/public");
    EXPECT_EQ(station.get<std::string>("next"), "/");
}

TEST_F(Served, AClientThatGoesLeavesNothingBehind) {
    const tenon::Server server = tenon::serve(other, address, side_by_side);
    const tenon::Remote remote = tenon::connect(runtime, address);
    const tenon::Ref<> station = remote.resolve("station");
    const tenon::Value spawned = station.call("spawn");
    station.connect<Added>([](std::int64_t) {}).detach();
    ASSERT_EQ(tn_object_freeze_notify(station.handle(), nullptr), TN_OK);
    const tenon::Connection notified =
        real.connect<tenon::Notify>([&](std::string_view name) { events.post(std::string(name)); });
    real.set("name", "pier");
    EXPECT_TRUE(events.empty());

    remote.close();
    EXPECT_EQ(events.take(), "name");
    EXPECT_TRUE(comes_true([&] { return real.call("how_many").as<int>() == 3; }));
    EXPECT_EQ(real.call("add", 1).as<int>(), 1);
}

TEST_F(Served, ARequestThatTimesOutBeforeItsTurnNeverRuns) {
    const tenon::Queue busy = other.queue("busy");
    const tenon::Server server = tenon::serve(other, address, {.queue = busy});
    const tenon::Ref<> station =
        tenon::connect(runtime, address, {.timeout = 1s}).resolve("station");
    {
        const Obstacle obstacle(busy);
        EXPECT_FAILS(TN_TIMED_OUT, "has not answered", station.call("add", 1));
        let_time_pass(200ms);
    }
    EXPECT_EQ(station.call("add", 10).as<int>(), 10);
}

TEST_F(Served, AReceiverThatTakesNoSignalsIsDropped) {
    const tenon::Server server =
        tenon::serve(other, address, {.queue = side_by_side.queue, .timeout = 100ms});
    const tenon::Remote remote = tenon::connect(runtime, address);
    const auto may_return = std::make_shared<Mailbox<bool>>();
    const tenon::Connection stuck = remote.resolve("station").connect<Added>(
        [may_return](std::int64_t) { may_return->take(); });
    real.call("flood", 1000);
    EXPECT_EQ(real.get<int>("count"), 1000);
    EXPECT_TRUE(comes_true([&] { return !remote.is_connected(); }));
    may_return->post(true);
}

TEST_F(Served, LimitsAreRefusedAndTheConnectionGoesOn) {
    const tenon::Server server = tenon::serve(other, address, side_by_side);
    const tenon::Ref<> station = tenon::connect(runtime, address).resolve("station");
    EXPECT_FAILS(TN_LIMIT, "64 MiB at most",
                 station.call("hold", std::string(std::size_t{65} << 20, 'x')));
    real.call("hold", std::string(std::size_t{65} << 20, 'x'));
    EXPECT_FAILS(TN_LIMIT, "the result: a message", station.call("held"));
    station.call("hold", std::string(std::size_t{63} << 20, 'x'));

    std::vector<tenon::Function<void()>> functions;
    functions.reserve(65537);
    for (int i = 0; i < 65537; ++i) functions.emplace_back([] {});
    EXPECT_FAILS(TN_LIMIT, "65536 open references at most", station.call("hold", functions));

    std::vector<tenon::Remote> remotes;
    remotes.reserve(255);
    for (int i = 0; i < 255; ++i) remotes.push_back(tenon::connect(runtime, address));
    EXPECT_FAILS(TN_DENIED, "too many connections", tenon::connect(runtime, address));
    EXPECT_EQ(station.call("add", 1).as<int>(), 1);
}

TEST_F(Served, ManyLargeMessagesAtOnceWaitTheirTurn) {
    const tenon::Server server = tenon::serve(other, address, side_by_side);
    const tenon::Ref<> station = tenon::connect(runtime, address).resolve("station");
    real.call("hold", std::string(std::size_t{40} << 20, 'x'));
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int i = 0; i < 8; ++i)
        threads.emplace_back(
            [&] { EXPECT_EQ(tn_value_size(station.call("held").handle()), 40 << 20); });
}

TEST_F(Served, AWeakReferenceThatHasGoneKeepsNoConnection) {
    const tenon::Server server = tenon::serve(other, address, side_by_side);
    for (int i = 0; i < 300; ++i) {
        const tenon::Weak<> weak = tenon::connect(runtime, address).resolve("station");
        ASSERT_TRUE(weak.lock());
    }
}

TEST_F(Served, FunctionsAndDestructorsRunOnTheServersQueue) {
    const tenon::Queue serving = other.queue("serving");
    const tenon::Server server = tenon::serve(other, address, {.queue = serving});
    const tenon::Ref<> station = tenon::connect(runtime, address).resolve("station");
    real.call("hold", tenon::Function<bool()>([&] { return serving.is_current(); }));
    EXPECT_TRUE(station.call("held").as<tenon::Function<bool()>>()());

    real.call("hold", other.create("test.Weather"));
    const tenon::Connection destroyed =
        real.call("held").as<tenon::Ref<>>().connect<tenon::Destroyed>(
            [&] { events.post(serving.is_current() ? "on the queue" : "elsewhere"); });
    tenon::Value last = station.call("held");
    real.call("hold", tenon::Value());
    last = {};
    EXPECT_EQ(events.take(), "on the queue");
}

TEST_F(Served, AProxyFollowsTheServersReload) {
    const tenon::Server server = tenon::serve(other, address, side_by_side);
    const tenon::Remote remote = tenon::connect(runtime, address);
    const auto station = remote.resolve("station").as<Station>();
    station->add(1);
    remote.manager().call("reload", std::vector{std::pair<std::string, std::string>(
                                        "station", plugin_path("station2"))});
    EXPECT_EQ(station->version(), 2);
    EXPECT_EQ(station->add(1), 2);
}

TEST_F(Served, AClientThatReconnectsKeepsItsProxiesAndConnections) {
    tenon::Server server = tenon::serve(other, address, side_by_side);
    const tenon::Remote remote = tenon::connect(runtime, address, {.reconnect = true});
    const tenon::Ref<> station = remote.resolve("station");
    const tenon::Connection connection =
        station.connect<Added>([&](std::int64_t total) { events.post(std::to_string(total)); });
    for (int round = 1; round <= 2; ++round) {
        server = {};
        EXPECT_FAILS(TN_DISCONNECTED, "has been lost", station.call("add", 100));
        server = tenon::serve(other, address, side_by_side);
        ASSERT_TRUE(comes_true([&] { return remote.is_connected(); }));
        EXPECT_EQ(station.call("add", 1).as<int>(), round);
        EXPECT_EQ(events.take(), std::to_string(round));
    }
}

} // namespace
} // namespace test
