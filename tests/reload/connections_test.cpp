// Reloading the two ends of a connection whose message changes, in one process and across two.
#include <algorithm>
#include <atomic>
#include <thread>

#include <poll.h>

#include <tenon/remote.hpp>

#include "support/support.hpp"

namespace changed_message {
namespace {

using test::plugin_path;

struct ChangedMessage : testing::TestWithParam<std::string> {
    tenon::Plugin load(const std::string& name) const {
        const std::string path = plugin_path(name + "1");
        return GetParam() == name ? tenon::load_isolated(runtime, path) : runtime.load(path);
    }

    void reload_both(const std::string& version) const {
        runtime.reload({{senders, plugin_path("sender" + version)},
                        {receivers, plugin_path("receiver" + version)}});
    }

    std::string heard() const { return receiver.get<std::string>("heard"); }

    // Leaves one message in the main queue, which it returns.
    tenon::MainQueue queue_a_message() const {
        tenon::MainQueue main = runtime.main_queue();
        sender.connect("posted", receiver, "take", {.queue = main}).detach();
        sender.call("post", "a");
        pollfd is_queued{main.descriptor(), POLLIN, 0};
        EXPECT_EQ(poll(&is_queued, 1, 60000), 1);
        return main;
    }

    tenon::Runtime runtime;
    tenon::Plugin senders = load("sender");
    tenon::Plugin receivers = load("receiver");
    tenon::Ref<> sender = runtime.create("post.Sender");
    tenon::Ref<> receiver = runtime.create("post.Receiver");
};
INSTANTIATE_TEST_SUITE_P(Isolating, ChangedMessage, testing::Values("none", "sender", "receiver"),
                         [](const auto& each) { return each.param; });

TEST_P(ChangedMessage, GainsAPlainFieldOnlyIfBothEndsAreReloadedTogether) {
    sender.connect("posted", receiver, "take").detach();
    sender.call("post", "a");
    const char* const refusal = "signal post.Sender.posted is connected to post.Receiver.take";
    EXPECT_FAILS(TN_MISMATCH, refusal, senders.reload(plugin_path("sender2")));
    EXPECT_FAILS(TN_MISMATCH, "stamps", receivers.reload(plugin_path("receiver2")));
    sender.call("post", "b");

    reload_both("2");
    sender.call("post", "c");
    senders.reload(plugin_path("sender2"));
    EXPECT_FAILS(TN_MISMATCH, refusal, senders.reload(plugin_path("sender1")));
    sender.call("post", "d");

    reload_both("1");
    sender.call("post", "e");
    EXPECT_EQ(heard(), "abc3d3e");
    EXPECT_EQ(sender.get<int>("sent"), 5);
}

TEST_P(ChangedMessage, IsRefusedWhileOldMessagesAreQueued) {
    const tenon::MainQueue main = queue_a_message();
    EXPECT_FAILS(TN_WRONG_STATE, "a queue still holds emissions for post.Receiver.take",
                 reload_both("2"));
    main.drain();
    reload_both("2");
    sender.call("post", "b");
    while (heard() == "a") main.drain(std::chrono::milliseconds(10));
    EXPECT_EQ(heard(), "ab3");
}

TEST_P(ChangedMessage, EvenIfTheirEmitterHasGone) {
    const tenon::MainQueue main = queue_a_message();
    sender.reset();
    EXPECT_FAILS(TN_WRONG_STATE, "a queue still holds emissions", reload_both("2"));
    main.drain();
    EXPECT_EQ(heard(), "a");
}

TEST(ChangedMessageInABusyQueue, IsDeliveredToTheOldCodeFirst) {
    const tenon::Runtime runtime;
    const tenon::Plugin senders = runtime.load(plugin_path("sender1"));
    const tenon::Plugin receivers = runtime.load(plugin_path("receiver1"));
    const tenon::Ref<> sender = runtime.create("post.Sender");
    const tenon::Ref<> receiver = runtime.create("post.Receiver");
    const tenon::Queue inbox = runtime.queue("inbox");
    sender.connect("posted", receiver, "take", {.queue = inbox}).detach();

    // The sender keeps ten slow messages ahead of the receiver.
    std::atomic<int> queued = 0;
    std::jthread sending([&](const std::stop_token& stop) {
        for (; !stop.stop_requested();
             std::this_thread::sleep_for(std::chrono::microseconds(100))) {
            if (queued >= 10) continue;
            sender.call("post", "a");
            ++queued;
            inbox.async(
                [&] { std::this_thread::sleep_for(std::chrono::microseconds(500)), --queued; });
        }
    });
    while (queued < 5) std::this_thread::yield();
    runtime.reload({{senders, plugin_path("sender2")}, {receivers, plugin_path("receiver2")}},
                   {.timeout = std::chrono::seconds(60)});
    sending = {};
    inbox.sync([] {});
    EXPECT_EQ(std::ranges::count(receiver.get<std::string>("heard"), 'a'), sender.get<int>("sent"));
}

TEST(DeadListener, StopsNeitherTheEmitterNorTheOtherHandlers) {
    tenon::Runtime runtime;
    std::vector<tn_status> errors;
    runtime.set_error_handler([&](tn_status code, std::string_view) { errors.push_back(code); });
    runtime.load(plugin_path("sender1"));
    const tenon::Plugin receivers = tenon::load_isolated(runtime, plugin_path("receiver1"));
    const auto sender = runtime.create("post.Sender");
    const auto receiver = runtime.create("post.Receiver");
    sender.connect("posted", receiver, "take").detach();
    const tenon::Value saved = receiver.state();
    int heard = 0;
    const tenon::Connection later = sender.connect("posted", [&] { ++heard; });

    sender.call("post", "bomb");
    sender.call("post", "lost");
    EXPECT_EQ(heard, 2);
    EXPECT_EQ(sender.get<int>("sent"), 2);
    EXPECT_THAT(errors, testing::ElementsAre(TN_CRASHED));

    const tenon::ReloadReport report = receivers.reload();
    EXPECT_EQ(report.moved(), 0U);
    EXPECT_THAT(report.text(), testing::HasSubstr("1 object had died with the old process"));
    tenon::revive(receiver, saved);
    sender.call("post", "again");
    EXPECT_EQ(receiver.get<std::string>("heard"), "again");
    sender.call("post", "bomb");
    EXPECT_THAT(errors, testing::ElementsAre(TN_CRASHED, TN_CRASHED));
}

} // namespace
} // namespace changed_message
