// What a reload does with the data members of ordinary classes, edit by edit.
#include <map>

#include "support/journal.hpp"

namespace carried_state {
namespace {

using test::plugin_path;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string member(const tenon::Ref<>& object, const char* name) {
    return object.state().field(name).to_string();
}

struct State : test::WithJournal {
    tenon::ReloadReport upgrade() const { return plugin.reload(plugin_path("depot2")); }

    tenon::Ref<> busy_fleet() const {
        auto fleet = runtime.create("depot.Fleet");
        fleet.call("add", "north", 10);
        fleet.call("add", "north", 20);
        return fleet;
    }

    // Returns the state that a new object of the type has after the reload.
    std::string upgraded(const char* type) const {
        const auto object = runtime.create(type);
        EXPECT_EQ(upgrade().moved(), 1U);
        return object.state().to_string();
    }

    void expect_refusal(const tenon::Ref<>& object, tn_status code, const char* text) const {
        const std::string before = object.state().to_string();
        EXPECT_FAILS(code, text, upgrade());
        EXPECT_EQ(plugin.version(), "1");
        EXPECT_EQ(object.state().to_string(), before);
    }

    tenon::Plugin plugin = load("depot1");
};

constexpr const char* converted_routes =
    R"({"north": Route{halts: [Halt{doors: [1, 3], toll: 2.5, minutes: 10}, )"
    R"(Halt{doors: [1, 3], toll: 2.5, minutes: 20}], driver: "Ada"}})";

TEST_F(State, FollowsFieldsThatAreAddedReorderedWidenedAndMovedToAnotherContainer) {
    const auto fleet = busy_fleet();
    upgrade();
    EXPECT_EQ(member(fleet, "routes_"), converted_routes);
}

TEST_F(State, AddedAndFreshMembersTakeTheirInitialisersAndOthersDoNot) {
    const auto fleet = busy_fleet();
    upgrade();
    EXPECT_EQ(member(fleet, "limit_"), "9");
    EXPECT_EQ(fleet.call("scratch").as<int>(), 0);
    EXPECT_EQ(member(fleet, "gain_"), "1");
    EXPECT_EQ(member(runtime.create("depot.Fleet"), "gain_"), "2");
}

TEST_F(State, AtomicsKeepTheirValueAndLocksAreNoPartOfTheState) {
    const auto fleet = busy_fleet();
    upgrade();
    fleet.call("add", "south", 5);
    EXPECT_EQ(member(fleet, "added_"), "3");
    EXPECT_FAILS(TN_NOT_FOUND, "mutex_", member(fleet, "mutex_"));
    EXPECT_FAILS(TN_NOT_FOUND, "changed_", member(fleet, "changed_"));
}

TEST_F(State, LargeUnchangedVectorKeepsItsAddress) {
    constexpr int size = 100'000;
    const auto fleet = busy_fleet();
    const auto before = fleet.call("load_cargo", size).as<std::uintptr_t>();
    upgrade();
    EXPECT_EQ(fleet.call("load_cargo", size).as<std::uintptr_t>(), before);
}

TEST_F(State, EnumeratorSurvivesAnInsertionBeforeIt) {
    const auto drive = runtime.create("depot.Drive", {{"gear", "Stop"}, {"mode", "Stop"}});
    upgrade();
    EXPECT_TRUE(drive.call("is_halted").as<bool>());
}

TEST_F(State, EnumeratorThatIsGoneRefusesOnlyWhileAnObjectHasIt) {
    const auto drive = runtime.create("depot.Drive", {{"mode", "Pause"}});
    expect_refusal(drive, TN_MISMATCH, "Pause is not a Mode");
    drive.set("mode", "Idle");
    EXPECT_EQ(upgrade().moved(), 1U);
}

TEST_F(State, MembersThatAreNoPropertiesSurviveHoweverTheyGotTheirValues) {
    const auto filter = runtime.create("depot.Filter", {{"gain", 7}});
    const auto leader = runtime.create("depot.Filter");
    const auto queue = filter.state().field("queue").as<tenon::Ref<>>();
    filter.call("follow", leader);
    filter.emit("rung");
    upgrade();
    filter.emit("rung");
    EXPECT_EQ(member(filter, "window"), "[1, 2]");
    EXPECT_EQ(member(filter, "table"), "[1, 2, 3]");
    EXPECT_EQ(filter.get<int>("gain"), 7);
    EXPECT_TRUE(filter.state().field("leader").as<tenon::Ref<>>() == leader);
    EXPECT_TRUE(filter.state().field("queue").as<tenon::Ref<>>() == queue);
}

TEST_F(State, BaseClassesAreCarriedOrFreshAsListed) {
    const auto truck = runtime.create("depot.Truck");
    ASSERT_EQ(truck.call("hits").as<int>(), 8);
    upgrade();
    EXPECT_EQ(truck.state().to_string(), R"({"miles_": 120, "axles_": 3})");
    EXPECT_EQ(truck.call("hits").as<int>(), 0);
}

TEST_F(State, MemberMayMoveIntoABaseClass) {
    EXPECT_EQ(upgraded("depot.Cart"), R"({"load": 30, "wheels": 4})");
}

TEST_F(State, MissingMemberIsRefusedWithTheRemedies) {
    expect_refusal(runtime.create("depot.Shrunk"), TN_MISMATCH,
                   "depot.Shrunk.right is missing from the new code, so its value would be lost; "
                   "add TENON_DROPPED(right) or TENON_RENAMED(right, new_name)");
}

TEST_F(State, MissingFieldIsRefusedWithTheRemedies) {
    expect_refusal(runtime.create("depot.ShelfOfShrunk"), TN_MISMATCH,
                   "the field right of Pair is gone, so its value would be lost; add "
                   "TENON_DROPPED(right) or TENON_RENAMED(right, new_name)");
}

TEST_F(State, DroppedMemberIsLetGo) { EXPECT_EQ(upgraded("depot.Dropped"), R"({"left": 1})"); }

TEST_F(State, RenamedMemberKeepsItsValue) {
    EXPECT_THAT(upgraded("depot.Renamed"),
                testing::AllOf(HasSubstr(R"("left": 1)"), HasSubstr(R"("other": 2)")));
}

TEST_F(State, DroppedFieldIsLetGo) {
    EXPECT_EQ(upgraded("depot.ShelfOfDropped"), R"({"items": [Dropped{left: 1}]})");
}

TEST_F(State, RenamedFieldKeepsItsValue) {
    EXPECT_THAT(upgraded("depot.ShelfOfRenamed"),
                testing::AllOf(HasSubstr("left: 1"), HasSubstr("other: 2")));
}

TEST_F(State, RemediesMayStayForLaterReloads) {
    const auto renamed = runtime.create("depot.Renamed");
    const auto shelf = runtime.create("depot.ShelfOfRenamed");
    const auto dropped = runtime.create("depot.Dropped");
    upgrade();
    EXPECT_EQ(upgrade().moved(), 3U);
    EXPECT_EQ(member(renamed, "other"), "2");
    EXPECT_THAT(member(shelf, "items"), HasSubstr("other: 2"));
}

TEST_F(State, NarrowedMemberIsRefusedOnlyWhileItsValueDoesNotFit) {
    const auto narrowed = runtime.create("depot.Narrowed", {{"level", 300}});
    expect_refusal(narrowed, TN_OUT_OF_RANGE, "300 does not fit i8; take it in a restore hook");
    narrowed.set("level", 100);
    upgrade();
    EXPECT_EQ(narrowed.get<int>("level"), 100);
}

TEST_F(State, MemberOfAnotherTypeIsRefusedUnlessItIsFresh) {
    expect_refusal(runtime.create("depot.Retyped"), TN_MISMATCH,
                   "str cannot become i32; take it in a restore hook, or discard its whole value "
                   "with TENON_FRESH(code)");
    EXPECT_EQ(upgraded("depot.Refreshed"), "{}");
}

TEST_F(State, KeptFileStaysOpen) {
    const auto log = runtime.create("depot.Log");
    log.call("write", "one");
    upgrade();
    EXPECT_EQ(log.call("write", "two").as<int>(), 6);
}

TEST_F(State, KeptMemberIsRefusedWhenItsTypeChangesDeepInside) {
    expect_refusal(runtime.create("depot.Pool"), TN_MISMATCH,
                   "depot.Pool.slots is kept, and its type has changed");
}

TEST_F(State, KeptMemberIsRefusedWhileItPointsIntoThePlugin) {
    for (const char* type : {"depot.Namer", "depot.Owner"}) {
        SCOPED_TRACE(type);
        const auto object = runtime.create(type);
        expect_refusal(object, TN_WRONG_STATE, "is kept, and points into the old code");
        object.call("forget");
        EXPECT_EQ(plugin.reload(plugin_path("depot1")).moved(), 1U);
    }
}

TEST_F(State, ThreadIsRefusedUntilItIsJoined) {
    const auto spinner = runtime.create("depot.Spinner");
    spinner.call("spin");
    EXPECT_FAILS(TN_WRONG_STATE, "thread is a thread that has not been joined", upgrade());
    spinner.call("join");
    EXPECT_EQ(upgrade().moved(), 1U);
}

TEST_F(State, ThreadIsRefusedEvenIfItIsListedAsFresh) {
    const auto spinner = runtime.create("depot.FreshSpinner");
    spinner.call("spin");
    EXPECT_FAILS(TN_WRONG_STATE, "thread is a thread that has not been joined", upgrade());
}

TEST_F(State, BoxThatIsEditedDeepInsideIsRefused) {
    const auto radar = runtime.create("depot.Radar");
    expect_refusal(radar, TN_MISMATCH, "lays the boxed type depot.Scan/1 out differently");
    EXPECT_EQ(radar.call("ids").as<std::string>(), "a1b2");
}

TEST_F(State, BoxMayBeEditedOnceNoneExists) {
    runtime.create("depot.Radar").call("ids");
    upgrade();
    EXPECT_EQ(runtime.create("depot.Radar").call("ids").as<std::string>(), "a1b2");
}

TEST_F(State, StaticsAreCarriedAndConstructingTheNewStatesDoesNotCount) {
    const auto first = runtime.create("depot.Ticket");
    first.call("queue_up", "Ada");
    upgrade();
    EXPECT_EQ(first.call("queue_up", "Bob").as<std::string>(), "1 after Ada");
    EXPECT_EQ(runtime.create("depot.Ticket").call("queue_up", "Cy").as<std::string>(),
              "2 after Ada");
}

TEST_F(State, MissingConstructorArgumentIsRefusedByName) {
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "needs the argument baud",
                 runtime.create("depot.Port", {{"device", "tty"}, {"parity", 1}}));
    EXPECT_FAILS(
        TN_WRONG_TYPE, "argument baud",
        runtime.create("depot.Port", {{"device", "tty"}, {"baud", "fast"}, {"parity", 1}}));
}

TEST_F(State, ConstructorGetsTheCurrentValuesOfItsArguments) {
    const auto port =
        runtime.create("depot.Port", {{"parity", 1}, {"baud", 300}, {"device", "tty"}});
    port.call("speed_up");
    EXPECT_EQ(port.call("opened").as<std::string>(), "tty 300 1");
    const auto copy = port.type().create_from(port.state());
    EXPECT_EQ(copy.call("opened").as<std::string>(), "tty 600 1");
    upgrade();
    EXPECT_EQ(port.call("opened").as<std::string>(), "tty 600 1");
    EXPECT_EQ(copy.call("opened").as<std::string>(), "tty 600 1");
}

TEST_F(State, ObjectMadeFromAStateIsAnIndependentCopy) {
    const auto fleet = busy_fleet();
    const tenon::Value state = fleet.state();
    const auto copy = fleet.type().create_from(state);
    fleet.call("add", "south", 5);
    EXPECT_EQ(copy.state().to_string(), state.to_string());
    EXPECT_NE(fleet.state().to_string(), state.to_string());
}

TEST_F(State, ObjectMadeFromAStateHearsItsOwnSignalsAndLeavesTheFirstConnected) {
    const auto filter = runtime.create("depot.Filter");
    filter.type().create_from(filter.state()).emit("rung");
    const auto copy = filter.type().create_from(filter.state());
    copy.emit("rung");
    filter.emit("rung");
    EXPECT_EQ(member(copy, "window"), "[1]");
    EXPECT_EQ(member(filter, "window"), "[1]");
}

TEST_F(State, StateOfTheOldVersionMakesAnObjectOfTheNewByTheRulesOfAReload) {
    const tenon::Value fleet = busy_fleet().state();
    const tenon::Value pair = runtime.create("depot.Shrunk").state();
    upgrade();
    EXPECT_EQ(member(runtime.type("depot.Fleet").create_from(fleet), "routes_"), converted_routes);
    EXPECT_EQ(member(runtime.type("depot.Renamed").create_from(pair), "other"), "2");
    EXPECT_EQ(member(runtime.type("depot.Dropped").create_from(pair), "left"), "1");
    EXPECT_FAILS(TN_MISMATCH, "TENON_DROPPED(right)",
                 runtime.type("depot.Shrunk").create_from(pair));
}

TEST_F(State, ObjectThatIsNotReloadableHasNoStateToRead) {
    EXPECT_FAILS(TN_WRONG_TYPE, "not reloadable", runtime.create("depot.Board").state());
}

TEST_F(State, ReportSaysWhatIsAddedConvertedKeptAndFreshAndWhichDefaultsChange) {
    const tenon::Ref<> objects[] = {busy_fleet(), runtime.create("depot.Log"),
                                    runtime.create("depot.Renamed"),
                                    runtime.create("depot.Dropped")};
    const std::vector<std::string> changes = upgrade().changes();
    for (const char* each :
         {"limit_ is added", "routes_ is converted", "Halt gains toll", "file is kept",
          "scratch_ starts afresh", "right is renamed to other", "right is dropped",
          "gain_ has the default 2 instead of 1", "static last_ticket is converted"})
        EXPECT_THAT(changes, Contains(HasSubstr(each)));
    EXPECT_THAT(changes, Not(Contains(HasSubstr("cargo_"))));
}

std::vector<std::string> foreseen(const std::string& type, tn_effect effect) {
    std::vector<std::string> texts;
    for (const tenon::Change& each : tenon::Manifest(plugin_path("depot2"))
                                         .changes_from(tenon::Manifest(plugin_path("depot1"))))
        if (each.type == type && each.effect == effect) texts.push_back(each.text);
    return texts;
}

TEST(StateInManifests, ForetellsWhatAReloadDoes) {
    for (const char* each : {"limit_ is added", "Halt gains toll", "scratch_ starts afresh"})
        EXPECT_THAT(foreseen("depot.Fleet", TN_EFFECT_NONE), Contains(HasSubstr(each)));
    EXPECT_THAT(foreseen("depot.Log", TN_EFFECT_NONE), ElementsAre(HasSubstr("file is kept")));
    EXPECT_THAT(foreseen("depot.Tuner", TN_EFFECT_NONE),
                ElementsAre(HasSubstr("gain has the default 2 instead of 1")));
    for (const char* each : {"depot.Fleet", "depot.Dropped", "depot.Renamed", "depot.Refreshed",
                             "depot.ShelfOfDropped", "depot.ShelfOfRenamed"})
        EXPECT_THAT(foreseen(each, TN_EFFECT_BREAKS), testing::IsEmpty()) << each;
}

TEST(StateInManifests, ForetellsRefusals) {
    const std::map<std::string, std::string> refusals = {
        {"depot.Shrunk", "TENON_DROPPED(right)"},
        {"depot.ShelfOfShrunk", "TENON_DROPPED(right)"},
        {"depot.Retyped", "TENON_FRESH(code)"},
        {"depot.Pool", "its type has changed"},
        {"", "depot.Scan/1"}};
    for (const auto& [type, text] : refusals)
        EXPECT_THAT(foreseen(type, TN_EFFECT_BREAKS), Contains(HasSubstr(text))) << type;
}

struct Item {
    std::string name;
    int count = 0;
};

struct Packing {
    virtual ~Packing() = default;
    virtual void put(const Item& item) = 0;
    virtual Item last() = 0;
    virtual std::int64_t room() = 0;
    virtual std::int64_t calls() = 0;
    virtual std::int64_t calls_of_all() = 0;
};
TENON_INTERFACE(Packing, "c.Packing/1", put, last, room, calls, calls_of_all);

struct StateInC : test::WithJournal {
    tenon::Plugin plugin = load("crate1");
    tenon::Ref<Packing> crate = runtime.create<Packing>("c.Crate", {{"capacity", 100}});
};

TEST_F(StateInC, RecordsArgumentsStaticsAndCarriedAndKeptFieldsSurvive) {
    runtime.create<Packing>("c.Crate", {{"capacity", 1}})->put({"pin", 1});
    crate->put({"nail", 30});
    plugin.reload(plugin_path("crate2"));
    EXPECT_EQ(member(crate, "last"), R"(Item{count: 30, weight: none, name: "nail"})");
    EXPECT_EQ(crate->last().name, "nail");

    crate->put({"screw", 5});
    EXPECT_EQ(crate->last().count, 5);
    EXPECT_EQ(crate->room(), 65);
    EXPECT_EQ(crate->calls(), 2);
    EXPECT_EQ(crate->calls_of_all(), 3);
}

TEST_F(StateInC, MissingArgumentAndForgottenStaticAreRefusedByName) {
    EXPECT_FAILS(TN_INVALID_ARGUMENT, "needs the argument capacity", runtime.create("c.Crate"));
    EXPECT_FAILS(TN_MISMATCH, "static all_calls of crate is missing",
                 plugin.reload(plugin_path("crate3")));
}

} // namespace
} // namespace carried_state
