// No caller reaches an object between its stop hook and its start hook.
#include <atomic>

#include <poll.h>

#include "reload/daemons.hpp"

namespace test {
namespace {

using Stopping = Daemons;

TEST_F(Stopping, EveryAcceptedCallReachesAStartedObject) {
    const auto log = create("Log");
    std::atomic<std::int64_t> calls = 0;
    {
        const auto write = [&] { log.call("write"), ++calls; };
        const std::array writers = {keep_doing(write), keep_doing(write)};
        reload_often(60);
    }
    EXPECT_EQ(log.get<std::int64_t>("lost"), 0);
    EXPECT_EQ(log.get<std::int64_t>("written"), calls);
}

TEST_F(Stopping, ACallFromAnotherObjectsHookStartsItsTargetFirst) {
    const auto older = create("Log");
    const auto middle = create("Log");
    const auto newer = create("Log");
    // Objects stop newest first and start oldest first, so both calls find their target stopped.
    older.set("peer", newer);
    older.set("on_stop", "write");
    middle.set("peer", newer);
    middle.set("on_start", "write");
    reload(2);
    EXPECT_EQ(newer.get<int>("written"), 2);
    EXPECT_EQ(newer.get<int>("lost"), 0);
    older.set("on_stop", "");
}

TEST_F(Stopping, StopHooksThatCallEachOtherRefuseTheReloadAndLoseNothing) {
    const auto first = create("Log", {{"on_stop", "write"}});
    const auto second = create("Log", {{"on_stop", "write"}, {"peer", first}});
    first.set("peer", second);
    EXPECT_FAILS(TN_WRONG_STATE, "stop hooks must not call each other's objects in a cycle",
                 reload(2));
    for (const tenon::Ref<>& each : {first, second}) {
        each.call("write");
        EXPECT_EQ(each.get<int>("lost"), 0);
        each.set("on_stop", "");
        each.set("peer", tenon::Ref<>());
    }
}

TEST_F(Stopping, ARestoreHookMayReadAnotherObjectButNotChangeDataThatHasBeenCarried) {
    const auto first = create("Log", {{"on_restore", "version"}});
    const auto second = create("Log", {{"on_restore", "version"}, {"peer", first}});
    first.set("peer", second);
    EXPECT_EQ(reload(2).moved(), 2U);
    first.set("on_restore", "write");
    second.set("on_restore", "write");
    EXPECT_FAILS(TN_WRONG_STATE, "has changed a daemon.Log whose data had already been carried",
                 reload(1));
    EXPECT_EQ(first.get<int>("written") + second.get<int>("written"), 2);
    first.set("peer", tenon::Ref<>());
}

TEST_F(Stopping, StopHooksMayFlushDownALongChain) {
    std::vector<tenon::Ref<>> chain = {create("Log")};
    for (int i = 0; i < 7; ++i) {
        chain.push_back(create("Log"));
        chain.rbegin()[1].set("peer", chain.back());
        chain.rbegin()[1].set("on_stop", "write");
    }
    EXPECT_EQ(reload(2).moved(), 8U);
    EXPECT_GT(chain.back().get<int>("written"), 0);
    EXPECT_EQ(chain.back().get<int>("lost"), 0);
}

TEST_F(Stopping, WhatARestoreHookWritesToAnotherObjectIsKeptOrRefusesTheReload) {
    const std::array logs = {create("Log"), create("Log")};
    int version = 1;
    int refusals = 0;
    for (const std::size_t writer : {0U, 1U}) {
        const tenon::Ref<>& written = logs.at(1 - writer);
        logs.at(writer).set("peer", written);
        logs.at(writer).set("on_restore", "buffer");
        try {
            reload(3 - version);
            version = 3 - version;
        } catch (const tenon::Error& error) {
            EXPECT_THAT(error.what(), testing::HasSubstr("the change would be lost"));
            ++refusals;
        }
        EXPECT_EQ(written.get<int>("written"), 1);
        logs.at(writer).set("on_restore", "");
        logs.at(writer).set("peer", tenon::Ref<>());
    }
    EXPECT_EQ(refusals, 1);
}

TEST_F(Stopping, AnObjectThatAStopHookDropsIsNotStartedAgain) {
    const auto owner = create("Owner");
    journal.take();
    EXPECT_EQ(reload(2).moved(), 1U);
    EXPECT_THAT(journal.take(), testing::ElementsAre("stop 1", "start 2"));
}

TEST_F(Stopping, AHookMayCallAnObjectThatWaitsForItsOwnThread) {
    const auto clerk = create("Clerk");
    const auto log = create(
        "Log", {{"peer", clerk}, {"on_start", "ask"}, {"on_stop", "ask"}, {"on_restore", "ask"}});
    EXPECT_EQ(reload(2).moved(), 2U);
    log.stop();
    clerk.stop();
}

TEST_F(Stopping, AHooksSyncOnAnotherQueueDoesNotLetThatQueuesTasksIn) {
    const auto log = create("Log");
    const tenon::Queue shared = runtime.queue("shared");
    const auto write = [&] {
        EXPECT_FAILS(TN_TIMED_OUT, "the stop hook of daemon.Log", log.call("write"));
    };
    journal.on("stop 1", [&] {
        std::thread([&] { shared.async(write); }).join();
        shared.sync([] {});
    });
    runtime.global_queue().submit([&] { reload(2, {50ms}); }).get();
}

TEST_F(Stopping, AStopHookJoinsThreadsThatCallItsObject) {
    for (const char* kind : {"tenon", "std"})
        for (const char* method : {"bump", "serve"}) {
            SCOPED_TRACE(std::string(kind) + ' ' + method);
            const auto spinner = create("Spinner", {{"kind", kind}, {"method", method}});
            for (const int version : {2, 1}) {
                journal.await("bump " + std::to_string(3 - version));
                EXPECT_EQ(reload(version, {600ms}).moved(), 1U);
            }
            spinner.stop();
            journal.take();
        }
}

TEST_F(Stopping, WhatAStdThreadHandsToAQueueIsNotLost) {
    const tenon::MainQueue main = runtime.main_queue();
    const tenon::Queue serial = runtime.queue();
    const tenon::Queue& main_as_queue = main;
    for (const auto& [queue, syncs] :
         {std::pair(serial, false), {serial, true}, {main_as_queue, false}}) {
        const auto poster = create("Poster", {{"queue", queue}, {"syncs", syncs}});
        poster.set_queue(queue);
        for (int i = 0; i < 10; ++i) {
            journal.take();
            journal.await("posted " + std::to_string(1 + i % 2));
            reload(2 - i % 2);
        }
        poster.stop();
        main.drain();
        serial.sync([] {});
        EXPECT_EQ(poster.get<int>("done"), poster.get<int>("posted"));
    }
}

TEST_F(Stopping, AJoinedThreadsSyncOnTheMainQueueFailsInsteadOfDeadlocking) {
    const tenon::MainQueue main = runtime.main_queue();
    const auto poster = create("Poster", {{"queue", main}, {"syncs", true}});
    pollfd is_waiting{main.descriptor(), POLLIN, 0};
    ASSERT_EQ(poll(&is_waiting, 1, 30000), 1);
    reload(2);
    EXPECT_THAT(journal.take(), testing::Contains(testing::HasSubstr("use async instead of sync")));
    std::future<void> stopping = std::async(std::launch::async, [&] { poster.stop(); });
    while (stopping.wait_for(0s) != std::future_status::ready) main.drain(1ms);
}

TEST_F(Stopping, AStopHookEndsWorkThatKeepsSubmittingItself) {
    for (const int version : {2, 1}) {
        const auto relay = create("Relay", {{"from_thread", version == 1}});
        journal.await("relaying " + std::to_string(3 - version));
        EXPECT_EQ(reload(version, {600ms}).moved(), 1U);
        journal.await("relaying " + std::to_string(version));
        relay.stop();
        reload(version); // This waits for the last task, which may not keep the object alive.
    }
}

TEST_F(Stopping, AHookThatNeedsAHeldCallersLockFailsThatCallerByName) {
    const auto log = create("Log");
    std::mutex world;
    std::jthread caller;
    Mailbox<bool> is_locked;
    journal.on("start 2", [&] {
        caller = std::jthread([&] {
            const std::lock_guard lock(world);
            is_locked.post(true);
            EXPECT_FAILS(TN_TIMED_OUT,
                         "the reload of daemon has been in the start hook of daemon.Log",
                         log.call("write"));
        });
        is_locked.take();
        const std::lock_guard lock(world);
    });
    reload(2, {100ms});
    caller.join();
    log.call("write");
    EXPECT_EQ(log.get<int>("written"), 1);
}

TEST_F(Stopping, HooksNeverOverlapTheWorkOfTheirObjectsQueue) {
    const tenon::Queue queue = runtime.queue("io");
    const auto sink = runtime.type("daemon.Sink").create_stopped();
    sink.set_queue(queue);
    queue.sync([&] { sink.start(); });
    {
        const std::jthread feeder = keep_doing([&] { sink.call_async("put").get(); });
        reload_often(20);
    }
    queue.sync([&] { sink.stop(); });
    EXPECT_EQ(sink.get<int>("faults"), 0);
}

TEST_F(Stopping, HooksRunOnTheMainQueuesThreadWhoeverReloads) {
    const tenon::MainQueue main = runtime.main_queue();
    const auto sink = runtime.type("daemon.Sink").create_stopped();
    sink.set_queue(main);
    main.async([&] { sink.start(); });
    main.drain();
    std::vector<std::thread::id> threads;
    for (const char* hook : {"stop 1", "start 2", "stop 2", "start 1"})
        journal.on(hook, [&] { threads.push_back(std::this_thread::get_id()); });

    std::future<tenon::ReloadReport> reloading = start_reload(2);
    while (reloading.wait_for(0s) != std::future_status::ready) main.drain(1ms);
    EXPECT_EQ(reloading.get().moved(), 1U);
    reload(1);
    EXPECT_THAT(threads,
                testing::AllOf(testing::SizeIs(4), testing::Each(std::this_thread::get_id())));
    EXPECT_EQ(sink.get<int>("faults"), 0);

    std::thread([&] {
        EXPECT_FAILS(TN_TIMED_OUT, "the hooks must run on the main queue", reload(2, {20ms}));
    }).join();
    EXPECT_EQ(threads.size(), 4U);
    main.async([&] { sink.stop(); });
    main.drain();
}

TEST_F(Stopping, AHookMaySyncOnItsOwnQueue) {
    const tenon::Queue queue = runtime.queue("io");
    const auto log = create("Log");
    log.set_queue(queue);
    bool has_flushed = false;
    journal.on("stop 1", [&] { queue.sync([&] { has_flushed = true; }); });
    reload(2);
    EXPECT_TRUE(has_flushed);
}

} // namespace
} // namespace test
