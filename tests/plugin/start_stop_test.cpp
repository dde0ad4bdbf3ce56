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

TEST_F(StartAndStop, AnObjectThatFailsToStartLosesTheHandlersThatHoldIt) {
    using Even = tenon::Signal<"even", void()>;
    using Odd = tenon::Signal<"odd", void()>;
    static int living = 0;
    struct Doomed {
        Doomed() { ++living; }
        ~Doomed() { --living; }
        void prepare() {
            const auto self = tenon::self();
            for (int i = 0; i < 100; ++i) {
                self.connect<Even>([this] { ++heard; }).detach();
                self.connect<Odd>([this] { ++heard; }).detach();
                if (i % 3 == 0) self.connect("even", self, "hear").detach();
            }
        }
        void start() const { throw std::runtime_error("doomed"); }
        void hear() { ++heard; }

        int heard = 0;
    };
    const tenon::Type type = runtime.add_type(tenon::type<Doomed>("test.Doomed")
                                                  .signal<Even>()
                                                  .signal<Odd>()
                                                  .method<&Doomed::hear>("hear")
                                                  .on_post_init<&Doomed::prepare>()
                                                  .on_start<&Doomed::start>());
    EXPECT_FAILS(TN_FAILED, "doomed", type.create());
    EXPECT_EQ(living, 0);
}

} // namespace
} // namespace test
