// Semaphores, groups, running once, and the pool's answer to tasks that wait.
#include <array>
#include <atomic>
#include <latch>
#include <thread>

#include "support/queues.hpp"

namespace test {
namespace {

using testing::ElementsAre;

using Semaphores = WithQueues;
using Groups = WithQueues;
using RunningOnce = WithQueues;
using ThePool = WithQueues;

TEST_F(Semaphores, WaitTakesAUnitAndATimeoutTakesNone) {
    const tenon::Semaphore semaphore = runtime.semaphore(1);
    EXPECT_TRUE(semaphore.wait(0s));
    EXPECT_FALSE(semaphore.wait(0s));
    const auto start = std::chrono::steady_clock::now();
    EXPECT_FALSE(semaphore.wait(2ms));
    EXPECT_GE(std::chrono::steady_clock::now() - start, 2ms);
    EXPECT_FALSE(semaphore.signal());
    EXPECT_TRUE(semaphore.wait());
    EXPECT_FALSE(semaphore.wait(0s));
    semaphore.signal();
    EXPECT_FAILS(TN_OUT_OF_RANGE, "not -1", runtime.semaphore(-1));
}

TEST_F(Semaphores, SignalSaysWhetherItWokeSomeone) {
    const tenon::Semaphore semaphore = runtime.semaphore();
    bool woke = false;
    for (int tries = 0; tries < 1000 && !woke; ++tries) { // The waiter may be late.
        const std::jthread waiter([&] { semaphore.wait(); });
        let_time_pass(1ms);
        woke = semaphore.signal();
    }
    EXPECT_TRUE(woke);
}

TEST_F(Semaphores, LoseNoUnitWhenTimeoutsRaceWithSignals) {
    const tenon::Semaphore semaphore = runtime.semaphore();
    std::atomic<int> taken = 0;
    {
        std::array<std::jthread, 3> takers;
        for (std::jthread& each : takers)
            each = std::jthread([&](const std::stop_token& stop) {
                while (!stop.stop_requested()) taken += semaphore.wait(1us) ? 1 : 0;
            });
        for (int i = 0; i < 2000; ++i) {
            semaphore.signal();
            if (i % 4 == 0) std::this_thread::sleep_for(1us);
        }
    }
    while (semaphore.wait(0s)) ++taken;
    EXPECT_EQ(taken, 2000);
}

TEST_F(Groups, WakeWaitersAndNotifyOnceAtZeroAndCanBeUsedAgain) {
    const tenon::Group group = runtime.group();
    for (int round = 0; round < 3; ++round) {
        tenon::Group::Ticket first = group.enter();
        tenon::Group::Ticket second = group.enter();
        group.notify(queue, [&] { events.post("notified"); });
        const std::jthread waiter([&] { events.post(group.wait() ? "woke" : "gave up"); });
        first = {};
        EXPECT_FALSE(group.wait(2ms));
        EXPECT_TRUE(events.empty());
        second = {};
        EXPECT_THAT(events.take(2), testing::UnorderedElementsAre("notified", "woke"));
    }
    group.notify(queue, [&] { events.post("at once"); });
    EXPECT_THAT(queue.sync([&] { return events.take(); }), "at once");
    EXPECT_TRUE(events.empty());
}

TEST_F(Groups, CountTasksUntilTheyAreDestroyedAndOutliveTheirHandle) {
    const auto shared = std::make_shared<std::atomic<int>>(0);
    tenon::Group group = runtime.group();
    {
        const tenon::Suspension paused = queue.suspend();
        for (int i = 0; i < 1000; ++i)
            group.async(i % 2 ? queue : runtime.global_queue(), [shared] { ++*shared; });
        group.notify(runtime.global_queue(),
                     [&] { events.post(std::to_string(*shared + shared.use_count())); });
        group.reset();
    }
    EXPECT_EQ(events.take(), "1001");
}

TEST_F(Groups, FinishWhileTheirQueueIsBusyWithSomethingElse) {
    const tenon::Group group = runtime.group();
    {
        const tenon::Suspension gather = queue.suspend();
        group.async(queue, [] {});
        queue.async([&] { events.post(group.wait(patience) ? "finished" : "stuck"); });
    }
    EXPECT_EQ(events.take(), "finished");
}

TEST_F(RunningOnce, BlocksRivalsUntilItIsDone) {
    tenon::Once once;
    int runs = 0;
    std::array<std::jthread, 4> threads;
    for (std::jthread& each : threads)
        each = std::jthread([&] {
            once([&] {
                let_time_pass();
                ++runs;
            });
            EXPECT_EQ(runs, 1);
        });
}

TEST_F(RunningOnce, TriesAgainAfterAFailureAndRefusesRecursion) {
    tenon::Once once;
    EXPECT_THROW(once([] { throw std::out_of_range("first"); }), std::out_of_range);
    EXPECT_FAILS(TN_WRONG_STATE, "asked for itself", once([&] { once([] {}); }));
    once([&] { events.post("third"); });
    once([&] { events.post("fourth"); });
    EXPECT_EQ(events.take(), "third");
    EXPECT_TRUE(events.empty());
}

TEST_F(ThePool, FinishesTwoHundredTasksThatWaitForALaterOne) {
    const tenon::Semaphore semaphore = runtime.semaphore();
    const tenon::Group group = runtime.group();
    std::atomic<int> finished = 0;
    for (int i = 0; i < 200; ++i)
        group.async(runtime.global_queue(), [&] { finished += semaphore.wait(patience) ? 1 : 0; });
    group.async(runtime.global_queue(), [&] {
        for (int i = 0; i < 200; ++i) semaphore.signal();
    });
    group.wait();
    EXPECT_EQ(finished, 200);
}

TEST_F(ThePool, NoticesTasksThatBlockInWhatIsNotTenons) {
    const int tasks = static_cast<int>(std::min(std::thread::hardware_concurrency(), 100U)) + 10;
    std::latch all_running(tasks);
    const tenon::Group group = runtime.group();
    for (int i = 0; i < tasks; ++i)
        group.async(runtime.queue(), [&] { all_running.arrive_and_wait(); });
    EXPECT_TRUE(group.wait(patience));
}

TEST_F(ThePool, LetsNoBusyQueueStarveAnotherOfAnyPriority) {
    struct Spinner {
        void operator()() const {
            if (!*stop) group.async(queue, *this);
        }
        tenon::Queue queue;
        tenon::Group group;
        std::atomic<bool>* stop;
    };
    std::atomic<bool> stop = false;
    const tenon::Group group = runtime.group();
    for (unsigned i = 0; i < 2 * std::thread::hardware_concurrency(); ++i)
        Spinner{runtime.queue("busy", {.priority = tenon::Priority::High}), group, &stop}();
    const tenon::Queue sibling = runtime.queue("busy sibling");
    sibling.set_queue(queue);
    Spinner{sibling, group, &stop}();

    queue.async([&] { events.post("normal"); });
    EXPECT_EQ(events.take(), "normal");
    runtime.queue("", {.priority = tenon::Priority::Low}).async([&] { stop = true; });
    EXPECT_TRUE(group.wait(patience));
}

TEST_F(ThePool, InterruptsALongBacklogForOtherWork) {
    std::atomic<bool> stop = false;
    std::atomic<int> unhurried = 0;
    const tenon::Group group = runtime.group();
    const unsigned cores = std::thread::hardware_concurrency();
    for (unsigned i = 0; i < cores; ++i) {
        const tenon::Queue backlog = runtime.queue("backlog");
        const tenon::Suspension gather = backlog.suspend();
        for (int j = 0; j < 5000; ++j)
            group.async(backlog, [&] {
                const auto until = std::chrono::steady_clock::now() + 1ms;
                while (!stop && std::chrono::steady_clock::now() < until) continue;
                unhurried += stop ? 0 : 1;
            });
    }
    group.async(queue, [&] { stop = true; });
    group.wait();
    EXPECT_LT(unhurried, 5000);
}

} // namespace
} // namespace test
