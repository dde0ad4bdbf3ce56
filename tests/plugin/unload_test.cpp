#include <filesystem>
#include <latch>

#include "support/workers.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using Unload = WithWorkers;

TEST_F(Unload, UnmapsAtOnceWhenNothingHoldsIt) {
    create("test.Mover")->bump();
    ASSERT_EQ(mapped_copies("worker"), 1U);
    const tenon::UnloadReport report = plugin.unload();
    EXPECT_TRUE(report.unmapped());
    EXPECT_EQ(report.text(), "unloaded worker; it is unmapped");
    EXPECT_EQ(mapped_copies("worker"), 0U);
}

TEST_F(Unload, WithdrawsNamesAtOnceAndReportsEveryHolder) {
    const std::vector workers = {create("test.Mover"), create("test.Mover"), create("test.Stayer")};
    const auto function = workers[0]->versioner();
    const auto box = workers[0]->token();
    BlockedCall call(workers[0]);

    const tenon::UnloadReport report = plugin.unload();
    EXPECT_FALSE(report.unmapped());
    EXPECT_EQ(report.text(),
              "unloaded worker; version 1 is held by 2 test.Mover objects, 1 test.Stayer object, "
              "1 function, 1 boxed value, 1 thread in a call");
    EXPECT_THAT(report.holders().at(0),
                FieldsAre(TN_HOLDER_OBJECT, "1", "test.Mover", 2, testing::_));
    EXPECT_FAILS(TN_NOT_FOUND, "test.Mover was a type of plugin worker, but is not loaded now",
                 create("test.Mover"));
    EXPECT_EQ(call.finish(), 1);
}

TEST_F(Unload, AFunctionAloneKeepsItMapped) {
    auto function = create("test.Mover")->versioner();
    EXPECT_THAT(plugin.unload().holders(),
                ElementsAre(FieldsAre(TN_HOLDER_FUNCTION, "1", "function", 1, testing::_)));
    EXPECT_EQ(function(), 1);
    function = nullptr;
    EXPECT_EQ(mapped_copies("worker"), 0U);
}

TEST_F(Unload, ABoxAloneKeepsItMapped) {
    auto box = create("test.Mover")->token();
    EXPECT_FALSE(plugin.unload().unmapped());
    box = box.clone();
    EXPECT_EQ(box->version, 1);
    EXPECT_FALSE(plugin.wait_unmapped(0s));
    box = {};
    EXPECT_EQ(mapped_copies("worker"), 0U);
}

TEST_F(Unload, AnErrorDoesNotKeepItMapped) {
    try {
        create("test.Mover")->run(nullptr);
        ADD_FAILURE();
    } catch (const tenon::Error& error) {
        EXPECT_TRUE(plugin.unload().unmapped());
        EXPECT_STREQ(error.what(), "the function is null");
    }
}

TEST_F(Unload, FromInsideItsOwnCall) {
    EXPECT_EQ(create("test.Mover")->run([&] { EXPECT_FALSE(plugin.unload().unmapped()); }), 1);
    EXPECT_EQ(mapped_copies("worker"), 0U);
}

TEST_F(Unload, WaitsForAnotherThreadToLetGo) {
    auto worker = create("test.Mover");
    plugin.unload();
    const std::jthread other([&] { worker.reset(); });
    EXPECT_TRUE(plugin.wait_unmapped(std::chrono::seconds::max()));
    EXPECT_EQ(mapped_copies("worker"), 0U);
}

TEST_F(Unload, RacesWithCreationAndRelease) {
    const tenon::Type type = runtime.type("test.Mover");
    for (int round = 0; round < 100; ++round) {
        std::latch started(2);
        const auto churn = [&] {
            type.create();
            started.count_down();
            EXPECT_FAILS(TN_NOT_FOUND, "not loaded",
                         for (;;) ASSERT_EQ(type.create<Worker>()->bumper()(), 1));
        };
        std::thread a(churn);
        std::thread b(churn);
        started.wait();
        plugin.unload();
        a.join();
        b.join();
        ASSERT_EQ(mapped_copies("worker"), 0U);
        runtime.load(plugin_path("worker1"));
    }
}

struct Stuck : testing::Test {
    static std::string reason_after_unloading(const tenon::Plugin& plugin) {
        const tenon::UnloadReport report = plugin.unload();
        EXPECT_FALSE(report.unmapped());
        EXPECT_FALSE(plugin.wait_unmapped(0s));
        EXPECT_EQ(report.holders().at(0).kind, TN_HOLDER_LINKER);
        return report.text();
    }

    tenon::Runtime runtime;
};

TEST_F(Stuck, NodeleteIsNamedAndTheNextLoadStillRunsNewCode) {
    const tenon::Plugin plugin = runtime.load(plugin_path("nodelete"));
    EXPECT_EQ(runtime.create("test.Thing").get<int>("number"), 1);
    EXPECT_THAT(reason_after_unloading(plugin), HasSubstr("-z nodelete"));
    EXPECT_EQ(runtime.load(plugin_path("with_statics")).create("test.Thing").get<int>("number"), 1);
}

TEST_F(Stuck, AUniqueSymbolIsNamed) {
    EXPECT_THAT(reason_after_unloading(runtime.load(plugin_path("unique_symbol"))),
                HasSubstr("; build it with tenon_add_plugin"));
}

TEST_F(Stuck, AThreadLocalHoldsItUntilTheThreadEnds) {
    const tenon::Plugin plugin = runtime.load(plugin_path("thread_local"));
    std::thread([&] {
        runtime.create("test.Thing");
        EXPECT_THAT(reason_after_unloading(plugin), HasSubstr("thread_local"));
    }).join();
    EXPECT_TRUE(plugin.wait_unmapped(0s));
    EXPECT_EQ(mapped_copies("thread_local"), 0U);
}

TEST_F(Stuck, OneThatHasGoneIsNeitherReportedNorKeptOpen) {
    const auto descriptors = [] {
        return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    };
    const auto before = descriptors();
    for (int i = 0; i < 3; ++i) {
        std::thread([] {
            const tenon::Runtime brief;
            brief.load(plugin_path("thread_local")).create("test.Thing");
        }).join();
    }
    EXPECT_TRUE(runtime.load(plugin_path("tally1")).unload().unmapped());
    EXPECT_EQ(descriptors(), before);
}

TEST_F(Stuck, AFunctionKeepsThePluginsHelperLibrary) {
    const tenon::Plugin plugin = runtime.load(plugin_path("with_helper"));
    const auto function = plugin.create("test.Thing").call("make").as<tenon::Function<int()>>();
    EXPECT_TRUE(plugin.unload().unmapped());
    EXPECT_EQ(function(), 7);
}

} // namespace
} // namespace test
