// What all dispatch objects share: types, counts, suspension, targets and context.
#include <atomic>

#include "support/queues.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;

using DispatchObjects = WithQueues;
using DispatchDeath = WithQueues;

tn_object* new_queue_in_c(const tenon::Runtime& runtime, std::uint32_t flags = 0) {
    const tn_queue_desc desc{sizeof desc, "plain", flags, 0};
    tn_object* made = nullptr;
    ok(tn_queue_new, runtime.handle(), &desc, &made);
    return made;
}

tn_object* new_source_in_c(const tenon::Queue& queue) {
    const tn_source_desc desc{sizeof desc, TN_SOURCE_ADD, nullptr, 0, nullptr, 0, 0};
    tn_object* made = nullptr;
    ok(tn_source_new, queue.handle(), &desc, &made);
    return made;
}

void post_finalized(void* mailbox) noexcept {
    static_cast<Mailbox<std::string>*>(mailbox)->post("finalized");
}

TEST_F(DispatchObjects, ReportTheirKindFamilyAndSubtype) {
    const auto expect = [](const tenon::Object& object, const char* kind, int family, int code) {
        EXPECT_STREQ(tn_dispatch_kind(object.handle()), kind);
        EXPECT_EQ(tn_dispatch_type_code(object.handle()), code);
        EXPECT_EQ(code & TN_FAMILY_MASK, family);
    };
    expect(queue, "serial queue", TN_FAMILY_QUEUE, TN_DISPATCH_QUEUE);
    expect(runtime.queue("", {.concurrent = true}), "concurrent queue", TN_FAMILY_QUEUE,
           TN_DISPATCH_QUEUE);
    expect(runtime.main_queue(), "main queue", TN_FAMILY_QUEUE, TN_DISPATCH_QUEUE);
    expect(runtime.global_queue(), "global queue", TN_FAMILY_QUEUE, TN_DISPATCH_GLOBAL_QUEUE);
    expect(tenon::Source::timer(queue, 1h), "timer", TN_FAMILY_SOURCE, TN_DISPATCH_EVENT_SOURCE);
    expect(runtime.semaphore(), "semaphore", TN_FAMILY_SEMAPHORE, TN_DISPATCH_SEMAPHORE);
    expect(runtime.group(), "group", TN_FAMILY_SEMAPHORE, TN_DISPATCH_GROUP);
    expect(queue.submit([] {}), "future", TN_FAMILY_CONTINUATION, TN_DISPATCH_FUTURE);
    expect(runtime.create(TN_TYPE_QUEUE_ATTRIBUTES), "queue attributes", TN_FAMILY_ATTRIBUTE,
           TN_DISPATCH_QUEUE_ATTRIBUTES);
    expect(runtime.root(), "", 0, TN_DISPATCH_NONE);
}

TEST_F(DispatchObjects, AreObjectsLikeAnyOther) {
    const tenon::Weak<> weak = queue;
    runtime.root().add_child("io", queue);
    EXPECT_EQ(tenon::Queue(runtime.resolve("/io")).label(), "work");
    EXPECT_EQ(queue.get<std::string>("label"), "work");
    EXPECT_EQ(tenon::Value(queue).as<tenon::Queue>(), queue);
    EXPECT_FAILS(TN_WRONG_TYPE, "tenon.Group", tenon::Value(queue).as<tenon::Group>());
    EXPECT_FAILS(TN_WRONG_TYPE, "not a tenon.Queue", tenon::Queue(runtime.root()).label());
    queue.unparent();
    queue.reset();
    EXPECT_FALSE(weak.lock());
    EXPECT_EQ(tenon::Queue(runtime.create("tenon.Queue")).sync([] { return 7; }), 7);
}

TEST_F(DispatchObjects, RefuseTheWrongKindOfHandle) {
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "the queue is null", tenon::Queue().async([] {}));
    EXPECT_FAILS(TN_WRONG_TYPE, "a tenon.Queue is not a group", ok(tn_group_enter, queue.handle()));
    EXPECT_FAILS(TN_WRONG_TYPE, "not a queue or source",
                 ok(tn_dispatch_suspend, runtime.group().handle()));
    EXPECT_FAILS(TN_WRONG_TYPE, "not a group", ok(tn_group_leave, queue.submit([] {}).handle()));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "not 5", runtime.queue("", {.priority = tenon::Priority{5}}));
}

TEST_F(DispatchObjects, KeepLabelsOfAnyLength) {
    for (std::size_t size = 0; size < 40; ++size)
        EXPECT_EQ(runtime.queue(std::string(size, 'x')).label(), std::string(size, 'x'));
}

TEST_F(DispatchObjects, PendingWorkOutlivesTheLastReferenceAndThenItIsDisposed) {
    queue.set_context(&events);
    queue.set_finaliser(post_finalized);
    {
        const Obstacle busy(queue);
        queue.async([&] { events.post("ran"); });
        queue.reset();
        let_time_pass();
        EXPECT_TRUE(events.empty());
    }
    EXPECT_THAT(events.take(2), ElementsAre("ran", "finalized"));
}

TEST_F(DispatchObjects, FinaliserRunsOnTheTargetWhichIsReleasedAfterwards) {
    tenon::Queue child = runtime.queue("child");
    child.set_queue(queue);
    child.set_context(this);
    EXPECT_EQ(child.context(), this);
    child.set_finaliser([](void* context) noexcept {
        static_cast<WithQueues*>(context)->events.post(
            tn_queue_local(nullptr, context) ? "on target" : "elsewhere");
    });
    ok(tn_queue_set_local, queue.handle(), this, this, nullptr, nullptr);
    queue.set_context(&events);
    queue.set_finaliser(post_finalized);
    const tenon::Weak<> target = queue;
    queue.reset();
    EXPECT_TRUE(target.lock());
    child.reset();
    EXPECT_THAT(events.take(2), ElementsAre("on target", "finalized"));
}

TEST_F(DispatchObjects, FinaliserIsSkippedWithoutAContext) {
    static std::atomic<int> calls = 0;
    {
        const tenon::Group group = runtime.group();
        group.set_queue(queue);
        group.set_finaliser([](void*) noexcept { ++calls; });
    }
    EXPECT_EQ(queue.sync([] { return calls.load(); }), 0);
}

TEST_F(DispatchObjects, GlobalOnesIgnoreCountsSuspensionContextAndTargets) {
    for (const tenon::Queue& global :
         {runtime.global_queue(), tenon::Queue(runtime.main_queue())}) {
        for (int i = 0; i < 100; ++i) tn_object_release(global.handle());
        ok(tn_dispatch_resume, global.handle());
        ok(tn_dispatch_suspend, global.handle());
        global.set_context(this);
        global.set_queue(queue);
        EXPECT_EQ(global.context(), nullptr);
        EXPECT_NE(global.queue(), queue);
        global.async([&] { events.post("ran"); });
        runtime.main_queue().drain();
        EXPECT_EQ(events.take(), "ran");
        for (int i = 0; i < 100; ++i) tn_object_retain(global.handle());
    }
}

TEST_F(DispatchObjects, SuspensionNestsAndLetsTheRunningTaskFinish) {
    tenon::Suspension outer;
    tenon::Suspension inner;
    {
        const tenon::Suspension gather = queue.suspend(); // So that all three are one batch.
        queue.async([&] {
            outer = queue.suspend();
            inner = queue.suspend();
            events.post("first");
        });
        queue.async([&] { events.post("second"); });
        queue.async([&] { events.post("third"); });
    }
    EXPECT_EQ(events.take(), "first");
    inner = {};
    let_time_pass();
    EXPECT_TRUE(events.empty());
    outer = {};
    EXPECT_THAT(events.take(2), ElementsAre("second", "third"));
}

TEST_F(DispatchObjects, SuspendingATargetStopsTheQueuesThatFeedIt) {
    const tenon::Queue child = runtime.queue("child");
    child.set_queue(queue);
    tenon::Suspension paused;
    {
        const tenon::Suspension gather = child.suspend();
        child.async([&] {
            paused = queue.suspend();
            events.post("first");
        });
        child.async([&] { events.post("second"); });
    }
    EXPECT_EQ(events.take(), "first");
    let_time_pass();
    EXPECT_TRUE(events.empty());
    child.set_queue({}); // It gets away from the suspended target.
    EXPECT_EQ(events.take(), "second");
}

TEST_F(DispatchObjects, TargetAGlobalQueueByDefault) {
    EXPECT_EQ(queue.queue(), runtime.global_queue());
    EXPECT_EQ(runtime.root().queue(), runtime.global_queue());
    EXPECT_EQ(runtime.queue("", {.priority = tenon::Priority::Low}).queue(),
              runtime.global_queue(tenon::Priority::Low));
    queue.set_queue(runtime.global_queue(tenon::Priority::High));
    EXPECT_EQ(queue.queue().label(), "high");
}

TEST_F(DispatchObjects, QueuesThatShareASerialTargetNeverOverlap) {
    const tenon::Group group = runtime.group();
    int unguarded = 0;
    for (int i = 0; i < 8; ++i) {
        const tenon::Queue child = runtime.queue("child", {.concurrent = i % 2 == 0});
        child.set_queue(queue);
        for (int j = 0; j < 20; ++j)
            group.async(child, [&] {
                const int before = unguarded;
                std::this_thread::sleep_for(20us);
                unguarded = before + (queue.is_current() ? 1 : 0);
            });
    }
    ASSERT_TRUE(group.wait(patience));
    EXPECT_EQ(unguarded, 160);
}

TEST_F(DispatchObjects, RefuseCyclesAndLongChainsOfTargets) {
    std::vector<tenon::Queue> chain = {queue};
    while (chain.size() < 64) {
        chain.push_back(runtime.queue("link"));
        chain.back().set_queue(chain[chain.size() - 2]);
    }
    const tenon::Queue extra = runtime.queue("extra");
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "cycle", queue.set_queue(queue));
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "cycle", queue.set_queue(chain[9]));
    EXPECT_FAILS(TN_LIMIT, "64 queues", extra.set_queue(chain.back()));
    EXPECT_FAILS(TN_LIMIT, "64 queues", queue.set_queue(extra));
    EXPECT_TRUE(chain.back().sync([&] { return queue.is_current(); }));
    chain.back().set_queue({});
    queue.set_queue(extra);
    EXPECT_EQ(queue.queue(), extra);
}

TEST_F(DispatchObjects, DebugTextIsADescriptionAColonAndABoundedMessage) {
    const tenon::Suspension paused = queue.suspend();
    queue.async([] {});
    EXPECT_THAT(
        queue.debug("100% idle"),
        MatchesRegex(
            "serial queue work at 0x[0-9a-f]+ \\(external 2, internal 1, suspended\\): 100% idle"));
    EXPECT_THAT(runtime.global_queue().debug(), HasSubstr("immortal"));
    EXPECT_EQ(queue.debug(std::string(5000, 'x')).size(), 1023);

    const std::string whole = "(no object): 7 up";
    for (std::size_t size = 1; size < 24; ++size) {
        std::vector<char> buffer(size);
        EXPECT_EQ(tn_dispatch_debug(nullptr, buffer.data(), size, "%d %s", 7, "up"), whole.size());
        EXPECT_EQ(buffer.data(), whole.substr(0, size - 1));
    }
}

TEST_F(DispatchObjects, GoOnWorkingAfterTheirRuntimeHasClosed) {
    tenon::Queue global;
    tenon::Runtime closed;
    const tenon::Queue survivor = closed.queue("survivor");
    global = closed.global_queue();
    tn_runtime_close(closed.handle());
    EXPECT_EQ(survivor.submit([] { return 1; }).then(global, [](int one) { return one + 1; }).get(),
              2);
    EXPECT_FAILS(TN_WRONG_STATE, "the runtime is closed", closed.queue());
    EXPECT_FAILS(TN_WRONG_STATE, "the runtime is closed", closed.main_queue());
}

TEST_F(DispatchObjects, HandlesTripNoFatalRuleWhileUnwinding) {
    const auto abandon = [&] {
        const tenon::Semaphore semaphore = runtime.semaphore(1);
        semaphore.wait();
        const tenon::Source source = tenon::Source::data(queue);
        source.on_cancel([&] { events.post("cancelled"); });
        tenon::Queue inactive = runtime.queue("inactive", {.inactive = true});
        inactive.async([&] { events.post("activated"); });
        const tenon::Suspension paused = inactive.suspend();
        inactive.reset();
        throw std::runtime_error("unwind");
    };
    EXPECT_THROW(abandon(), std::runtime_error);
    EXPECT_THAT(events.take(2), testing::UnorderedElementsAre("cancelled", "activated"));
}

TEST_F(DispatchDeath, RetainingFromZero) {
    tn_object* const gone = new_queue_in_c(runtime);
    tn_object_release(gone);
    EXPECT_DEATH(tn_object_retain(gone), "retained after its last release");
}

TEST_F(DispatchDeath, ReleasingBelowZero) {
    tn_object* const gone = new_queue_in_c(runtime);
    tn_object_release(gone);
    EXPECT_DEATH(tn_object_release(gone), "released more often than it was retained");
}

TEST_F(DispatchDeath, LastReleaseWhileSuspended) {
    const auto release_suspended = [](tn_object* object) {
        ok(tn_dispatch_activate, object);
        ok(tn_dispatch_suspend, object);
        tn_object_release(object);
    };
    EXPECT_DEATH(release_suspended(new_queue_in_c(runtime)),
                 "a suspended queue or source was released");
    EXPECT_DEATH(release_suspended(new_source_in_c(queue)),
                 "a suspended queue or source was released");
}

TEST_F(DispatchDeath, LastReleaseWhileInactive) {
    EXPECT_DEATH(tn_object_release(new_queue_in_c(runtime, TN_QUEUE_INACTIVE)),
                 "an inactive queue or source");
    EXPECT_DEATH(tn_object_release(new_source_in_c(queue)), "an inactive queue or source");
}

TEST_F(DispatchDeath, ResumingTooOften) {
    EXPECT_DEATH(ok(tn_dispatch_resume, queue.handle()), "resumed more often");
    EXPECT_DEATH(ok(tn_dispatch_resume, new_source_in_c(queue)), "resumed more often");
}

TEST_F(DispatchDeath, WaitingForAQueueThatTheCallerOccupies) {
    const auto wait_for_it = [&] { queue.sync([] {}); };
    const char* const message = "deadlock: a synchronous call on";
    EXPECT_DEATH(queue.sync(wait_for_it), message);
    EXPECT_DEATH(queue.submit(wait_for_it).get(), message);
    EXPECT_DEATH(queue.sync([&] { queue.apply(1, [](std::size_t) {}); }), message);

    const tenon::Queue child = runtime.queue("child");
    child.set_queue(queue);
    EXPECT_DEATH(child.sync(wait_for_it), message);
    EXPECT_DEATH(queue.sync([&] { child.sync([] {}); }), message);

    const tenon::Queue other = runtime.queue("other");
    other.set_queue(runtime.queue("its target"));
    EXPECT_DEATH(queue.sync([&] { other.sync(wait_for_it); }), message); // From another thread.

    const tenon::Queue wide = runtime.queue("wide", {.concurrent = true});
    EXPECT_DEATH(wide.sync([&] { wide.barrier_sync([] {}); }), message);
}

TEST_F(DispatchDeath, MergingIntoASourceOfAnotherKind) {
    EXPECT_DEATH(tenon::Source::timer(queue, 1h).merge(1), "merged into a timer");
}

TEST_F(DispatchDeath, DisposingOfASemaphoreBelowItsInitialValue) {
    EXPECT_DEATH(runtime.semaphore(2).wait(), "some of its units were taken");
}

TEST_F(DispatchDeath, LeavingAGroupTooOften) {
    EXPECT_DEATH(ok(tn_group_leave, runtime.group().handle()), "left more often");
}

} // namespace
} // namespace test
