#include "support/workers.hpp"

namespace test {
namespace {

using Dynamic = WithWorkers;

TEST_F(Dynamic, SettingsAreAppliedInOrder) {
    const auto worker = create("test.Mover", {{"count", 1}, {"label", "x"}, {"count", 2U}});
    EXPECT_EQ(worker.get<int>("count"), 2);
    EXPECT_EQ(worker.get(std::string_view("labels", 5)).to_string(), "x");
}

TEST_F(Dynamic, ARefusedValueChangesNothing) {
    const auto worker = create("test.Watched", {{"level", 3}});
    EXPECT_FAILS(TN_OUT_OF_RANGE, "cannot set test.Watched.level: 4294967296 does not fit i32",
                 worker.set("level", std::int64_t{1} << 32));
    EXPECT_FAILS(TN_OUT_OF_RANGE, "1.5 does not fit i32", worker.set("level", 1.5));
    EXPECT_FAILS(TN_WRONG_TYPE, "expected i32", worker.set("level", "4"));
    throw_on("set 1");
    EXPECT_FAILS(TN_FAILED, "cannot set test.Watched.level: no set 1", worker.set("level", 4));
    EXPECT_EQ(worker.get<int>("level"), 3);
}

TEST_F(Dynamic, AGetterAloneIsReadOnly) {
    const auto worker = create("test.Watched");
    worker->run([] {});
    EXPECT_EQ(worker.get<int>("runs"), 1);
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "test.Watched.runs: it is read-only", worker.set("runs", 0));
}

TEST_F(Dynamic, UnknownNamesGetASuggestion) {
    const auto worker = create("test.Mover");
    EXPECT_FAILS(TN_NOT_FOUND, "test.Mover has no method bumb; did you mean bump?",
                 worker.call("bumb"));
    EXPECT_FAILS(TN_NOT_FOUND, "has no property lable; did you mean label?", worker.get("lable"));
    EXPECT_FAILS(TN_NOT_FOUND, "there is no type Mover; did you mean test.Mover?", create("Mover"));
}

TEST_F(Dynamic, ArgumentsAreCounted) {
    const auto worker = create("test.Mover");
    EXPECT_FAILS(TN_INVALID_ARGUMENT,
                 "cannot call test.Mover.bump: it is i64() and takes 0 arguments, not 1",
                 worker.call("bump", 1));
    EXPECT_EQ(worker.call("bump").as<int>(), 1);
}

TEST_F(Dynamic, AFailedSettingLeavesNoObject) {
    EXPECT_FAILS(TN_NOT_FOUND, "no property colour",
                 create("test.Watched", {{"level", 1}, {"colour", 2}}));
    EXPECT_THAT(events, testing::ElementsAre("construct 1", "set 1", "destroy 1"));
}

TEST_F(Dynamic, AMismatchIsRefusedBeforeAnythingIsBuilt) {
    EXPECT_FAILS(TN_WRONG_TYPE, "does not implement", runtime.create<Probe>("test.Watched"));
    EXPECT_THAT(events, testing::IsEmpty());
}

} // namespace
} // namespace test
