#include <array>
#include <set>

#include "support/workers.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using Lifetime = WithWorkers;

TEST_F(Lifetime, TheLastReferenceDestroys) {
    auto first = create("test.Watched");
    tenon::Value second = first;
    first.reset();
    EXPECT_THAT(events, ElementsAre("construct 1"));
    second = {};
    EXPECT_THAT(events, ElementsAre("construct 1", "destroy 1"));
}

TEST_F(Lifetime, AReleaseCountsWhatOtherThreadsDroppedSinceTheCopy) {
    auto first = create("test.Watched");
    auto copy = first;
    std::thread([&] { first.reset(); }).join();
    EXPECT_THAT(events, ElementsAre("construct 1"));
    copy.reset();
    EXPECT_THAT(events, ElementsAre("construct 1", "destroy 1"));
}

TEST_F(Lifetime, AReleaseCountsWhatOtherThreadsCopiedSinceTheCopy) {
    auto first = create("test.Watched");
    auto copy = first;
    tenon::Value theirs;
    std::thread([&] { theirs = first; }).join();
    copy.reset();
    first.reset();
    EXPECT_THAT(events, ElementsAre("construct 1"));
    theirs = {};
    EXPECT_THAT(events, ElementsAre("construct 1", "destroy 1"));
}

TEST_F(Lifetime, AFailedConstructorRunsNoDestructor) {
    throw_on("construct 1");
    EXPECT_FAILS(TN_FAILED, "cannot create test.Watched: no construct 1", create("test.Watched"));
    EXPECT_THAT(events, ElementsAre("construct 1"));
}

TEST_F(Lifetime, AnObjectDroppedInItsOwnCallOutlivesTheCall) {
    auto worker = create("test.Watched");
    plugin.unload();
    const int version = worker->run([&] {
        worker.reset();
        events.emplace_back("dropped");
    });
    EXPECT_EQ(version, 1);
    EXPECT_THAT(events, ElementsAre("construct 1", "dropped", "destroy 1"));
    EXPECT_EQ(mapped_copies("worker"), 0U);
}

TEST_F(Lifetime, ThatHoldsWhenAnotherThreadDropsTheLastReference) {
    auto worker = create("test.Watched");
    auto other = worker;
    worker->run([&] {
        worker.reset();
        std::thread([&] { other.reset(); }).join();
        events.emplace_back("dropped");
    });
    EXPECT_THAT(events, ElementsAre("construct 1", "dropped", "destroy 1"));
}

TEST_F(Lifetime, AFunctionKeepsTheObjectThatMadeIt) {
    Bumper bumper = create("test.Watched", {{"count", 5}})->bumper();
    EXPECT_EQ(bumper(), 6);
    EXPECT_THAT(events, ElementsAre("construct 1"));
    bumper = nullptr;
    EXPECT_THAT(events, ElementsAre("construct 1", "destroy 1"));
}

TEST_F(Lifetime, AFunctionFromAFailedConstructorRefusesToRun) {
    Bumper kept;
    on("construct 1", [&](const Bumper& bumper) {
        kept = bumper;
        throw std::runtime_error("no");
    });
    EXPECT_FAILS(TN_FAILED, "no", create("test.Watched"));
    EXPECT_FAILS(TN_WRONG_STATE, "the test.Watched that made this function is gone", kept());
}

TEST_F(Lifetime, ALongChainDoesNotOverflowTheStack) {
    tenon::Ref<Worker> head = create("test.Watched");
    for (int i = 0; i < 100'000; ++i) head = create("test.Mover", {{"next", head}});
    head.reset();
    EXPECT_THAT(events, ElementsAre("construct 1", "destroy 1"));
}

TEST_F(Lifetime, ObjectsOutliveTheirRuntime) {
    auto worker = create("test.Watched", {{"count", 1}});
    const tenon::Type type = runtime.type("test.Mover");
    runtime = {};
    EXPECT_EQ(worker->bump(), 2);
    EXPECT_EQ(worker.get<int>("level"), 0);
    EXPECT_FAILS(TN_NOT_FOUND, "test.Mover is not loaded any more", type.create());
    EXPECT_FAILS(TN_WRONG_STATE, "the runtime is closed", plugin.reload());
    EXPECT_EQ(mapped_copies("worker"), 1U);
    worker.reset();
    EXPECT_EQ(mapped_copies("worker"), 0U);
}

TEST_F(Lifetime, ObjectsMayDieOnOtherThreadsThanMadeThem) {
    std::vector<tenon::Ref<Worker>> workers;
    for (int round = 0; round < 5; ++round) {
        std::thread([&] {
            for (int i = 0; i < 2000; ++i) workers.push_back(create("test.Mover", {{"count", i}}));
        }).join();
        std::set<tn_object*> distinct;
        for (const auto& worker : workers) distinct.insert(worker.handle());
        EXPECT_EQ(distinct.size(), workers.size());
        std::thread([&] { workers.resize(workers.size() - 1500); }).join();
    }
    EXPECT_EQ(plugin.unload().text(),
              "unloaded worker; version 1 is held by 2500 test.Mover objects");
}

TEST_F(Lifetime, SelfAndTheRuntimeAreKnownOnlyInsideAnObject) {
    EXPECT_FALSE(tenon::self());
    EXPECT_FAILS(TN_WRONG_STATE, "no plugin or object is running", tenon::Runtime::current());
    on("construct 1", [&](const Bumper&) {
        events.push_back(tenon::self().type_name());
        EXPECT_EQ(tenon::Runtime::current().handle(), runtime.handle());
    });
    const auto worker = create("test.Watched");
    EXPECT_THAT(events, ElementsAre("construct 1", "test.Probe"));
}

TEST_F(Lifetime, CallsNestOnlyUpToTheLimit) {
    const auto worker = create("test.Mover");
    std::vector<tn_frame*> frames;
    while (tn_frame* frame = tn_enter(worker.handle(), nullptr)) frames.push_back(frame);
    EXPECT_EQ(frames.size(), 65536U);
    EXPECT_FAILS(TN_LIMIT, "calls nest 65536 deep at most", worker->bump());
    for (; !frames.empty(); frames.pop_back()) tn_leave(frames.back());
    EXPECT_EQ(worker->bump(), 1);
}

template <std::size_t Alignment> struct Aligned {
    bool is_aligned() const { return reinterpret_cast<std::uintptr_t>(this) % Alignment == 0; }

    alignas(Alignment) std::array<char, Alignment> bytes;
};
TENON_EXPORT(tenon::type<Aligned<16>>("test.Aligned16").method<&Aligned<16>::is_aligned>("check"));
TENON_EXPORT(
    tenon::type<Aligned<128>>("test.Aligned128").method<&Aligned<128>::is_aligned>("check"));

TEST_F(Lifetime, StatesAreAligned) {
    std::vector<tenon::Ref<>> objects;
    for (int i = 0; i < 20; ++i)
        for (const char* type : {"test.Aligned16", "test.Aligned128"})
            EXPECT_TRUE(objects.emplace_back(runtime.create(type)).call("check").as<bool>());
}

} // namespace
} // namespace test
