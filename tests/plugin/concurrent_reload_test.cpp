#include <atomic>
#include <latch>

#include "package/contract/counter.hpp"
#include "support/reloads.hpp"
#include "support/workers.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using ConcurrentReload = WithWorkers;

// Runs `during` inside a call, while another thread reloads; the call must end on the old code.
tenon::ReloadReport reload_during(const WithWorkers& fixture, const tenon::Ref<Worker>& worker,
                                  const std::function<void(const AwaitedCall&)>& during) {
    std::future<tenon::ReloadReport> reloading;
    const int version = worker->run([&] {
        const AwaitedCall call;
        reloading =
            std::async(std::launch::async, [&] { return fixture.reload(2, {.timeout = 1h}); });
        during(call);
    });
    EXPECT_EQ(version, 1);
    return reloading.get();
}

TEST_F(ConcurrentReload, TimesOutOnALongCallAndChangesNothing) {
    const auto worker = create("test.Mover", {{"count", 1}});
    BlockedCall call(worker);
    EXPECT_FAILS(TN_TIMED_OUT, "has been in test.Mover.run (object 0x",
                 reload(2, {.timeout = 20ms}));
    EXPECT_EQ(worker->bump(), 2);
    EXPECT_EQ(mapped_copies("worker2"), 0U);
    EXPECT_EQ(call.finish(), 1);
    reload(2, {.timeout = 0s});
    EXPECT_EQ(worker->bump(), 3);
}

TEST_F(ConcurrentReload, ATimeoutOfZeroInCMeansTheDefaultAndANegativeOneDoesNotWait) {
    const auto worker = create("test.Mover");
    const auto reload_in_c = [&](std::int64_t timeout_ns) {
        return tn_plugin_reload(plugin.handle(), plugin_path("worker2").c_str(), timeout_ns,
                                nullptr, nullptr);
    };
    {
        BlockedCall call(worker);
        EXPECT_EQ(reload_in_c(-1), TN_TIMED_OUT);
    }
    std::future<tn_status> reloading;
    worker->run([&] {
        const AwaitedCall call;
        reloading = std::async(std::launch::async, reload_in_c, 0);
        call.wait_until_awaited();
    });
    EXPECT_EQ(reloading.get(), TN_OK);
    EXPECT_EQ(worker->version(), 2);
}

TEST_F(ConcurrentReload, ARunningCallMayReenterAndEndsOnTheOldCode) {
    const auto worker = create("test.Mover");
    reload_during(*this, worker, [&](const AwaitedCall& call) {
        while (!call.is_awaited())
            EXPECT_EQ(worker->version() + create("test.Stayer")->version(), 2);
    });
    EXPECT_EQ(worker->version(), 2);
}

TEST_F(ConcurrentReload, ARunningCallMayWaitForAThreadThatTheGateHoldsBack) {
    const auto worker = create("test.Mover");
    int bumps = 0;
    const tenon::ReloadReport report = reload_during(*this, worker, [&](const AwaitedCall& call) {
        std::thread([&] {
            for (; !call.is_awaited(); ++bumps) worker->bump();
        }).join();
    });
    EXPECT_EQ(report.moved(), 1U);
    EXPECT_EQ(worker.get<int>("count"), bumps);
}

TEST_F(ConcurrentReload, ARunningCallMayCountLoadsButNotWaitForTheReload) {
    reload_during(*this, create("test.Mover"), [&](const AwaitedCall& call) {
        call.wait_until_awaited();
        runtime.load(plugin_path("worker1"));
        EXPECT_FALSE(plugin.unload().unmapped());
        EXPECT_FAILS(TN_WRONG_STATE, "may be waiting for the call that this one is in",
                     plugin.unload());
    });
    EXPECT_EQ(plugin.version(), "2");
}

TEST_F(ConcurrentReload, OtherPluginsGoOnMeanwhile) {
    const auto worker = create("test.Watched");
    const auto counter = runtime.load(plugin_path("tally1")).create<demo::Counter>("demo.Tally");
    on("construct 2", [&](const Bumper&) { std::thread([&] { counter->add(1); }).join(); });
    reload(2);
    EXPECT_EQ(counter.get<int>("count"), 1);
}

TEST_F(ConcurrentReload, LosesNoUpdateAndNoObject) {
    const auto shared = create("test.Mover");
    std::atomic<std::int64_t> bumps = 0;
    std::latch started(3);
    const auto churn = [&](const std::stop_token& stop) {
        std::vector<tenon::Ref<Worker>> recent(8);
        started.count_down();
        for (std::size_t i = 0; !stop.stop_requested(); ++i) {
            shared->run([&] { shared->bump(); });
            ++bumps;
            auto& worker = recent[i % recent.size()];
            if (worker) {
                ASSERT_EQ(worker->bump(), static_cast<std::int64_t>(i - recent.size() + 1));
            }
            worker = create("test.Mover", {{"count", i}});
        }
    };
    {
        const std::array threads = {std::jthread(churn), std::jthread(churn), std::jthread(churn)};
        started.wait();
        for (int i = 0; i < 150; ++i) {
            reload(2 - i % 2, {.timeout = 1h});
            ASSERT_EQ(shared->version(), 2 - i % 2);
        }
    }
    EXPECT_EQ(shared.get<std::int64_t>("count"), bumps);
    EXPECT_EQ(mapped_copies("worker"), 1U);
}

TEST_F(ConcurrentReload, TwoReloadersTakeTurns) {
    const auto worker = create("test.Mover");
    const auto reloads = [&](int version) {
        for (int i = 0; i < 50; ++i) {
            EXPECT_EQ(reload(version, {.timeout = 1h}).moved(), 1U);
            worker->bump();
        }
    };
    std::thread other(reloads, 1);
    reloads(2);
    other.join();
    EXPECT_EQ(worker.get<int>("count"), 100);
}

TEST_F(ConcurrentReload, ClosingTheRuntimeMeanwhileUnloadsAfterwards) {
    const auto worker = create("test.Watched", {{"count", 1}});
    on("set 2",
       [&](const Bumper&) { std::thread([&] { tn_runtime_close(runtime.handle()); }).join(); });
    reload(2);
    EXPECT_EQ(worker->bump(), 2);
    EXPECT_FAILS(TN_WRONG_STATE, "the runtime is closed", create("test.Mover"));
}

} // namespace
} // namespace test
