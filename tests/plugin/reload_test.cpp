#include "package/contract/counter.hpp"
#include "support/workers.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using Reload = WithWorkers;

TEST_F(Reload, KeepsIdentityAndStoredProperties) {
    const auto next = create("test.Mover", {{"count", 7}});
    const auto worker =
        create("test.Watched",
               {{"count", 1}, {"label", std::string(99, 'x')}, {"next", next}, {"level", 3}});
    for (const int version : {2, 1, 1, 2}) {
        worker->run([] {});
        const tenon::ReloadReport report = reload(version);
        EXPECT_EQ(report.moved(), 2U);
        EXPECT_TRUE(report.unmapped());
        EXPECT_EQ(plugin.version(), std::to_string(version));
        EXPECT_EQ(worker->version(), version);
        EXPECT_EQ(create("test.Mover")->version(), version);
        EXPECT_EQ(worker.get<int>("count"), 1);
        EXPECT_EQ(worker.get<std::string>("label"), std::string(99, 'x'));
        EXPECT_TRUE(worker.get<tenon::Ref<>>("next") == next);
        EXPECT_EQ(worker.get<int>("level"), 3);
        EXPECT_EQ(worker.get<int>("runs"), 0) << "what is fresh starts again";
        EXPECT_EQ(mapped_copies("worker"), 1U);
    }
}

TEST_F(Reload, WaitsForAnObjectThatIsEnteredButNotForWhatItsCallerMakes) {
    const auto worker = create("test.Mover");
    tenon::Function<int()> made;
    {
        const tenon::Entered entered = worker.enter();
        made = [version = entered->version()] { return version; };
        const auto path = plugin_path("worker2");
        std::thread([&] {
            EXPECT_FAILS(TN_TIMED_OUT, "has been in test.Mover",
                         plugin.reload(path, {std::chrono::milliseconds(20)}));
        }).join();
        EXPECT_EQ(entered->version(), 1);
    }
    EXPECT_TRUE(reload(2).unmapped());
    EXPECT_EQ(worker.enter()->version(), 2);
    EXPECT_EQ(made(), 1);
}

TEST_F(Reload, BuildsTheNewStateBeforeDestroyingTheOld) {
    const auto worker = create("test.Watched");
    reload(2);
    EXPECT_THAT(events, ElementsAre("construct 1", "construct 2", "get 1", "set 2", "destroy 1"));
}

TEST_F(Reload, OtherObjectsStayOnTheOldCodeAndAreReported) {
    auto stayer = create("test.Stayer");
    auto dropped = create("test.Only1");
    const tenon::ReloadReport report = reload(2);
    EXPECT_EQ(report.moved(), 0U);
    EXPECT_THAT(report.holders(),
                ElementsAre(FieldsAre(TN_HOLDER_OBJECT, "1", "test.Only1", 1, testing::_),
                            FieldsAre(TN_HOLDER_OBJECT, "1", "test.Stayer", 1, testing::_)));
    EXPECT_EQ(stayer->version() + dropped->version(), 2);
    EXPECT_EQ(create("test.Stayer")->version(), 2);
    EXPECT_FAILS(TN_NOT_FOUND, "not loaded now", create("test.Only1"));
    stayer = dropped = nullptr;
    EXPECT_EQ(mapped_copies("worker1"), 0U);
}

TEST_F(Reload, NewConstructorsCreateFromTheNewCode) {
    const auto parent = create("test.Parent");
    EXPECT_TRUE(reload(2).unmapped());
    EXPECT_EQ(parent.call("child_version").as<int>(), 2);
}

TEST_F(Reload, AnInterfaceFirstBoundDuringTheMoveFollowsIt) {
    const tenon::Ref<> untyped = runtime.create("test.Watched");
    tenon::Ref<Worker> typed;
    on("set 2", [&](const Bumper&) { typed = untyped.as<Worker>(); });
    EXPECT_TRUE(reload(2).unmapped());
    EXPECT_EQ(typed->version(), 2);
}

TEST_F(Reload, KeepsTheOldVersionWhenAnyStepThrows) {
    const std::vector workers = {create("test.Watched", {{"level", 1}}),
                                 create("test.Watched", {{"level", 2}}),
                                 create("test.Mover", {{"count", 3}})};
    const auto expect_whole = [&](int version) {
        listener = nullptr;
        for (const auto& worker : workers) EXPECT_EQ(worker->version(), version);
        EXPECT_EQ(workers[0].get<int>("level"), 1);
        EXPECT_EQ(workers[1].get<int>("level"), 2);
        EXPECT_EQ(workers[2].get<int>("count"), 3);
        EXPECT_EQ(create("test.Mover")->version(), version);
        EXPECT_EQ(plugin.version(), std::to_string(version));
        EXPECT_EQ(mapped_copies("worker"), 1U);
    };
    for (const std::string step : {"construct 2", "get 1", "set 2"}) {
        events.clear();
        throw_on(step, 1);
        EXPECT_FAILS(TN_FAILED, "no " + step, reload(2));
        EXPECT_EQ(std::ranges::count(events, "destroy 2"), step == "construct 2" ? 1 : 2);
        EXPECT_EQ(std::ranges::count(events, "destroy 1"), 0);
        EXPECT_FAILS(TN_NOT_FOUND, "test.Only2", create("test.Only2"));
        expect_whole(1);
    }
    reload(2);
    expect_whole(2);
}

TEST_F(Reload, AFunctionThatCapturesTheObjectRefusesIt) {
    const auto worker = create("test.Mover");
    Bumper bumper = worker->bumper();
    EXPECT_FAILS(TN_WRONG_STATE, "a function i64() that a test.Mover made is still alive",
                 reload(2));
    EXPECT_EQ(bumper(), 1);
    bumper = nullptr;
    reload(2);
    EXPECT_EQ(worker->bump(), 2);
}

TEST_F(Reload, SoDoesOneThatTheOldCodeMakesDuringTheMove) {
    const auto worker = create("test.Watched");
    Bumper late;
    on("set 2", [&](const Bumper&) { late = worker->bumper(); });
    EXPECT_FAILS(TN_WRONG_STATE, "is still alive", reload(2));
    EXPECT_EQ(late(), 1);
}

TEST_F(Reload, AFunctionThatCapturesNothingOnlyKeepsTheOldCode) {
    const auto worker = create("test.Mover");
    const auto versioner = worker->versioner();
    EXPECT_FALSE(reload(2).unmapped());
    EXPECT_EQ(versioner(), 1);
    EXPECT_EQ(worker->version(), 2);
}

TEST_F(Reload, AFunctionOfADiscardedNewStateRefusesToRun) {
    const auto worker = create("test.Watched");
    Bumper kept;
    listener = [&](std::string_view event, const Bumper& bumper) {
        if (event == "construct 2") kept = bumper;
        if (event == "set 2") throw std::runtime_error("no");
    };
    EXPECT_FAILS(TN_FAILED, "cannot copy test.Watched.level: no", reload(2));
    EXPECT_FAILS(TN_WRONG_STATE, "is gone", kept());
}

TEST_F(Reload, SoDoesOneThatAnOldDestructorMakes) {
    const auto worker = create("test.Watched");
    Bumper kept;
    on("destroy 1", [&](const Bumper& bumper) {
        EXPECT_EQ(bumper(), 1);
        kept = bumper;
    });
    reload(2);
    EXPECT_FAILS(TN_WRONG_STATE, "the test.Watched that made this function is gone", kept());
    EXPECT_EQ(worker->bump(), 1);
}

TEST_F(Reload, IsRefusedFromInsideThePlugin) {
    const auto worker = create("test.Watched");
    EXPECT_FAILS(TN_WRONG_STATE, "this thread is inside the plugin",
                 worker->run([&] { reload(2); }));
    on("construct 2", [&](const Bumper&) { plugin.unload(); });
    EXPECT_FAILS(TN_WRONG_STATE, "already loading, reloading or unloading", reload(2));
    EXPECT_EQ(worker->version(), 1);
}

TEST_F(Reload, RefusesAFileThatWouldLoseSomething) {
    const tenon::Plugin tally = runtime.load(plugin_path("tally1"));
    auto counter = runtime.create<demo::Counter>("demo.Tally", {{"count", 9}});
    const auto to = [&](const char* name) { tally.reload(plugin_path(name)); };
    EXPECT_FAILS(TN_MISMATCH, "stored property demo.Tally.step is missing", to("dropped_property"));
    EXPECT_FAILS(TN_MISMATCH, "demo.Tally.step cannot be converted: i64 cannot become bool",
                 to("retyped_property"));
    EXPECT_FAILS(TN_MISMATCH, "method describe is missing", to("missing_method"));
    EXPECT_FAILS(TN_MISMATCH, "method add is i64(i32)", to("retyped_method"));
    EXPECT_FAILS(TN_MISMATCH, "it is another plugin, namesake", to("namesake"));
    EXPECT_FAILS(TN_LINK_FAILED, "defined_nowhere", to("missing_symbol"));
    EXPECT_FAILS(TN_NOT_FOUND, "No such file", to("nowhere"));
    EXPECT_EQ(counter->describe(), "1.0.0 counts 9");

    tally.reload(); // A failed path is not remembered.
    EXPECT_EQ(counter->describe(), "1.0.0 counts 9");
    to("reordered");
    EXPECT_EQ(counter->describe(), "skewed counts 9");

    counter.reset(); // With no object, nothing can be lost.
    to("dropped_property");
    EXPECT_FAILS(TN_NOT_FOUND, "no property step", runtime.create("demo.Tally").get("step"));
}

} // namespace
} // namespace test
