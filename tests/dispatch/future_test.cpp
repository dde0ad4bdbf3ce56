// Futures, asynchronous calls and queued signal handlers.
#include "support/queues.hpp"

namespace test {
namespace {

using testing::ElementsAre;

using Futures = WithQueues;
using QueuedHandlers = WithQueues;
using Spoken = tenon::Signal<"spoken", void(std::string_view text)>;
using Polled = tenon::Signal<"asked", bool()>;

struct Notebook {
    virtual ~Notebook() = default;
    virtual std::int16_t write(std::string_view line, std::int16_t times) = 0;
};
TENON_INTERFACE(Notebook, "test.Notebook/1", write);

struct Clerk : Notebook {
    std::int16_t write(std::string_view line, std::int16_t times) override {
        if (!tenon::self().queue().is_current()) throw std::logic_error("not on my queue");
        for (int i = 0; i < times; ++i) text += line;
        return static_cast<std::int16_t>(text.size());
    }
    void hear(std::string_view line) { write(line, 1); }

    std::string text;
};

tenon::Ref<Notebook> make_clerk(const WithQueues& test) {
    if (!test.runtime.try_type("test.Clerk"))
        test.runtime.add_type(tenon::type<Clerk>("test.Clerk")
                                  .implements<Notebook>()
                                  .method<&Clerk::hear>("hear")
                                  .property<&Clerk::text>("text")
                                  .signal<Spoken>()
                                  .signal<Polled>());
    tenon::Ref<Notebook> clerk = test.runtime.create<Notebook>("test.Clerk");
    clerk.set_queue(test.queue);
    return clerk;
}

TEST_F(Futures, CanBeWaitedForWithATimeoutAndAskedTwice) {
    tenon::Suspension paused = queue.suspend();
    const tenon::Future<std::string> future = queue.submit([] { return std::string("done"); });
    future.notify(queue, [&] { events.post(future.get()); });
    EXPECT_FALSE(future.wait(1ms));
    paused = {};
    EXPECT_EQ(future.get(), "done");
    EXPECT_EQ(events.take(), "done");
}

TEST_F(Futures, ChainAcrossQueuesAndFlatten) {
    const tenon::Queue other = runtime.queue("other");
    const tenon::Future<int> last =
        queue.submit([] { return 20; })
            .then(other, [&](int number) { return other.is_current() ? number + 1 : 0; })
            .then(queue,
                  [&](auto number) { return other.submit([number] { return 2 * number; }); });
    EXPECT_EQ(last.get(), 42);
    EXPECT_EQ(last.then(queue, [] {}).then(queue, [] { return 1.5; }).get(), 1.5);
}

TEST_F(Futures, PassAnErrorDownTheChainWithoutRunningIt) {
    const auto last =
        queue.submit([]() -> int { throw tenon::Error(TN_LIMIT, "too much"); }).then(queue, [&] {
            events.post("ran");
        });
    EXPECT_FAILS(TN_LIMIT, "too much", last.get());
    EXPECT_TRUE(events.empty());
}

TEST_F(Futures, ReportAnErrorThatNobodyAskedFor) {
    queue.submit([] { throw std::runtime_error("unheard"); });
    EXPECT_THAT(errors.take(), testing::HasSubstr("unheard"));
}

TEST_F(Futures, MayFormAChainOfAnyLength) {
    tenon::Suspension paused = queue.suspend();
    tenon::Future<int> last = queue.submit([] { return 0; });
    for (int i = 0; i < 20000; ++i) last = last.then(queue, [](int count) { return count + 1; });
    paused = {};
    EXPECT_EQ(last.get(), 20000);
}

TEST_F(Futures, CallAMethodOnTheObjectsQueueWithCopiesOfTheArguments) {
    tenon::Ref<Notebook> clerk = make_clerk(*this);
    tenon::Suspension paused = queue.suspend();
    const tenon::Future<std::int16_t> typed =
        clerk.call_async<&Notebook::write>(std::string(20, 'a'), 2);
    const tenon::Future<> dynamic = clerk.call_async("write", "b", 1);
    const auto too_many = clerk.call_async<&Notebook::write>("c", 70000);
    const auto unknown = clerk.call_async("wirte");
    clerk.reset();
    paused = {};
    EXPECT_EQ(typed.get(), 40);
    EXPECT_EQ(dynamic.get().as<int>(), 41);
    EXPECT_FAILS(TN_OUT_OF_RANGE, "70000", too_many.get());
    EXPECT_FAILS(TN_NOT_FOUND, "write", unknown.get());
}

TEST_F(QueuedHandlers, RunLaterAndInOrderEvenIfTheEmitterHasGone) {
    const tenon::Ref<Notebook> listener = make_clerk(*this);
    {
        const tenon::Suspension paused = queue.suspend();
        const tenon::Ref<Notebook> speaker = make_clerk(*this);
        speaker.connect<Spoken>(listener, "hear", {.queued = true}).detach();
        speaker
            .connect<Spoken>(
                [&](std::string_view text) {
                    events.post(queue.is_current() ? std::string(text) : "");
                },
                {.queue = queue})
            .detach();
        for (const char* word : {"one ", "two"}) speaker.emit<Spoken>(std::string(word));
        EXPECT_TRUE(events.empty());
    }
    EXPECT_THAT(events.take(2), ElementsAre("one ", "two"));
    EXPECT_EQ(listener.get<std::string>("text"), "one two");
}

TEST_F(QueuedHandlers, AreDroppedByDisconnectingAndReportTheirErrors) {
    const tenon::Ref<Notebook> speaker = make_clerk(*this);
    {
        const tenon::Suspension paused = queue.suspend();
        const tenon::Connection brief =
            speaker.connect<Spoken>([&] { events.post("heard"); }, {.queue = queue});
        speaker.connect<Spoken>([] { throw std::runtime_error("deaf"); }, {.queue = queue})
            .detach();
        speaker.emit<Spoken>("hello");
    }
    EXPECT_EQ(errors.take(), "a handler of test.Clerk.spoken: deaf");
    EXPECT_TRUE(events.empty());
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "can give no result",
                 speaker.connect<Polled>([] { return true; }, {.queued = true}).detach());
}

} // namespace
} // namespace test
