// Function pointers that a C library keeps, and calls across reloads and after an unload.
#include <csetjmp>
#include <future>

#include "support/journal.hpp"

namespace callbacks {
namespace {

using test::plugin_path;
using testing::ElementsAre;
using testing::HasSubstr;

template <class Function> Function* pointer_to(const tenon::Runtime& runtime, const char* helper) {
    tn_fn pointer = nullptr;
    tenon::checked(tn_helper_callback, runtime.helper(helper).handle(), &pointer);
    return reinterpret_cast<Function*>(pointer);
}

using Press = int(int, double);
using Escape = void(std::jmp_buf*);

// Returns the value that the helper jumps with, or zero if it returns.
int jump_through(Escape* escape) {
    std::jmp_buf place;
    switch (setjmp(place)) { // NOLINT(*-setjmp-longjmp, cert-err52-cpp)
    case 0: break;
    case 1: return 1;
    default: return 2;
    }
    escape(&place);
    return 0;
}

struct Callback : test::WithJournal {
    Callback() {
        runtime.set_error_handler(
            [this](tn_status, std::string_view text) { reported.emplace_back(text); });
    }

    std::vector<std::string> reported;
    tenon::Plugin plugin = load("keys1");
    Press* press = pointer_to<Press>(runtime, "keys.press");
};

TEST_F(Callback, FollowsReloadsAndDoesNothingWhileThePluginIsUnloaded) {
    EXPECT_EQ(press(1, 2.5), 103);
    EXPECT_TRUE(plugin.reload(plugin_path("keys2")).unmapped());
    EXPECT_EQ(press(1, 2.5), 203);
    EXPECT_EQ(pointer_to<Press>(runtime, "keys.press"), press);
    EXPECT_TRUE(plugin.unload().unmapped());
    EXPECT_EQ(press(1, 2.5), 0);
    load("keys1");
    EXPECT_EQ(press(1, 2.5), 103);
    EXPECT_THAT(reported, ElementsAre());
}

TEST_F(Callback, OutlivesItsRuntime) {
    Press* orphan = nullptr;
    {
        const tenon::Runtime other;
        other.load(plugin_path("keys2"));
        orphan = pointer_to<Press>(other, "keys.press");
    }
    EXPECT_EQ(orphan(1, 0), 0);
}

TEST_F(Callback, AReloadWaitsForIt) {
    std::promise<void> entered;
    std::promise<void> go_on;
    journal.on("pressed", [&] { entered.set_value(), go_on.get_future().wait(); });
    std::future<int> result = std::async(std::launch::async, press, 1, 0);
    entered.get_future().wait();
    EXPECT_FAILS(TN_TIMED_OUT, "has been in",
                 plugin.reload(plugin_path("keys2"), {.timeout = std::chrono::milliseconds(50)}));
    go_on.set_value();
    EXPECT_EQ(result.get(), 101);
}

TEST_F(Callback, MayLeaveByLongjmp) {
    Escape* const escape = pointer_to<Escape>(runtime, "keys.escape");
    EXPECT_EQ(jump_through(escape), 1);
    EXPECT_TRUE(plugin.reload(plugin_path("keys2")).unmapped());
    EXPECT_EQ(jump_through(escape), 2);
}

TEST_F(Callback, AnErrorOrAMissingHelperGoesToTheErrorHandler) {
    Escape* const escape = pointer_to<Escape>(runtime, "keys.escape");
    EXPECT_EQ(press(-1, 0), 0);
    EXPECT_FAILS(TN_MISMATCH, "may still call the helper keys.escape as void(ptr)",
                 plugin.reload(plugin_path("keys3")));
    EXPECT_EQ(jump_through(escape), 1);
    plugin.unload();
    runtime.load(plugin_path("keys3"));
    EXPECT_EQ(jump_through(escape) + jump_through(escape), 0);
    EXPECT_THAT(reported,
                ElementsAre("the callback keys.press: there is no such key",
                            HasSubstr("keys.escape: a library still calls it as void(ptr)")));
}

} // namespace
} // namespace callbacks
