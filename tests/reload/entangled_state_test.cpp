// Reloading members that refer to each other, to statics or to the plugin's code. Each object of
// the plugin shows "5" while its state is sound.
#include <atomic>
#include <thread>

#include "support/journal.hpp"

namespace entangled_state {
namespace {

using test::plugin_path;

struct EntangledState : test::WithJournal {
    static std::string show(const tenon::Ref<>& object) {
        return object.call("show").as<std::string>();
    }

    tenon::Ref<> used(const char* type) const {
        auto object = runtime.create(type);
        object.call("use");
        return object;
    }

    void upgrade() const { plugin.reload(plugin_path("workshop2")); }

    void expect_to_survive(const char* type) const {
        const auto object = used(type);
        for (int round = 0; round < 2; ++round) {
            upgrade();
            EXPECT_EQ(show(object), "5") << type << " in round " << round;
        }
    }

    void expect_refusal(const char* type, tn_status code, const char* text) const {
        const auto object = used(type);
        EXPECT_FAILS(code, text, upgrade());
        EXPECT_EQ(show(object), "5") << type;
    }

    tenon::Plugin plugin = load("workshop1");
};

TEST_F(EntangledState, PointerIntoAMemberThatIsReplacedRefusesTheReload) {
    expect_refusal("Cursor", TN_WRONG_STATE, "Cursor.head is fresh, and points into a member");
    expect_refusal("Favourite", TN_WRONG_STATE, "Favourite.first is fresh, and points into");
    expect_refusal("Nested", TN_MISMATCH, "the fresh field at of Inner points into");
    expect_refusal("Selection", TN_WRONG_STATE,
                   "Selection.current is kept, and points into a member");
}

TEST_F(EntangledState, RestoreHookMaySetSuchAPointerAgain) { expect_to_survive("Mended"); }
TEST_F(EntangledState, FreshFieldBehindAPointerHasItsConstructorsValue) {
    expect_to_survive("Facade");
}
TEST_F(EntangledState, AlternativesOfOneNameAreToldApartByTheirScopes) {
    expect_to_survive("Orders");
}

TEST_F(EntangledState, AlternativeThatGainsANamesakeIsNeverTakenForIt) {
    expect_refusal("Crowded", TN_OUT_OF_RANGE, "has no alternative Command");
}

TEST_F(EntangledState, UnnamedStructsKeepTheirOwnFields) { expect_to_survive("Settings"); }
TEST_F(EntangledState, PolymorphicElementsRunTheNewCode) { expect_to_survive("Rack"); }

TEST_F(EntangledState, KeptClassIsRefusedIfItsMembersHaveChangedPlaces) {
    expect_refusal("Gauge", TN_MISMATCH, "Gauge.bounds is kept, and its type has changed");
}

TEST_F(EntangledState, KeptQueueOfFunctionsIsRefused) {
    expect_refusal("Jobs", TN_WRONG_STATE, "points into the old code");
}

TEST_F(EntangledState, KeptMemberMayBeLargerThanTheStack) { expect_to_survive("Frame"); }
TEST_F(EntangledState, MembersSwapTheirNamesOnce) { expect_to_survive("Swapped"); }
TEST_F(EntangledState, DurationIsNotRounded) {
    expect_refusal("Uptime", TN_OUT_OF_RANGE, "does not fit");
}
TEST_F(EntangledState, MutableMembersAndPrivateBasesAreCarried) { expect_to_survive("Cache"); }
TEST_F(EntangledState, ContainersOfLocksKeepTheirSize) { expect_to_survive("Lockers"); }

TEST_F(EntangledState, ThreadDeepInAMemberMustBeJoinedBeforeAReloadOrARead) {
    const auto crew = used("Crew");
    EXPECT_FAILS(TN_WRONG_STATE, "thread that has not been joined", upgrade());
    EXPECT_FAILS(TN_WRONG_STATE, "is running, and may change it", crew.state());
    crew.call("join");
    upgrade();
    EXPECT_EQ(crew.state().field("hands").to_text(), "[[0, Hand{}]]");
}

TEST_F(EntangledState, StateIsReadUnderTheObjectsMutex) {
    const auto guarded = used("Guarded");
    const std::jthread writer([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::yield()) guarded.call("use");
    });
    for (int i = 0; i < 2000; ++i) {
        const tenon::Value state = guarded.state();
        ASSERT_EQ(state.field("names").as<std::vector<std::string>>().size(),
                  state.field("size").as<std::size_t>());
    }
}

TEST_F(EntangledState, OldDestructorDoesNotEndCarriedSourcesAndConnections) {
    expect_to_survive("Tidy");
}
TEST_F(EntangledState, ConnectionsMoveFromAMapToAVector) { expect_to_survive("Listener"); }
TEST_F(EntangledState, SourceFollowsItsMethodToANewName) { expect_to_survive("Pulse"); }

TEST_F(EntangledState, SourceInAContainerMayNotGoOnRunningOldCode) {
    expect_refusal("Alarms", TN_WRONG_STATE, "its handler is a function of the old code");
}

TEST_F(EntangledState, ConstructorGetsItsFirstArgumentIfTheMemberHoldsSomethingElse) {
    const auto log = runtime.create("Log", {{"path", "a"}, {"period", 2}});
    upgrade();
    upgrade();
    EXPECT_EQ(show(log), "a.log 2000");
    EXPECT_EQ(show(runtime.type("Log").create_from(log.state())), "a.log 2000");
    EXPECT_FAILS(TN_NOT_FOUND, "did you mean path?",
                 runtime.create("Log", {{"pth", "a"}, {"period", 2}}));
}

TEST_F(EntangledState, FailedReloadLeavesRememberedArguments) {
    struct Options {
        int speed;
        int torque;
    };
    const auto picky = runtime.create("Picky", {{"options", tenon::Value(Options{1, 2})}});
    EXPECT_ANY_THROW(upgrade());
    EXPECT_EQ(picky.state().field("options").to_text(), "Options{speed: 1, torque: 2}");
}

TEST_F(EntangledState, AnotherTypesHooksDoNotLetADestructorCloseACarriedDescriptor) {
    const auto with_hook = used("Shift");
    expect_to_survive("Outlet");
}

TEST_F(EntangledState, NorDoItsOwnHooks) { expect_to_survive("Manifold"); }

TEST_F(EntangledState, FailedReloadDoesNotLetADestructorCloseACarriedDescriptor) {
    struct Options {
        int speed;
        int torque;
    };
    const auto outlet = used("Outlet");
    const auto picky = runtime.create("Picky", {{"options", tenon::Value(Options{1, 2})}});
    EXPECT_ANY_THROW(upgrade());
    EXPECT_EQ(show(outlet), "5");
}

TEST_F(EntangledState, RestoreHookFindsNothingOfAConversionThatHasFailed) {
    expect_to_survive("Narrowed");
}

TEST_F(EntangledState, SaveHookSeesKeptStaticsAndConstructorsCountOnce) {
    expect_to_survive("Numbered");
}

TEST_F(EntangledState, ConstructorMayNotAddToAStaticContainerAgain) {
    expect_refusal("Enrolled", TN_WRONG_STATE, "a constructor changes the static roll");
}

TEST_F(EntangledState, StateMustRespectTheRangesOfTheTypeThatIsMadeFromIt) {
    const tenon::Value state = runtime.create("Dial", {{"level", 50}}).state();
    upgrade();
    EXPECT_FAILS(TN_OUT_OF_RANGE, "level", runtime.type("Dial").create_from(state));
}

} // namespace
} // namespace entangled_state
