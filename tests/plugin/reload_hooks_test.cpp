// Starting, stopping, saving and restoring; threads; and a failure at each step of a reload.
#include <future>

#include "plugins/shapes.hpp"
#include "support/files.hpp"
#include "support/journal.hpp"
#include "support/reloads.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

struct Tickers : WithJournal {
    Tickers() { journal.take(); }
    void TearDown() override {
        journal.forget_actions();
        runtime = {};
        EXPECT_TRUE(plugin.wait_unmapped(patience));
        EXPECT_EQ(mapped_copies("ticker"), 0U);
    }

    tenon::Ref<> create(const tenon::Settings& settings = {}) const {
        return runtime.create("test.Ticker", settings);
    }
    tenon::ReloadReport reload(int version) const {
        return plugin.reload(plugin_path("ticker" + std::to_string(version)), {patience});
    }

    // Its timer gives its version, its thread a hundred times that, and its bus the negative.
    static void
    await_tick(const tenon::Ref<>& ticker, int wanted, const std::function<void()>& cause = [] {}) {
        const auto ticks = std::make_shared<Mailbox<int>>();
        const tenon::Connection connection =
            ticker.connect("ticked", tenon::Function<void(int)>([=](int tick) {
                               if (tick == wanted) ticks->post(tick);
                           }));
        cause();
        ticks->take();
    }

    tenon::Plugin plugin = load("ticker1");
};

TEST_F(Tickers, StartAfterTheirSettingsAndStopWhenTheLastReferenceGoes) {
    auto ticker = create({{"level", 1}});
    EXPECT_THAT(journal.take(), ElementsAre("construct 1", "set 1", "start 1"));
    await_tick(ticker, 1);
    ticker.reset();
    journal.await("stop 1");
    journal.await("destroy 1");
}

TEST_F(Tickers, ThatFailToStartAreNeverStopped) {
    journal.fail_on("start 1");
    EXPECT_FAILS(TN_FAILED, "cannot start a test.Ticker: no start 1", create());
    journal.on("stop 1", [] { ADD_FAILURE(); });
    journal.await("destroy 1");
}

TEST_F(Tickers, CarryTheirStateAndTakeWhatTheNewCodeDrops) {
    const auto ticker = create({{"milliseconds", 1500}});
    journal.take();
    const tenon::ReloadReport report = reload(2);
    EXPECT_THAT(journal.take(), ElementsAre("stop 1", "save 1", "init 2", "construct 2", "set 2",
                                            "restore 2", "start 2", "destroy 1"));
    EXPECT_THAT(report.moved_by_type(), ElementsAre(FieldsAre("test.Ticker", 1)));
    EXPECT_EQ(ticker.get<double>("seconds"), 1.5);
    await_tick(ticker, 2);
    reload(1);
    EXPECT_EQ(ticker.get<int>("milliseconds"), 1500);
    EXPECT_THAT(ticker.get<std::vector<int>>("history"), ElementsAre(2, 1));
}

TEST_F(Tickers, KeepTheirPlaceLinksWeakReferencesAndConnections) {
    const auto bus = create();
    const auto ticker = create({{"bus", bus}, {"listens", true}, {"threaded", true}});
    runtime.root().add_child("bus", bus);
    bus.add_child("ticker", ticker);
    const tenon::Weak<> weak(ticker);
    int pokes = 0;
    const tenon::Connection poked = bus.connect("poked", tenon::Function<void()>([&] { ++pokes; }));
    for (const int version : {2, 1, 2}) {
        EXPECT_EQ(reload(version).moved(), 2U);
        EXPECT_TRUE(weak.lock() == runtime.resolve("/bus/ticker/bus/ticker"));
        await_tick(ticker, -version, [&] { bus.call("poke"); });
        await_tick(ticker, 100 * version);
    }
    EXPECT_EQ(pokes, 3);
    ticker.unparent();
}

TEST_F(Tickers, WhatSurvivesTheStopHookRefusesTheReloadByName) {
    const auto ticker = create({{"bus", create()}, {"listens", true}, {"threaded", true}});
    for (const auto& [kind, name] : {std::pair("timer", "a handler of timer tick"),
                                     {"connection", "a handler of the signal poked"},
                                     {"thread", "thread spinner"}}) {
        ticker.set("forgets", kind);
        EXPECT_FAILS(TN_WRONG_STATE, std::string(name) + " that a test.Ticker made is still alive",
                     reload(2));
        await_tick(ticker, 1);
    }
    ticker.set("forgets", "secret");
    EXPECT_FAILS(TN_MISMATCH, "no restore hook of test.Ticker has taken secret", reload(2));
    ticker.set("forgets", "");
    EXPECT_EQ(reload(2).moved(), 2U);
}

TEST_F(Tickers, AFailureAtAnyStepLeavesEveryObjectWorkingOnTheOldCode) {
    const auto bus = create();
    const std::vector tickers = {
        create({{"level", 1}, {"bus", bus}, {"listens", true}, {"threaded", true}}),
        create({{"level", 2}, {"bus", bus}, {"listens", true}, {"threaded", true}})};
    std::vector<int> history;
    const auto expect_whole = [&](int version) {
        for (std::size_t i = 0; i < tickers.size(); ++i) {
            EXPECT_EQ(tickers[i].call("version").as<int>(), version);
            EXPECT_EQ(tickers[i].get<std::size_t>("level"), i + 1);
            EXPECT_EQ(tickers[i].get<std::vector<int>>("history"), history);
            await_tick(tickers[i], version);
            await_tick(tickers[i], 100 * version);
            await_tick(tickers[i], -version, [&] { bus.call("poke"); });
        }
    };
    const auto expect_recovery = [&](const std::string& step) {
        SCOPED_TRACE(step);
        journal.forget_actions();
        const Journal::Events events = journal.take();
        const auto count = [&](const char* event) { return std::ranges::count(events, event); };
        EXPECT_EQ(count("start 1"), count("stop 1") - (step == "stop 1" ? 1 : 0));
        EXPECT_EQ(count("stop 2"), count("start 2") - (step == "start 2" ? 1 : 0));
        EXPECT_EQ(count("destroy 1"), 0);
        expect_whole(1);
        for (const int version : {2, 1}) {
            EXPECT_EQ(reload(version).moved(), 3U);
            history.push_back(version);
            expect_whole(version);
        }
        journal.take();
    };
    journal.take();

    const TemporaryDirectory directory;
    std::string bytes = read_file(plugin_path("ticker2"));
    EXPECT_FAILS(TN_BAD_FILE, "damaged",
                 plugin.reload(directory.write("cut.so", bytes.substr(0, 9000))));
    expect_recovery("bad file");
    const std::string import("\0tn_test_journal\0", 17);
    bytes[bytes.find(import) + 1] = 'g';
    EXPECT_FAILS(TN_LINK_FAILED, "undefined symbol: gn_test_journal",
                 plugin.reload(directory.write("odd.so", bytes)));
    expect_recovery("missing symbol");
    journal.fail_on("init 2");
    EXPECT_FAILS(TN_INIT_FAILED, "no init 2", reload(2));
    expect_recovery("init 2");
    for (const std::string step :
         {"stop 1", "construct 2", "set 2", "save 1", "restore 2", "start 2"}) {
        journal.fail_on(step, 2);
        EXPECT_FAILS(TN_FAILED, "no " + step, reload(2));
        expect_recovery(step);
    }
    // The start hook that failed had begun a thread. On a slow machine the reload lets that thread
    // run, and must later end it with an error, since its state's destructor joins it.
    while (!errors.empty()) EXPECT_THAT(errors.take(), HasSubstr("thread spinner: "));
    tickers[0].call("run", tenon::Function<void()>([&] {
                        std::thread([&] {
                            EXPECT_FAILS(TN_TIMED_OUT, "the time ran out",
                                         plugin.reload(plugin_path("ticker2"), {20ms}));
                        }).join();
                    }));
    expect_recovery("timeout");
}

TEST_F(Tickers, AnInterfaceThatOnlyAFailedReloadHadRefusesCalls) {
    const auto ticker = create();
    tenon::Ref<geo::Pen> pen;
    journal.on("start 2", [&] {
        pen = ticker.as<geo::Pen>();
        throw std::runtime_error("at " + std::to_string(pen->width()));
    });
    EXPECT_FAILS(TN_FAILED, "at 2", reload(2));
    EXPECT_FAILS(TN_WRONG_STATE, "only a reload that failed", pen->width());
    EXPECT_FALSE(ticker.try_as<geo::Pen>());
    journal.on("start 2", [&] { pen = ticker.as<geo::Pen>(); });
    reload(2);
    EXPECT_EQ(pen->width(), 2);
}

TEST_F(Tickers, OneThatAStopHooksThreadCreatesMovesWithTheOthers) {
    const auto first = create();
    tenon::Ref<> second;
    journal.on("stop 1", [&] {
        if (!second) std::thread([&] { second = create(); }).join();
    });
    EXPECT_EQ(reload(2).moved(), 2U);
    await_tick(second, 2);
}

TEST_F(Tickers, ATimerThatIsEmittingDelaysTheReloadButDoesNotRefuseIt) {
    const auto ticker = create();
    const auto in_event = std::make_shared<Mailbox<bool>>();
    ticker.get<tenon::Source>("timer")
        .connect<tenon::Source::Event>([=, is_first = true]() mutable {
            if (!std::exchange(is_first, false)) return;
            const AwaitedCall call;
            in_event->post(true);
            call.wait_until_awaited();
        })
        .detach();
    in_event->take();
    EXPECT_EQ(reload(2).moved(), 1U);
}

TEST_F(Tickers, ThatCannotRestartAreReported) {
    const auto ticker = create();
    journal.fail_on("construct 2");
    journal.fail_on("start 1");
    EXPECT_FAILS(TN_FAILED, "no construct 2", reload(2));
    EXPECT_EQ(errors.take(), "after a reload: cannot start a test.Ticker: no start 1");
}

TEST_F(Tickers, AStartThatNeedsAThreadWhichTheReloadHoldsBackFailsInsteadOfHanging) {
    const auto ticker = create();
    load("shapes");
    const tenon::Type plotter = runtime.type("geo::Plotter");
    std::promise<void> is_building;
    std::jthread builder;
    journal.on("construct plotter", [&] {
        is_building.set_value();
        ticker.call("version");
    });
    journal.on("start 2", [&] {
        builder = std::jthread([&] { plotter.singleton(); });
        is_building.get_future().wait();
        plotter.singleton();
    });
    EXPECT_FAILS(TN_FAILED, "is itself waiting for the reload; try again", reload(2));
    builder.join();
    journal.on("start 2", [&] { plotter.singleton(); });
    EXPECT_EQ(reload(2).moved(), 1U);
}

using Threads = Tickers;

TEST_F(Threads, PinThePluginAndAreAskedToStopByAnUnload) {
    std::promise<void> go_on;
    journal.on("asked 1", [&] { go_on.get_future().wait(); });
    runtime.create("test.Starter").call("start_thread");
    journal.await("thread 1");
    EXPECT_EQ(plugin.unload().text(), "unloaded ticker; version 1 is held by thread idler");
    journal.await("asked 1");
    EXPECT_FALSE(plugin.wait_unmapped(0s));
    go_on.set_value();
    EXPECT_TRUE(plugin.wait_unmapped(patience));
}

TEST_F(Threads, HoldNoReloadOffAndCannotCauseOne) {
    journal.on("asked 1", [&] { throw std::runtime_error("late"); });
    journal.on("thread 1", [&] {
        EXPECT_FAILS(TN_WRONG_STATE, "this thread is inside the plugin", reload(2));
        errors.post("refused");
    });
    runtime.create("test.Starter").call("start_thread");
    EXPECT_EQ(errors.take(), "refused");
    reload(2);
    EXPECT_EQ(errors.take(), "thread idler: late");
}

TEST_F(Threads, KeepTheirObjectUntilAnUnloadAsksThemToStop) {
    const tenon::Weak<> weak(create({{"threaded", true}}));
    await_tick(weak.lock(), 100);
    plugin.unload();
    journal.await("destroy 1");
}

TEST_F(Threads, ThatStartAfterTheUnloadAreAskedAtOnce) {
    const auto starter = runtime.create("test.Starter");
    plugin.unload();
    starter.call("start_thread");
    journal.await("asked 1");
}

TEST_F(Threads, OfAHostStopAndJoinWhenTheirHandleGoes) {
    bool has_ended = false;
    {
        const tenon::Thread thread([&] {
            has_ended = tenon::Thread::wait_for_stop(1h) && tenon::Thread::stop_requested();
        });
        EXPECT_FALSE(tenon::Thread::stop_requested());
    }
    EXPECT_TRUE(has_ended);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the function is null", tenon::Thread(nullptr, "none"));
}

} // namespace
} // namespace test
