// Submitting work in every way.
#include <array>
#include <atomic>
#include <numeric>
#include <thread>

#include <poll.h>

#include "support/queues.hpp"

namespace test {
namespace {

using testing::ElementsAre;

using Queues = WithQueues;

bool is_readable(int descriptor) {
    pollfd wanted{descriptor, POLLIN, 0};
    return poll(&wanted, 1, 0) == 1;
}

TEST_F(Queues, SerialOneRunsEachTaskOnceAndInOrder) {
    std::vector<int> seen;
    std::vector<int> expected(10000);
    std::iota(expected.begin(), expected.end(), 0);
    for (const int each : expected) queue.async([&seen, each] { seen.push_back(each); });
    EXPECT_EQ(queue.sync([&] { return seen; }), expected);
}

TEST_F(Queues, TasksMayBeMoveOnlyOrLargeAndAreDestroyed) {
    const auto shared = std::make_shared<int>(0);
    struct alignas(64) Wide {
        std::array<int, 100> numbers{5};
    };
    queue.async([shared, owned = std::make_unique<int>(2)] { *shared += *owned; });
    queue.async([shared, wide = Wide()] { *shared += wide.numbers[0]; });
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "null",
                 tenon::Queue().async([shared, wide = Wide()] { *shared += wide.numbers[0]; }));
    queue.sync([] {});
    EXPECT_EQ(*shared, 7);
    EXPECT_EQ(shared.use_count(), 1);
}

TEST_F(Queues, SmallTaskIsNotAllocatedOnItsOwn) {
    struct Small {
        static void* operator new(std::size_t) = delete;
        void operator()() const { mailbox->post("ran"); }

        Mailbox<std::string>* mailbox;
        std::array<char, TN_TASK_ROOM - sizeof(void*)> padding;
    };
    queue.async(Small{&events, {}});
    EXPECT_EQ(events.take(), "ran");
}

TEST_F(Queues, ExceptionGoesToTheErrorHandlerAndTheQueueGoesOn) {
    queue.async([] { throw std::runtime_error("broken"); });
    queue.async([&] { events.post("next"); });
    EXPECT_EQ(errors.take(), "a task on serial queue work: broken");
    EXPECT_EQ(events.take(), "next");
}

TEST_F(Queues, SyncGivesTheResultOrTheExceptionItself) {
    const tenon::Queue child = runtime.queue("child");
    child.set_queue(queue);
    for (const tenon::Queue& each :
         {queue, child, runtime.global_queue(), runtime.queue("", {.concurrent = true})}) {
        EXPECT_EQ(*each.sync([] { return std::make_unique<int>(3); }), 3);
        EXPECT_THROW(each.sync([] { throw std::out_of_range("mine"); }), std::out_of_range);
        EXPECT_EQ(each.sync([] { return tenon::Runtime::current().handle(); }), runtime.handle());
    }
}

TEST_F(Queues, SyncWaitsForEarlierTasksAndForResumption) {
    tenon::Suspension paused = queue.suspend();
    queue.async([&] { events.post("earlier"); });
    const std::jthread caller([&] {
        queue.sync([&] { events.post("sync"); });
        events.post("returned");
    });
    let_time_pass();
    EXPECT_TRUE(events.empty());
    paused = {};
    EXPECT_THAT(events.take(3), ElementsAre("earlier", "sync", "returned"));
}

TEST_F(Queues, SyncExcludesOtherThreadsAndTasks) {
    int unguarded = 0;
    {
        std::array<std::jthread, 3> threads;
        for (std::jthread& each : threads)
            each = std::jthread([&] {
                for (int i = 0; i < 3000; ++i)
                    i % 10 == 0 ? queue.async([&] { ++unguarded; })
                                : queue.sync([&] { void(++unguarded); });
            });
    }
    EXPECT_EQ(queue.sync([&] { return unguarded; }), 9000);
}

TEST_F(Queues, TaskSubmittedDuringSyncRunsAfterIt) {
    queue.sync([&] {
        queue.async([&] { events.post("task"); });
        let_time_pass();
        events.post("sync");
    });
    EXPECT_THAT(events.take(2), ElementsAre("sync", "task"));
}

TEST_F(Queues, SyncMayDropTheLastReference) {
    EXPECT_EQ(queue.sync([&] {
        queue.reset();
        return 1;
    }),
              1);
}

TEST_F(Queues, InactiveOneWaitsForActivation) {
    const tenon::Queue inactive = runtime.queue("later", {.inactive = true});
    inactive.async([&] { events.post("ran"); });
    let_time_pass();
    EXPECT_TRUE(events.empty());
    inactive.activate();
    inactive.activate();
    EXPECT_EQ(events.take(), "ran");
}

TEST_F(Queues, AttributesConfigureThoseThatTheyCreate) {
    const auto plain =
        runtime.create(TN_TYPE_QUEUE_ATTRIBUTES).call("create", "plain").as<tenon::Queue>();
    EXPECT_EQ(plain.kind(), "serial queue");
    const auto made = runtime
                          .create(TN_TYPE_QUEUE_ATTRIBUTES,
                                  {{"concurrent", true}, {"inactive", true}, {"priority", "low"}})
                          .call("create", "made")
                          .as<tenon::Queue>();
    EXPECT_THAT(made.debug(), testing::MatchesRegex("concurrent queue made .*inactive.*"));
    EXPECT_EQ(made.queue(), runtime.global_queue(tenon::Priority::Low));
}

TEST_F(Queues, ConcurrentOneOverlapsTasksButNotBarriers) {
    const tenon::Queue wide = runtime.queue("wide", {.concurrent = true});
    Obstacle first(wide);
    Obstacle second(wide);
    wide.sync([&] { wide.sync([&] { events.post("beside"); }); });
    wide.barrier_async([&] {
        let_time_pass();
        events.post("barrier");
    });
    wide.async([&] { events.post("later"); });
    first.remove();
    let_time_pass();
    EXPECT_EQ(events.take(), "beside");
    EXPECT_TRUE(events.empty());
    second.remove();
    wide.barrier_sync([&] { events.post("last"); });
    EXPECT_THAT(events.take(3), ElementsAre("barrier", "later", "last"));
}

TEST_F(Queues, GlobalOneTreatsBarriersAsOrdinary) {
    const Obstacle busy(runtime.global_queue());
    runtime.global_queue().barrier_async([&] { events.post("async"); });
    EXPECT_EQ(events.take(), "async");
    EXPECT_EQ(runtime.global_queue().barrier_sync([] { return 1; }), 1);
}

TEST_F(Queues, MainOneRunsOnTheThreadThatDrainsIt) {
    const tenon::MainQueue main = runtime.main_queue();
    std::vector<std::thread::id> threads;
    const auto note = [&] { threads.push_back(std::this_thread::get_id()); };
    queue.set_queue(main);
    main.async(note);
    queue.async(note);
    let_time_pass();
    EXPECT_TRUE(threads.empty());
    const std::jthread caller([&] { main.sync(note); });
    while (threads.size() < 3) ASSERT_TRUE(main.drain(patience));
    EXPECT_THAT(threads, testing::Each(std::this_thread::get_id()));
    EXPECT_FALSE(main.drain(1ms));
}

TEST_F(Queues, MainOnesDescriptorIsReadableWhileThereIsWork) {
    const tenon::MainQueue main = runtime.main_queue();
    main.async([&] {
        EXPECT_FAILS(TN_WRONG_STATE, "drained already", main.drain());
        main.async([&] { events.post("next time"); });
    });
    const int descriptor = main.descriptor();
    EXPECT_TRUE(is_readable(descriptor));
    EXPECT_TRUE(main.drain());
    EXPECT_TRUE(events.empty());
    EXPECT_TRUE(is_readable(descriptor));
    EXPECT_TRUE(main.drain());
    EXPECT_FALSE(is_readable(descriptor));
    EXPECT_FAILS(TN_WRONG_TYPE, "only the main queue",
                 tenon::MainQueue(tenon::Ref<>(queue)).drain());
}

TEST_F(Queues, MainOneDiscardsItsTasksWhenNobodyCanDrainIt) {
    const tenon::Group group = runtime.group();
    tenon::Future<int> future;
    {
        const tenon::Runtime brief;
        group.async(brief.main_queue(), [&] { events.post("ran"); });
        future = brief.main_queue().submit([] { return 1; });
    }
    EXPECT_TRUE(group.wait(0s));
    EXPECT_TRUE(events.empty());
    EXPECT_FAILS(TN_WRONG_STATE, "discarded", future.get());
}

TEST_F(Queues, LocalValuesAreFoundThroughTargetsAndDestroyed) {
    static const tenon::QueueLocal<std::shared_ptr<int>> local;
    const auto outer = std::make_shared<int>(1);
    const auto inner = std::make_shared<int>(2);
    const auto read = [] { return local.get() ? **local.get() : 0; };
    const tenon::Queue child = runtime.queue("child");
    child.set_queue(queue);
    local.set(queue, outer);
    EXPECT_EQ(read(), 0);
    EXPECT_EQ(child.submit(read).get(), 1);
    local.set(child, outer);
    local.set(child, inner);
    EXPECT_EQ(outer.use_count(), 2);
    EXPECT_EQ(child.sync(read), 2);
    EXPECT_EQ(queue.sync(read), 1);
    local.erase(child);
    EXPECT_EQ(inner.use_count(), 1);
    EXPECT_EQ(*local.get(child), outer);
    local.set(runtime.queue("brief"), inner);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "global", local.set(runtime.global_queue(), inner));
    EXPECT_EQ(inner.use_count(), 1);
}

TEST_F(Queues, ApplyRunsEveryIndexOnceEvenIfSomeThrow) {
    for (const tenon::Queue& each :
         {queue, runtime.global_queue(), runtime.queue("", {.concurrent = true})}) {
        std::vector<int> runs(5000);
        each.apply(runs.size(), [&](std::size_t index) { ++runs[index]; });
        EXPECT_THROW(each.apply(runs.size(),
                                [&](std::size_t index) {
                                    if (++runs[index], index % 1000 == 0)
                                        throw std::out_of_range("index");
                                }),
                     std::out_of_range);
        each.apply(0, [](std::size_t) { FAIL(); });
        EXPECT_THAT(runs, testing::Each(2));
    }
}

TEST_F(Queues, ApplyIsInOrderUnderASerialTargetAndMayNest) {
    const tenon::Queue wide = runtime.queue("wide", {.concurrent = true});
    std::atomic<int> cells = 0;
    wide.apply(20, [&](std::size_t) {
        wide.apply(20, [&](std::size_t) { cells += wide.is_current() ? 1 : 0; });
    });
    EXPECT_EQ(cells, 400);
    wide.set_queue(queue);
    std::size_t next = 0;
    wide.apply(1000, [&](std::size_t index) { next += index == next ? 1 : 0; });
    EXPECT_EQ(next, 1000);
}

TEST_F(Queues, ApplyOnAGlobalQueueStaysOnTheCallersQueue) {
    std::atomic<int> at_home = 0;
    queue.sync([&] {
        runtime.global_queue().apply(50, [&](std::size_t) {
            at_home += queue.is_current() ? 1 : 0;
            std::this_thread::sleep_for(100us); // So that helpers get a share.
        });
    });
    EXPECT_EQ(at_home, 50);
}

TEST_F(Queues, MoreTasksThanThePoolHasThreadsMayWaitForOneQueue) {
    const tenon::Queue pool = runtime.global_queue();
    const tenon::Group group = runtime.group();
    int total = 0;
    for (int i = 0; i < 2000; ++i) group.async(pool, [&] { queue.submit([&] { ++total; }).get(); });
    ASSERT_TRUE(group.wait(patience));
    EXPECT_EQ(total, 2000);
}

TEST_F(Queues, ABacklogGivesWayToAQueueWithTheSameTarget) {
    const tenon::Queue busy = runtime.queue("busy");
    const tenon::Queue sibling = runtime.queue("sibling");
    busy.set_queue(queue);
    sibling.set_queue(queue);
    bool was_served = false;
    int before = 0;
    {
        const tenon::Suspension paused = queue.suspend();
        for (int i = 0; i < 1000; ++i)
            busy.async([&] {
                if (was_served) return;
                ++before;
                std::this_thread::sleep_for(1ms);
            });
        sibling.async([&] { was_served = true; });
    }
    EXPECT_LT(busy.sync([&] { return before; }), 1000);
}

TEST_F(Queues, AfterNeverRunsEarlyAndKeepsItsQueue) {
    Mailbox<std::chrono::nanoseconds> lateness;
    for (const auto delay : {9000us, 0us, 300us, 4000us}) {
        const auto due = std::chrono::steady_clock::now() + delay;
        queue.after(delay, [&, due] { lateness.post(std::chrono::steady_clock::now() - due); });
    }
    queue.reset();
    EXPECT_THAT(lateness.take(4), testing::Each(testing::Ge(0ns)));
}

TEST_F(Queues, ATaskThatRunsOnAWaitingWorkerIsNotPartOfThatWorkersQueue) {
    const tenon::Queue other = runtime.queue();
    const tenon::Group group = runtime.group();
    for (int i = 0; i < 300; ++i)
        group.async(queue, [&] {
            other.async([&] { EXPECT_TRUE(other.is_current() && !queue.is_current()); });
            other.sync([] {});
        });
    group.wait();
}

TEST(OwnQueue, ATaskThatWaitsForALaterOneGetsAnError) {
    const tenon::Runtime runtime;
    const tenon::Queue queue = runtime.queue("ledger");
    const auto wait = [queue] { return queue.submit([] { return 1; }).get(); };
    EXPECT_FAILS(TN_WRONG_STATE, "cannot wait for a later task", queue.submit(wait).get());
    EXPECT_FAILS(TN_WRONG_STATE, "cannot wait for a later task", queue.sync(wait));
    const tenon::Future<int> earlier = queue.submit([] { return 2; });
    EXPECT_EQ(queue.submit([earlier] { return earlier.get(); }).get(), 2);
}

TEST(OwnQueue, NorCanItWaitForAGroupOrAFutureWithSuchATask) {
    const tenon::Runtime runtime;
    const tenon::Queue queue = runtime.queue("ledger");
    const tenon::Group group = runtime.group();
    const auto wait_for_group = [&] {
        group.async(queue, [] {});
        group.wait();
    };
    EXPECT_FAILS(TN_WRONG_STATE, "cannot wait for a later task",
                 queue.submit(wait_for_group).get());
    EXPECT_FAILS(TN_WRONG_STATE, "cannot wait for a later task",
                 queue.sync([&] { queue.submit([] {}).wait(); }));
    EXPECT_TRUE(group.wait());

    tenon::Suspension paused = queue.suspend(); // The two tasks are then taken as one batch.
    const tenon::Future<bool> waiter = queue.submit([&] { return group.wait(); });
    group.async(queue, [] {});
    paused = {};
    EXPECT_FAILS(TN_WRONG_STATE, "cannot wait for a later task", waiter.get());
    EXPECT_TRUE(group.wait());
}

TEST(OwnQueue, WaitingForAMainQueueThatNobodyDrainsIsAnError) {
    const tenon::Runtime runtime;
    const tenon::MainQueue main = runtime.main_queue();
    const tenon::Group group = runtime.group();
    int runs = 0;
    group.async(main, [&] { ++runs; });
    EXPECT_FAILS(TN_WRONG_STATE, "no thread has drained the main queue", group.wait());
    main.drain();
    group.async(main, [&] { ++runs; });
    EXPECT_TRUE(group.wait());
    EXPECT_TRUE(main.submit([&] { ++runs; }).wait());
    group.async(runtime.global_queue(), [&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        group.async(main, [&] { ++runs; });
    });
    EXPECT_TRUE(group.wait());
    EXPECT_EQ(runs, 4);
}

TEST(OwnQueue, TheThreadThatDrainsTheMainQueueMayWaitForIt) {
    const tenon::Runtime runtime;
    const tenon::MainQueue main = runtime.main_queue();
    main.drain();
    std::string order;
    main.async([&] { order += 'a'; });
    main.sync([&] { order += main.is_current() ? 'b' : '?'; });
    EXPECT_EQ(order, "ab");
    const auto twice = [](int number) { return 2 * number; };
    EXPECT_EQ(main.submit([] { return 1; }).then(runtime.global_queue(), twice).get(), 2);
    const tenon::Queue feeder = runtime.queue();
    feeder.set_queue(main);
    EXPECT_EQ(feeder.submit([] { return 3; }).get(), 3);
    EXPECT_FAILS(TN_WRONG_STATE, "would never end", feeder.sync([] {}));
}

} // namespace
} // namespace test
