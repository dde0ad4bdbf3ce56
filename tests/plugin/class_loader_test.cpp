// Class loaders, a plugin's hooks, and the objects that types keep.
#include <latch>
#include <thread>

#include "package/contract/counter.hpp"
#include "plugins/shapes.hpp"
#include "support/journal.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Loader : WithJournal {
    void TearDown() override {
        journal.forget_actions();
        runtime = {};
        EXPECT_EQ(mapped_copies("shapes"), 0U);
    }

    const std::string path = plugin_path("shapes");
    const tenon::ClassLoader<geo::Shape> shapes{runtime};
    const tenon::ClassLoader<geo::Pen> pens{runtime};
};

TEST_F(Loader, SeesTheClassesOfItsInterfaceUnderTheirCppNames) {
    shapes.load(path);
    load("tally1");
    EXPECT_THAT(names_of(shapes.types()), ElementsAre("geo::Circle", "geo::Polygon"));
    EXPECT_THAT(names_of(pens.types()), ElementsAre("geo::Plotter"));
    EXPECT_THAT(names_of(shapes.plugins()), ElementsAre("shapes"));
    EXPECT_THAT(names_of(runtime.plugins()), ElementsAre("shapes", "tally"));
    EXPECT_EQ(shapes.create("geo::Polygon", {{"sides", 5}})->corners(), 5);
    EXPECT_FALSE(shapes.create("geo::Circle") == shapes.create("geo::Circle"));
    EXPECT_FAILS(TN_NOT_FOUND, "did you mean geo::Circle?", shapes.create("geo::Circel"));
    EXPECT_FAILS(TN_NOT_FOUND, "no type demo.Tally that implements geo.Shape/1",
                 shapes.create("demo.Tally"));
    EXPECT_FALSE(shapes.try_type("geo::Plotter"));
    EXPECT_EQ(pens.try_type("geo::Plotter").plugin(), "shapes");
}

TEST_F(Loader, NamedManifestsGroupClassesAndInitialiseOnce) {
    const tenon::ClassLoader<geo::Shape> round(runtime, "round");
    const tenon::ClassLoader<geo::Shape> angular(runtime, "angular");
    const tenon::Plugin plugin = round.load(path);
    angular.load(path);
    pens.load(path);
    EXPECT_THAT(names_of(round.types()), ElementsAre("geo::Circle"));
    EXPECT_FAILS(TN_NOT_FOUND, "in the manifest angular", angular.create("geo::Circle"));
    plugin.unload();
    plugin.unload();
    EXPECT_THAT(journal.take(), ElementsAre("init"));
    EXPECT_TRUE(plugin.unload().unmapped());
}

TEST_F(Loader, EachRefusalIsDistinctAndLeavesNothing) {
    EXPECT_FAILS(TN_NOT_FOUND, "it has no manifest named ruond; did you mean round?",
                 tenon::ClassLoader<geo::Shape>(runtime, "ruond").load(path));
    EXPECT_THAT(journal.take(), IsEmpty());
    EXPECT_FAILS(TN_NO_MANIFEST, "not a Tenon plugin", shapes.load(plugin_path("not_a_plugin")));
    EXPECT_FAILS(TN_MISMATCH, "it has no type that implements geo.Shape/1",
                 shapes.load(plugin_path("tally1")));
    EXPECT_FAILS(TN_MISMATCH, "method add is i64(i32) in the plugin",
                 tenon::ClassLoader<demo::Counter>(runtime).load(plugin_path("retyped_method")));
    journal.fail_on("init base 1.2.0");
    EXPECT_FAILS(TN_INIT_FAILED, "its init hook failed: no init", load("base1"));
    EXPECT_THAT(journal.take(), ElementsAre("init base 1.2.0"));
    EXPECT_THAT(runtime.plugins(), IsEmpty());
    EXPECT_FALSE(runtime.try_type("demo.Tally") || runtime.try_type("node.base"));
    EXPECT_EQ(mapped_copies(""), 0U);
}

TEST_F(Loader, OnlyTheInitHookSeesNamesBeforeTheyArePublished) {
    journal.on("init", [&] {
        EXPECT_TRUE(runtime.create("geo::Circle"));
        std::thread([&] { EXPECT_FALSE(runtime.try_type("geo::Circle")); }).join();
    });
    const tenon::Plugin plugin = shapes.load(path);
    EXPECT_THAT(journal.take(), ElementsAre("init"));
    journal.forget_actions();
    EXPECT_TRUE(plugin.reload().unmapped()) << "the new init hook must create from the new code";
    EXPECT_THAT(journal.take(), ElementsAre("stop", "shutdown", "init"));
}

TEST_F(Loader, TheLastUnloadStopsAndTheLastHolderShutsDown) {
    const tenon::Plugin plugin = shapes.load(path);
    pens.singleton("geo::Plotter");
    const tenon::Type polygon = shapes.type("geo::Polygon");
    polygon.auto_delete(polygon.create({{"sides", 4}}));
    auto held = polygon.create<geo::Shape>();
    journal.take();
    journal.on("stop", [&] { EXPECT_FALSE(runtime.try_type("geo::Circle")); });

    EXPECT_EQ(plugin.unload().text(),
              "unloaded shapes; version 1.0 is held by 1 geo::Polygon object");
    EXPECT_THAT(journal.take(), ElementsAre("stop", "destroy 4", "destroy plotter"));
    EXPECT_FAILS(TN_WRONG_STATE, "not loaded any more", polygon.auto_delete(held));
    journal.on("shutdown", [] {
        throw std::runtime_error(std::to_string(mapped_copies("shapes")) + " mapped");
    });
    held.reset();
    EXPECT_THAT(journal.take(), ElementsAre("destroy 3", "shutdown"));
    EXPECT_EQ(errors.take(), "the shutdown hook of shapes: 1 mapped");
}

TEST_F(Loader, ASingletonIsBuiltOnceOnFirstAccessAndFollowsAReload) {
    const tenon::Plugin plugin = pens.load(path);
    EXPECT_FAILS(TN_WRONG_TYPE, "it is a singleton", pens.create("geo::Plotter"));
    EXPECT_FAILS(TN_WRONG_TYPE, "geo::Circle is not a singleton", shapes.singleton("geo::Circle"));
    EXPECT_TRUE(pens.type("geo::Plotter").is_singleton() &&
                !shapes.type("geo::Circle").is_singleton());
    EXPECT_THAT(journal.take(), ElementsAre("init"));

    journal.on("construct plotter", [&] { pens.singleton("geo::Plotter"); });
    EXPECT_FAILS(TN_FAILED, "is needed to build itself", pens.singleton("geo::Plotter"));
    journal.forget_actions();
    journal.take();

    std::array<tenon::Ref<geo::Pen>, 4> found;
    {
        std::latch ready(found.size());
        std::vector<std::jthread> threads;
        threads.reserve(found.size());
        for (auto& each : found)
            threads.emplace_back([&] {
                ready.arrive_and_wait();
                each = pens.singleton("geo::Plotter");
            });
    }
    EXPECT_EQ(std::ranges::count(found, found[0]), 4);
    EXPECT_THAT(journal.take(), ElementsAre("construct plotter"));
    found[0].set("size", 7);
    found = {};
    EXPECT_EQ(plugin.reload().moved(), 1U);
    EXPECT_EQ(pens.singleton("geo::Plotter")->width(), 7);
}

TEST_F(Loader, ASingletonOfARejectedReloadGoesWithIt) {
    const tenon::Plugin plugin = pens.load(path);
    journal.on("init", [&] { pens.singleton("geo::Plotter").set("size", 7); });
    journal.on("destroy 3", [&] {
        std::thread([&] { EXPECT_FAILS(TN_TIMED_OUT, "", plugin.reload({.timeout = 0s})); }).join();
    });
    shapes.create("geo::Polygon");
    EXPECT_EQ(pens.singleton("geo::Plotter")->width(), 1);
}

TEST_F(Loader, AutoDeleteHoldsOneReferenceUntilItIsToldToDestroy) {
    shapes.load(path);
    const tenon::Type type = shapes.type("geo::Polygon");
    auto object = type.create();
    const tenon::Weak<> weak(object);
    EXPECT_FAILS(TN_WRONG_STATE, "was not handed to its type", type.destroy(object));
    type.auto_delete(object);
    type.auto_delete(object);
    object.reset();
    EXPECT_TRUE(type.is_auto_deleted(weak.lock()));
    type.destroy(weak.lock());
    EXPECT_FALSE(weak.lock());
    EXPECT_FAILS(TN_WRONG_TYPE, "was not created from",
                 type.auto_delete(shapes.create("geo::Circle")));
    EXPECT_FAILS(TN_WRONG_TYPE, "is a singleton",
                 pens.type("geo::Plotter").auto_delete(pens.singleton("geo::Plotter")));
}

TEST_F(Loader, ASharedClassNameIsRefusedNamingBoth) {
    const tenon::ClassLoader<demo::Counter> counters(runtime);
    counters.load(plugin_path("tally1"));
    counters.load(plugin_path("namesake"));
    EXPECT_FAILS(TN_AMBIGUOUS, "of plugin tally and of plugin namesake",
                 counters.create("demo.Tally"));
    EXPECT_FALSE(counters.try_type("demo.Tally"));
}

TEST_F(Loader, ThreadsMayLoadCreateAndUnloadAtOnce) {
    const auto churn = [&] {
        const tenon::ClassLoader<demo::Counter> counters(runtime);
        for (int i = 0; i < 100; ++i) {
            const tenon::Plugin plugin = counters.load(plugin_path("tally1"));
            EXPECT_EQ(counters.create("demo.Tally")->add(2), 2);
            plugin.unload();
        }
    };
    static_cast<void>(std::array{std::jthread(churn), std::jthread(churn), std::jthread(churn)});
    EXPECT_THAT(runtime.plugins(), IsEmpty());
    EXPECT_EQ(mapped_copies("tally"), 0U);
}

} // namespace
} // namespace test
