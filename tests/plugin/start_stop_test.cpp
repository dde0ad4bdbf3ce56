// Starting and stopping an object by hand.
#include "support/journal.hpp"

namespace test {
namespace {

struct StartAndStop : WithJournal {
    static std::string said_during(const std::function<void()>& action) {
        testing::internal::CaptureStdout();
        action();
        return testing::internal::GetCapturedStdout();
    }

    tenon::Plugin plugin = load("house");
    tenon::Ref<> part = runtime.type("house.Part").create_stopped();
};

TEST_F(StartAndStop, EachHookRunsOnceForEachChange) {
    part.set("talks", true);
    runtime.root().add_child("a", part);
    EXPECT_EQ(said_during([&] { part.stop(); }), "");
    EXPECT_THAT(said_during([&] { part.start(); }), testing::StartsWith("start /a "));
    EXPECT_EQ(said_during([&] { part.start(); }), "");
    EXPECT_EQ(said_during([&] { part.stop(); }), "stop /a\n");
    EXPECT_EQ(said_during([&] { std::exchange(part, nullptr).unparent(); }), "");
    EXPECT_FAILS(TN_WRONG_TYPE, "singleton", runtime.type("house.Meter").create_stopped());
}

TEST_F(StartAndStop, AStoppedObjectMovesInAReloadAndStaysStopped) {
    part.set("talks", true);
    EXPECT_EQ(said_during([&] { EXPECT_EQ(plugin.reload().moved(), 1); }), "");
    part.set("label", "broken");
    EXPECT_FAILS(TN_FAILED, "the fuse has blown", part.start());
    EXPECT_EQ(said_during([&] { plugin.reload(); }), "");
    part.set("label", "mended");
    EXPECT_THAT(said_during([&] { part.start(); }), testing::StartsWith("start "));
    EXPECT_THAT(said_during([&] { plugin.reload(); }), testing::StartsWith("stop \nstart "));
    part.set("talks", false);
}

} // namespace
} // namespace test
