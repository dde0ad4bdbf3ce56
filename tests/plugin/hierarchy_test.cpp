// Inheritance across binaries, and through reloads.
#include "plugins/zoo.hpp"
#include "support/types.hpp"

namespace test {
namespace {

using testing::HasSubstr;

struct Zoo : WithRuntime {
    ~Zoo() override { // NOLINT(*-exception-escape)
        runtime = {};
        EXPECT_EQ(mapped_copies("zoo") + mapped_copies("farm"), 0U);
    }

    tenon::ReloadReport reload(int version) const {
        return zoo.reload(plugin_path("zoo" + std::to_string(version)));
    }

    tenon::Plugin farm = runtime.load(plugin_path("farm"));
    tenon::Plugin zoo = runtime.load(plugin_path("zoo1"));
};

TEST_F(Zoo, EveryLevelMovesAndTheObjectKeepsItsPlace) {
    const tenon::Type type = runtime.type("zoo.Dog");
    const auto dog = type.create<Speaker>({{"name", "Rex"}});
    const auto listener = runtime.create("zoo.Animal");
    const tenon::Weak weak = dog;
    runtime.root().add_child("dog", dog);
    listener.set("friend", dog);
    const tenon::Connection connection = dog.connect("barked", listener, "hear");
    const tn_class* const before = tn_object_class(dog.handle());

    const tenon::ReloadReport report = reload(2);
    EXPECT_EQ(report.moved(), 3U);
    EXPECT_TRUE(report.unmapped());
    EXPECT_EQ(weak.lock()->speak(), "Rex v2 woof");
    EXPECT_EQ(dog.get<int>("tricks"), 1) << "a stored value beats the new default";
    EXPECT_EQ(type.create().get<int>("tricks"), 2);
    EXPECT_TRUE(dog.is(type) && dog.is(runtime.type("zoo.Animal")));
    EXPECT_NE(tn_object_class(dog.handle()), before);
    EXPECT_EQ(tn_object_class(dog.handle()), tn_type_peek_class(type.handle()));
    EXPECT_EQ(listener.resolve<Speaker>("friend/puppy")->speak(), " v2");
    dog.emit(tenon::Quark("barked"), 1);
    EXPECT_EQ(listener.get<int>("heard"), 1);
    EXPECT_TRUE(reload(1).unmapped());
    EXPECT_EQ(dog->speak(), "Rex v1 woof");
}

TEST_F(Zoo, ALiveTypeKeepsItsParent) {
    tenon::Ref<> drifter = runtime.create("zoo.Drifter");
    EXPECT_FAILS(TN_MISMATCH,
                 "the parent of zoo.Drifter cannot change from tenon.Object to zoo.Animal",
                 reload(3));
    reload(2);
    EXPECT_FAILS(TN_MISMATCH, "the parent of zoo.Drifter", reload(3));
    drifter.reset();
    reload(3);
    EXPECT_TRUE(runtime.type("zoo.Drifter").is("zoo.Animal"));
    EXPECT_TRUE(runtime.create("zoo.Drifter").is(runtime.type("zoo.Drifter")));
}

TEST_F(Zoo, ASignalWithHandlersKeepsItsSignature) {
    const auto dog = runtime.create("zoo.Dog");
    tenon::Connection connection = dog.connect("barked", [](int) {});
    EXPECT_FAILS(
        TN_MISMATCH,
        "signal zoo.Dog.barked has handlers, and is void(i32) now and void(f64) in the new code",
        reload(4));
    connection.disconnect();
    EXPECT_EQ(reload(4).moved(), 2U);
}

TEST_F(Zoo, SoDoConnectedMethodsSetLinksOwnNamesAndValues) {
    const auto animal = runtime.create("zoo.Animal");

    const tenon::Ref<> bell =
        add("t.Bell", {member(TN_MEMBER_SIGNAL, "rang", "void(i32)")}).create();
    tenon::Connection connection = bell.connect("rang", animal, "hear");
    EXPECT_FAILS(TN_MISMATCH,
                 "method zoo.Animal.hear is connected to a signal, a source or a delayed call, and "
                 "is missing in the new code; add .renamed(\"hear\", new_name)",
                 reload(4));
    connection.disconnect();

    animal.set("friend", bell);
    EXPECT_FAILS(TN_MISMATCH, "link zoo.Animal.friend is set, and the new code changes it",
                 reload(4));
    animal.set("friend", nullptr);

    animal.add_child("leg_count", bell);
    EXPECT_FAILS(TN_MISMATCH, "leg_count of its own, and the new code takes that name", reload(4));
    bell.unparent();

    animal.set("heard", 7);
    EXPECT_FAILS(TN_OUT_OF_RANGE,
                 "cannot copy zoo.Animal.heard: 7 is out of range: the maximum is 5", reload(4));
    animal.set("heard", 5);
    EXPECT_EQ(reload(4).moved(), 1U);
    animal.set("friend", runtime.create("zoo.Dog"));
}

TEST_F(Zoo, APluginAddsInterfacesOnlyToItsOwnTypes) {
    const tenon::Ref<> meddler = runtime.create("zoo.Meddler");
    meddler.call("extend", "zoo.Drifter");
    EXPECT_TRUE(runtime.create("zoo.Drifter").is<Speaker>());
    EXPECT_FAILS(TN_WRONG_STATE, "only to its own types", meddler.call("extend", TN_TYPE_OBJECT));
    reload(2);
    EXPECT_FALSE(runtime.type("zoo.Drifter").is<Speaker>());
}

TEST_F(Zoo, AnHeirInAnotherPluginFollowsItsParentsReloadAndPinsIt) {
    auto goat = runtime.create<Speaker>("farm.Goat", {{"name", "Billy"}, {"horns", 2}});
    EXPECT_EQ(goat->speak(), "Billy v1 baa");
    EXPECT_TRUE(reload(2).unmapped());
    EXPECT_EQ(goat->speak(), "Billy v2 baa");
    EXPECT_EQ(runtime.create<Speaker>("farm.Goat")->speak(), " v2 baa");

    EXPECT_EQ(farm.reload().moved(), 1U);
    EXPECT_EQ(goat.get<int>("horns"), 2);
    EXPECT_THAT(zoo.unload().text(),
                HasSubstr("held by the type farm.Goat, which inherits its code"));
    farm.unload();
    EXPECT_EQ(goat->speak(), "Billy v2 baa");
    goat.reset();
    EXPECT_EQ(mapped_copies("zoo") + mapped_copies("farm"), 0U);
}

TEST_F(Zoo, AnHeirInTheHostFollowsItToo) {
    const tenon::Type pet = add("t.Pet", {parent("zoo.Dog")});
    reload(2); // Nothing has used the heir yet.
    EXPECT_EQ(pet.create<Speaker>()->speak(), " v2 woof");
    EXPECT_TRUE(reload(1).unmapped()); // It has a class, but no objects.
    const auto rex = pet.create<Speaker>({{"name", "Rex"}});
    EXPECT_EQ(rex->speak(), "Rex v1 woof");
    EXPECT_TRUE(reload(2).unmapped());
    EXPECT_EQ(rex->speak(), "Rex v2 woof");
    EXPECT_TRUE(rex.is(pet));
}

TEST_F(Zoo, AnObjectStaysIfALevelWithStateIsNotReloadable) {
    add("test.HostBase", {sized(TN_MEMBER_STATE, 8)});
    const tenon::Ref<> tamed = runtime.create("zoo.Tamed");
    EXPECT_THAT(reload(2).text(),
                HasSubstr("version 1 is held by 1 zoo.Tamed object; an object moves only if its "
                          "type is reloadable in both versions"));
}

TEST_F(Zoo, AnObjectThatStaysLosesNoProperty) {
    add("test.HostBase", {sized(TN_MEMBER_STATE, 8)});
    const tenon::Ref<> tamed = runtime.create("zoo.Tamed", {{"treats", 3}});
    reload(3);
    EXPECT_EQ(tamed.get<int>("treats"), 3);
}

TEST_F(Zoo, ARestoreHookOfAParentInTheHostMayTakeAPropertyThatIsDropped) {
    const auto restore = [](void*, tn_saved* saved) {
        tn_value treats{};
        if (tn_saved_take(saved, "treats", &treats)) note(std::to_string(treats.as.i));
    };
    add("test.HostBase", {code(TN_MEMBER_RESTORE, restore)});
    const tenon::Ref<> tamed = runtime.create("zoo.Tamed", {{"treats", 3}});
    reload(3);
    EXPECT_EQ(take_log(), Log{"3"});
    EXPECT_EQ(tamed.get<int>("rewards"), 0);
}

TEST_F(Zoo, TwoPluginsMayNotInheritFromEachOther) {
    EXPECT_TRUE(runtime.create("farm.Goat"));
    EXPECT_FAILS(TN_WRONG_STATE, "two plugins would inherit code from each other",
                 runtime.create("zoo.Mutual"));
}

struct BarnClass {
    tn_class base;
    void (*tell)(const char*);
};

TEST_F(Zoo, OnlyACountedClassPinsItsPlugin) {
    const tn_class* klass = nullptr;
    ok(tn_type_retain_class, runtime.type("farm.Barn").handle(), &klass);
    const_cast<BarnClass*>(reinterpret_cast<const BarnClass*>(klass))->tell =
        [](const char* event) { note(event); };
    EXPECT_THAT(farm.unload().text(), HasSubstr("held by 1 reference to the class of farm.Barn"));
    EXPECT_EQ(take_log(), Log{});
    tn_class_release(klass);
    EXPECT_EQ(take_log(), Log{"finalised"});
    EXPECT_EQ(mapped_copies("farm"), 0U);

    runtime.create("zoo.Dog");
    EXPECT_NE(tn_type_peek_class(runtime.type("zoo.Dog").handle()), nullptr);
    EXPECT_TRUE(zoo.unload().unmapped());
}

struct Quiet : Speaker {
    std::string speak() const override { return "a quiet " + tenon::self().type_name(); }
    int legs() const override { return 0; }
};

TEST_F(Zoo, AnInterfaceThatTheHostAddsSurvivesReloads) {
    runtime.type("zoo.Drifter").add_interface<Speaker, Quiet>();
    for (const int version : {2, 1}) {
        EXPECT_EQ(runtime.create<Speaker>("zoo.Drifter")->speak(), "a quiet zoo.Drifter");
        EXPECT_TRUE(reload(version).unmapped());
    }
    EXPECT_TRUE(runtime.type("zoo.Drifter").is<Speaker>());
}

} // namespace
} // namespace test
