// What holds for a class without a lock and a handler that captures locals, with no option given.
#include <numeric>
#include <thread>

#include "support/queues.hpp"

namespace test {
namespace {

using Counted = tenon::Signal<"counted", void(int)>;

struct Tape {
    void add(int number) {
        std::this_thread::yield();
        numbers.push_back(number);
    }
    void meet(const tenon::Semaphore& own, const tenon::Semaphore& other) {
        other.signal();
        if (own.wait(patience)) ++meetings;
    }
    int count_meetings() const { return meetings; }
    std::vector<int> read() const { return numbers; }

    std::vector<int> numbers;
    std::atomic<int> meetings = 0;
};

struct WithoutAQueue : WithQueues {
    WithoutAQueue() { std::iota(expected.begin(), expected.end(), 0); }

    std::vector<int> expected = std::vector<int>(300);
    const tenon::Ref<> tape = runtime
                                  .add_type(tenon::type<Tape>("test.Tape")
                                                .method<&Tape::add>("add")
                                                .method<&Tape::meet>("meet")
                                                .method<&Tape::count_meetings>("meetings")
                                                .method<&Tape::read>("read")
                                                .signal<Counted>())
                                  .create();
};

TEST_F(WithoutAQueue, AsynchronousCallsAndQueuedMethodsTakeTurnsInOrder) {
    const tenon::Connection connection = tape.connect("counted", tape, "add", {.queued = true});
    for (const int each : expected)
        each % 3 == 0 ? tape.emit<Counted>(each) : void(tape.call_async("add", each));
    EXPECT_EQ(tape.call_async("read").get().as<std::vector<int>>(), expected);
    EXPECT_EQ(tape.queue().type_code(), TN_DISPATCH_GLOBAL_QUEUE);
}

TEST_F(WithoutAQueue, AQueuedFunctionHearsEmissionsInOrder) {
    Mailbox<int> heard;
    const tenon::Connection connection = tape.connect<Counted>(
        [&](int number) { std::this_thread::yield(), heard.post(number); }, {.queued = true});
    for (const int each : expected) tape.emit<Counted>(each);
    EXPECT_EQ(heard.take(expected.size()), expected);
}

TEST_F(WithoutAQueue, AGlobalQueueLetsCallsOverlap) {
    const tenon::Semaphore one = runtime.semaphore(0);
    const tenon::Semaphore two = runtime.semaphore(0);
    tape.set_queue(runtime.global_queue());
    const auto first = tape.call_async("meet", one, two);
    tape.call_async("meet", two, one).get();
    first.get();
    EXPECT_EQ(tape.call("meetings").as<int>(), 2);
}

struct RunningHandler : WithoutAQueue {
    void run_slowly(bool& has_ended) {
        events.post("begun");
        std::this_thread::sleep_for(30ms);
        has_ended = true;
    }

    // Destroys the handle that `connect` returns while its handler runs on another thread.
    template <class Connect> void expect_wait(Connect connect) {
        bool has_ended = false;
        {
            const auto handle = connect([&] { run_slowly(has_ended); });
            queue.async([this] { tape.emit<Counted>(1); });
            events.take();
        }
        EXPECT_TRUE(has_ended);
        queue.sync([] {});
    }
};

TEST_F(RunningHandler, EndsBeforeItsConnectionHasGone) {
    expect_wait([&](auto handler) { return tape.connect<Counted>(handler); });
    expect_wait([&](auto handler) { return tape.connect<Counted>(handler, {.queued = true}); });
}

TEST_F(RunningHandler, AlsoIfItsConnectionHasBeenDisconnectedFirst) {
    bool has_ended = false;
    {
        tenon::Connection connection = tape.connect<Counted>([&] { run_slowly(has_ended); });
        queue.async([this] { tape.emit<Counted>(1); });
        events.take();
        connection.disconnect();
    }
    EXPECT_TRUE(has_ended);
    queue.sync([] {});
}

TEST_F(RunningHandler, EndsBeforeItsSourceHasGone) {
    expect_wait([&](auto handler) {
        tenon::Source timer = tenon::Source::timer(runtime.global_queue(), 0s);
        timer.on_event(handler);
        timer.activate();
        return timer;
    });
}

TEST_F(RunningHandler, MayDestroyItsOwnHandle) {
    tenon::Connection connection;
    connection =
        tape.connect<Counted>([&] { connection = {}, events.post("signal"); }, {.queue = queue});
    tenon::Source timer = tenon::Source::timer(queue, 0s);
    timer.on_event([&] { timer = {}, events.post("timer"); });
    queue.sync([&] {
        tape.emit<Counted>(1);
        timer.activate();
    });
    EXPECT_THAT(events.take(2), testing::ElementsAre("signal", "timer"));
}

TEST_F(RunningHandler, ThatWaitsForTheDestroyingThreadIsReportedAndLeftRunning) {
    Mailbox<bool> permission;
    tenon::Connection connection =
        tape.connect<Counted>([&] { events.post("begun"), permission.take(); }, {.queue = queue});
    tape.emit<Counted>(1);
    events.take();
    connection = {};
    permission.post(true);
    EXPECT_THAT(errors.take(), testing::HasSubstr("the signal counted: it is still running 5 s"));
    queue.sync([] {});
}

} // namespace
} // namespace test
