#include <algorithm>
#include <fstream>
#include <thread>

#include "package/contract/counter.hpp"
#include "support/files.hpp"
#include "support/journal.hpp"
#include "support/reloads.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

struct Watcher : WithQueues {
    // Files' times are coarse, and a build in the same tick as the first would look like it.
    void SetUp() override { let_time_pass(20ms); }
    void TearDown() override {
        watching.reset();
        queue.sync([] {});
    }

    void watch() {
        watching =
            plugin.watch({.handler =
                              [this](tn_status code, std::string_view text) {
                                  events.post((code == TN_OK ? "" : "error: ") + std::string(text));
                              },
                          .queue = queue});
    }
    void build(const std::string& name) const {
        directory.write("libtally.so", read_file(plugin_path(name)));
    }

    std::filesystem::path install(const std::string& name, int version) const {
        return directory.write("lib" + name + ".so",
                               read_file(plugin_path(name + std::to_string(version))));
    }
    std::array<tenon::Source, 2> watch_both(const tenon::Plugin& one, const tenon::Plugin& other) {
        const tenon::WatchOptions options{
            .handler = [this](tn_status, std::string_view text) { events.post(std::string(text)); },
            .queue = queue};
        let_time_pass(20ms); // As in SetUp().
        return {one.watch(options), other.watch(options)};
    }

    // Returns the next event that is not one of the expected failures.
    std::string take_event_after(const testing::Matcher<const std::string&>& expected) {
        for (;;)
            if (std::string event = events.take(); !expected.Matches(event)) return event;
    }

    TemporaryDirectory directory;
    const std::filesystem::path path =
        directory.write("libtally.so", read_file(plugin_path("tally1")));
    tenon::Plugin plugin = runtime.load(path);
    tenon::Ref<demo::Counter> counter = runtime.create<demo::Counter>("demo.Tally", {{"count", 5}});
    tenon::Source watching;
};

TEST_F(Watcher, ReloadsABuildInPlaceByRenameOrAfterRemoval) {
    build("tally2"); // Before it began to watch.
    watch();
    EXPECT_THAT(events.take(), StartsWith("reloaded tally from 1.0.0 to 2.0.0"));
    std::filesystem::rename(directory.write("new", read_file(plugin_path("tally1"))), path);
    EXPECT_THAT(events.take(), StartsWith("reloaded tally from 2.0.0 to 1.0.0"));
    build("tally2");
    EXPECT_THAT(events.take(), StartsWith("reloaded tally from 1.0.0 to 2.0.0"));
    std::filesystem::remove(path);
    let_time_pass(80ms);
    build("tally1");
    EXPECT_THAT(events.take(), StartsWith("reloaded tally from 2.0.0 to 1.0.0"));
    EXPECT_EQ(counter->describe(), "1.0.0 counts 5");
}

TEST_F(Watcher, UsesTheMainQueueForAsLongAsTheProgramRunsIt) {
    Mailbox<std::thread::id> threads;
    watching = plugin.watch({.handler = [&](tn_status, std::string_view) {
        threads.post(std::this_thread::get_id());
    }});
    runtime.main_queue().drain();
    build("tally2");
    while (threads.empty()) ASSERT_TRUE(runtime.main_queue().drain(patience));
    EXPECT_EQ(threads.take(), std::this_thread::get_id());
    EXPECT_EQ(counter->describe(), "2.0.0 counts 5");
    build("tally1");
    EXPECT_NE(threads.take(), std::this_thread::get_id());
    EXPECT_EQ(counter->describe(), "1.0.0 counts 5");
}

TEST_F(Watcher, HoldsAPluginBackUntilThoseThatShareItsEnumAreRebuiltToo) {
    const tenon::Plugin lamp = runtime.load(install("lamp", 1));
    const tenon::Plugin eye = runtime.load(install("eye", 1));
    const std::array watches = watch_both(lamp, eye);
    install("lamp", 2);
    EXPECT_THAT(events.take(), HasSubstr("enumerators of Colour, and eye still has the old ones"));
    EXPECT_EQ(lamp.version(), "1");
    install("eye", 2);
    EXPECT_THAT(events.take(), StartsWith("reloaded"));
    EXPECT_EQ(lamp.version(), "2");
    EXPECT_EQ(eye.version(), "2");
}

TEST_F(Watcher, NamesTheObstacleToPluginsThatCanOnlyReloadTogether) {
    const tenon::Plugin senders = runtime.load(install("sender", 1));
    const tenon::Plugin receivers = runtime.load(install("receiver", 1));
    const tenon::Ref<> sender = runtime.create("post.Sender");
    const tenon::Ref<> receiver = runtime.create("post.Receiver");
    const tenon::Queue inbox = runtime.queue("inbox");
    sender.connect("posted", receiver, "take", {.queue = inbox}).detach();
    tenon::Suspension suspended = inbox.suspend();
    sender.call("post", "old");
    const std::array watches = watch_both(senders, receivers);
    install("sender", 2);
    EXPECT_THAT(events.take(), HasSubstr("reload them together"));
    install("receiver", 2);

    // The receiver is tried alone if the sender's watcher is busy just then.
    const auto alone = HasSubstr("reload them together");
    const auto obstacle = HasSubstr("a queue still holds emissions");
    EXPECT_THAT(take_event_after(testing::AllOf(alone, testing::Not(obstacle))), obstacle);
    suspended = {};
    EXPECT_THAT(take_event_after(testing::AnyOf(alone, obstacle)), StartsWith("reloaded"));
    EXPECT_EQ(receiver.get<std::string>("heard"), "old");
}

TEST_F(Watcher, ChangesAMessageThatAlwaysWaitsInTheMainQueue) {
    const tenon::Plugin senders = runtime.load(install("sender", 1));
    const tenon::Plugin receivers = runtime.load(install("receiver", 1));
    const tenon::Ref<> sender = runtime.create("post.Sender");
    const tenon::Ref<> receiver = runtime.create("post.Receiver");
    const tenon::MainQueue main = runtime.main_queue();
    sender.connect("posted", receiver, "take", {.queue = main}).detach();
    main.drain();
    let_time_pass(20ms); // As in SetUp().
    install("sender", 2);
    install("receiver", 2);
    const tenon::WatchOptions options{.handler = [](tn_status, std::string_view) {}};
    const std::array watches{senders.watch(options), receivers.watch(options)};

    // The loop posts its message just before it drains, and so behind the watcher's task.
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (senders.version() != "2" && std::chrono::steady_clock::now() < deadline) {
        let_time_pass(50ms);
        sender.call("post", "a");
        main.drain();
    }
    EXPECT_EQ(senders.version(), "2");
    EXPECT_EQ(std::ranges::count(receiver.get<std::string>("heard"), 'a'), sender.get<int>("sent"));
}

TEST_F(Watcher, WaitsUntilTheWriterHasFinished) {
    watch();
    const std::string whole = read_file(plugin_path("tally2"));
    {
        std::ofstream file(path, std::ios::binary);
        file << whole.substr(0, whole.size() / 2) << std::flush;
        let_time_pass(120ms);
        file << whole.substr(whole.size() / 2) << std::flush;
        let_time_pass(120ms);
        EXPECT_TRUE(events.empty());
    }
    EXPECT_THAT(events.take(), StartsWith("reloaded"));
}

TEST_F(Watcher, ReportsABadBuildOnceAndTakesTheNextGoodOne) {
    watch();
    directory.write("libtally.so", "not a library");
    EXPECT_THAT(events.take(), StartsWith("error: cannot reload tally"));
    build("missing_symbol");
    EXPECT_THAT(events.take(), HasSubstr("defined_nowhere"));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    let_time_pass(80ms);
    EXPECT_EQ(counter->describe(), "1.0.0 counts 5");
    build("tally2");
    EXPECT_THAT(events.take(), StartsWith("reloaded"));
}

TEST_F(Watcher, GivesWayToWorkThatIsBehindItInItsQueue) {
    const std::filesystem::path file =
        directory.write("libpump.so", read_file(plugin_path("pump1")));
    plugin = runtime.load(file);
    const tenon::Ref<> pump = runtime.create("test.Pump");
    std::filesystem::rename(directory.write("new", read_file(plugin_path("pump2"))), file);
    const Obstacle obstacle(queue);
    watch();
    let_time_pass(100ms);
    pump.call("push", queue, 1, tenon::Function<void(int)>([this](int) { events.post("work"); }));
    obstacle.remove();
    EXPECT_EQ(events.take(), "work");
    EXPECT_THAT(events.take(), StartsWith("reloaded"));
}

TEST_F(Watcher, WithoutAHandlerReportsErrorsAndEndsWithItsSource) {
    watching = plugin.watch();
    directory.write("libtally.so", "");
    EXPECT_THAT(errors.take(), HasSubstr("it is empty"));
    watching.cancel();
    build("tally2");
    let_time_pass(120ms);
    EXPECT_EQ(plugin.version(), "1.0.0");
    plugin.unload();
    EXPECT_FAILS(TN_WRONG_STATE, "cannot watch tally: it is not loaded", watching = plugin.watch());
}

TEST_F(Watcher, WithoutAHandlerSaysWhenObjectsHaveStayedOnTheOldCode) {
    const std::filesystem::path file =
        directory.write("libpump.so", read_file(plugin_path("pump1")));
    plugin = runtime.load(file);
    const tenon::Ref<> stayer = runtime.create("test.Restless");
    std::filesystem::rename(directory.write("new", read_file(plugin_path("pump2"))), file);
    watching = plugin.watch();
    EXPECT_THAT(errors.take(), HasSubstr("version 1 is held by 1 test.Restless object"));
}

struct WatchedTicker : WithJournal {
    void build(const std::string& name) const {
        std::filesystem::rename(directory.write("new", read_file(plugin_path(name))), path);
    }

    TemporaryDirectory directory;
    const std::filesystem::path path =
        directory.write("libticker.so", read_file(plugin_path("ticker1")));
    const tenon::Plugin plugin = runtime.load(path);
    const tenon::Ref<> ticker = runtime.create("test.Ticker");
    const std::shared_ptr<Mailbox<tn_status>> codes = std::make_shared<Mailbox<tn_status>>();
    const tenon::WatchOptions options = {
        .handler = [to = codes](tn_status code, std::string_view) { to->post(code); }};
};

TEST_F(WatchedTicker, IsTriedAgainEverLessOftenWhileMemoryIsShort) {
    std::vector<std::chrono::steady_clock::time_point> tries;
    journal.on("construct 2", [&] {
        tries.push_back(std::chrono::steady_clock::now());
        if (tries.size() < 5) tn_raise(tn_error_new(TN_NO_MEMORY, "no room"));
    });
    build("ticker2");
    const tenon::Source watching = plugin.watch(options);
    EXPECT_EQ(codes->take(), TN_NO_MEMORY);
    EXPECT_EQ(codes->take(), TN_OK);
    ASSERT_EQ(tries.size(), 5U);
    EXPECT_GE(tries[4] - tries[3], 400ms);
}

TEST_F(WatchedTicker, WaitsForARunningCallIfTheDescriptorHasNoTimeout) {
    const tn_watch_desc desc{sizeof desc, nullptr, options.handler.handle(), 0};
    tn_object* made = nullptr;
    ASSERT_EQ(tn_plugin_watch(plugin.handle(), &desc, &made, nullptr), TN_OK);
    const auto watching = tenon::Ref<>::adopt(made);
    ticker.call("run", tenon::Function<void()>([&] {
                    const AwaitedCall call;
                    build("ticker2");
                    call.wait_until_awaited();
                    std::this_thread::sleep_for(50ms); // Time to give up, wrongly.
                }));
    EXPECT_EQ(codes->take(), TN_OK);
}

} // namespace
} // namespace test
