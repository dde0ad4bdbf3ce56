// Sources of data, time, descriptors and signals.
#include <array>
#include <csignal>

#include <fcntl.h>
#include <unistd.h>

#include "support/queues.hpp"

namespace test {
namespace {

using tenon::Source;
using testing::ElementsAre;

class Sources : public WithQueues {
public:
    void TearDown() override {
        queue.sync([] {}); // A handler may still be leaving the mailbox.
        for (const int each : pipe_) close(each);
    }

    Source listen(Source source) {
        source.on_event(
            [this](std::uint64_t given) { data.post(queue.is_current() ? given : 999); });
        source.activate();
        return source;
    }

    std::array<int, 2>& open_pipe() {
        EXPECT_EQ(pipe2(pipe_.data(), O_NONBLOCK), 0);
        return pipe_;
    }

    Mailbox<std::uint64_t> data;

private:
    std::array<int, 2> pipe_{-1, -1};
};

TEST_F(Sources, ThatAreReleasedLeaveTheMainQueue) {
    const tenon::MainQueue main = runtime.main_queue();
    tenon::Source source = tenon::Source::data(main);
    source.activate();
    source.merge(1);
    source = {};
    EXPECT_FALSE(main.drain());
}

TEST_F(Sources, StartInactiveAndDeliverOnTheirQueue) {
    const Source source = Source::data(queue);
    source.on_event([&] { events.post("early"); });
    source.merge(2);
    queue.sync([] {});
    EXPECT_TRUE(events.empty());
    listen(source);
    EXPECT_EQ(data.take(), 2);
}

TEST_F(Sources, MergeDataByAddingOringOrReplacing) {
    const auto merged = [&](tenon::Merge how, std::initializer_list<std::uint64_t> given) {
        const Source source = listen(Source::data(queue, how));
        {
            const tenon::Suspension paused = source.suspend();
            for (const std::uint64_t each : given) source.merge(each);
        }
        return queue.sync([&] { return data.empty() ? "nothing" : std::to_string(data.take()); });
    };
    EXPECT_EQ(merged(tenon::Merge::Add, {3, 5, 1}), "9");
    EXPECT_EQ(merged(tenon::Merge::Or, {3, 5, 1}), "7");
    EXPECT_EQ(merged(tenon::Merge::Replace, {3, 5, 1}), "1");
    EXPECT_EQ(merged(tenon::Merge::Add, {1, UINT64_MAX}), "nothing");
    EXPECT_EQ(merged(tenon::Merge::Or, {0}), "nothing");
    EXPECT_EQ(merged(tenon::Merge::Replace, {4, 0}), "nothing");
}

TEST_F(Sources, CoalesceWhileBusyAndNeverOverlapEvenOnAConcurrentQueue) {
    Mailbox<bool> go_on;
    const Source source = Source::data(runtime.global_queue());
    source.on_event([&](std::uint64_t given) {
        data.post(given);
        go_on.take();
    });
    source.on_cancel([&] { events.post("cancelled"); });
    source.activate();
    source.merge(1);
    EXPECT_EQ(data.take(), 1);
    source.merge(2);
    source.merge(3);
    let_time_pass();
    EXPECT_TRUE(data.empty());
    go_on.post(true);
    EXPECT_EQ(data.take(), 5);

    source.merge(4);
    source.cancel();
    source.cancel();
    let_time_pass();
    EXPECT_TRUE(events.empty()); // The handler is still running.
    go_on.post(true);
    EXPECT_EQ(events.take(), "cancelled");
    let_time_pass();
    EXPECT_TRUE(data.empty() && events.empty() && source.is_cancelled());
    EXPECT_FAILS(TN_WRONG_STATE, "has been cancelled", source.on_event([] {}));
}

TEST_F(Sources, ReleaseStopsEventsAndSkipsTheCancelHandler) {
    const auto captured = std::make_shared<int>();
    {
        const tenon::Suspension paused = queue.suspend();
        const Source timer = listen(Source::timer(queue, 0s, 1ms));
        timer.on_cancel([this, captured] { events.post("cancelled"); });
        let_time_pass();
    }
    let_time_pass();
    EXPECT_TRUE(queue.sync([&] { return data.empty() && events.empty(); }));
    EXPECT_EQ(captured.use_count(), 1);
}

TEST_F(Sources, HandlerMayCancelItsOwnSourceAndErrorsAreReported) {
    {
        const Source timer = Source::timer(queue, 0s, 1ms, "beat");
        timer.on_event([timer, beats = 0]() mutable {
            if (++beats == 1) throw std::runtime_error("skipped");
            timer.cancel();
        });
        timer.on_cancel([&] { events.post("cancelled"); });
        timer.activate();
    }
    EXPECT_EQ(errors.take(), "a handler of timer beat: skipped");
    EXPECT_EQ(events.take(), "cancelled");
}

TEST_F(Sources, EmitASignalAfterTheHandler) {
    const Source source = listen(Source::data(queue));
    source.connect<Source::Event>([&](std::uint64_t given) { data.post(given + 100); }).detach();
    source.merge(1);
    EXPECT_THAT(data.take(2), ElementsAre(1, 101));
}

TEST_F(Sources, TimerIsNeverEarlyAndCountsTheIntervalsThatPassed) {
    const auto start = std::chrono::steady_clock::now();
    const Source timer = Source::timer(queue, 3ms, 2ms);
    let_time_pass(12ms);
    listen(timer);
    std::uint64_t total = data.take();
    EXPECT_GE(total, 5);
    for (int i = 0; i < 5; ++i) {
        EXPECT_GE(std::chrono::steady_clock::now() - start, 3ms + (total - 1) * 2ms);
        total += data.take();
    }
}

TEST_F(Sources, TimerThatIsSetAgainDiscardsItsCount) {
    const Source timer = Source::timer(queue, 0s, 100us);
    let_time_pass();
    timer.set_timer(std::chrono::hours::max(), std::chrono::hours::max());
    listen(timer);
    EXPECT_TRUE(queue.sync([&] { return data.empty(); }));
    timer.set_timer(1ms);
    EXPECT_EQ(data.take(), 1);
    let_time_pass();
    EXPECT_TRUE(data.empty());
    EXPECT_FAILS(TN_WRONG_TYPE, "not a timer", Source::data(queue).set_timer(1s));
}

TEST_F(Sources, BlockedHandlersDoNotStallTheManager) {
    const auto go_on = std::make_shared<Mailbox<bool>>();
    std::vector<Source> blocked;
    for (int i = 0; i < 8; ++i) {
        blocked.push_back(Source::timer(runtime.global_queue(), 0s));
        blocked.back().on_event([this, go_on] {
            std::array<char, 16> name{};
            pthread_getname_np(pthread_self(), name.data(), name.size());
            events.post(name.data());
            go_on->take();
        });
        blocked.back().activate();
    }
    EXPECT_THAT(events.take(8), testing::Each("tenon worker"));
    const Source timer = listen(Source::timer(queue, 1ms));
    EXPECT_EQ(data.take(), 1);
    for (int i = 0; i < 8; ++i) go_on->post(true);
}

TEST_F(Sources, ReaderEstimatesTheBytesAndSeesTheEnd) {
    auto& [in, out] = open_pipe();
    const Source reader = Source::readable(queue, in);
    reader.on_event([&, descriptor = in](std::uint64_t bytes) {
        std::array<char, 3> some{};
        if (read(descriptor, some.data(), some.size()) == 0) reader.cancel();
        data.post(bytes);
    });
    reader.activate();
    ASSERT_EQ(write(out, "hello", 5), 5);
    EXPECT_THAT(data.take(2), ElementsAre(5, 2));
    close(std::exchange(out, -1));
    EXPECT_EQ(data.take(), 0);
    queue.sync([] {});
}

TEST_F(Sources, ReaderSkipsWhatSomebodyElseHasRead) {
    auto& [in, out] = open_pipe();
    const Source reader = Source::readable(queue, in);
    ASSERT_EQ(write(out, "x", 1), 1);
    let_time_pass();
    char byte = 0;
    ASSERT_EQ(read(in, &byte, 1), 1);
    listen(reader);
    EXPECT_TRUE(queue.sync([&] { return data.empty(); }));
    ASSERT_EQ(write(out, "yz", 2), 2);
    EXPECT_EQ(data.take(), 2);
}

TEST_F(Sources, ReaderOfARegularFileGivesWhatIsLeft) {
    const int file = open(plugin_path("tally1").c_str(), O_RDONLY);
    lseek(file, -10, SEEK_END);
    const Source reader = listen(Source::readable(queue, file));
    close(file);
    EXPECT_EQ(data.take(), 10);
}

TEST_F(Sources, WriterWaitsForRoom) {
    auto& [in, out] = open_pipe();
    std::array<char, 4096> block{};
    while (write(out, block.data(), block.size()) > 0) continue;
    const Source writer = listen(Source::writable(queue, out));
    let_time_pass();
    EXPECT_TRUE(data.empty());
    while (read(in, block.data(), block.size()) > 0) continue;
    EXPECT_EQ(data.take(), 1);
}

TEST_F(Sources, SignalsReachEverySourceAndTheOldHandlerComesBack) {
    const auto before = std::signal(SIGUSR1, SIG_IGN);
    {
        const Source first = listen(Source::signal(queue, SIGUSR1));
        const Source second = Source::signal(queue, SIGUSR1);
        for (int i = 0; i < 3; ++i) {
            std::raise(SIGUSR1);
            EXPECT_EQ(data.take(), 1);
        }
        first.cancel(); // After the manager has told both.
        listen(second);
        EXPECT_EQ(data.take(), 3);
    }
    queue.sync([] {});
    EXPECT_EQ(std::signal(SIGUSR1, before), SIG_IGN);
}

TEST_F(Sources, RefuseWhatCannotBeWatched) {
    auto& [in, out] = open_pipe();
    const int writing_end = out;
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "descriptor -1 is not open", Source::readable(queue, -1));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "not open for reading", Source::readable(queue, writing_end));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "not a signal that can be caught",
                 Source::signal(queue, SIGKILL));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "not a signal that can be caught",
                 Source::signal(queue, 9999));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "reports a fault", Source::signal(queue, SIGSEGV));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the path is empty", Source::file(queue, ""));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "not a kind of source",
                 Source::data(queue, tenon::Merge{99}));
    const tenon::Function<int()> wrong = [] { return 0; };
    EXPECT_FAILS(TN_WRONG_TYPE, "i32(), not void()",
                 ok(tn_source_on_event, Source::data(queue).handle(), wrong.handle()));
}

} // namespace
} // namespace test
