// Objects with several levels, in C++.
#include <stdexcept>

#include "plugins/zoo.hpp"
#include "support/types.hpp"

namespace test {
namespace {

using Inheritance = WithRuntime;

char failing_level = 0;

template <char Name> struct Stage {
    Stage() {
        if (failing_level == Name) throw std::runtime_error("no good");
        WithRuntime::note(std::string{'+', Name, ' '} + tenon::self_type().name());
    }
    ~Stage() { WithRuntime::note({'-', Name}); }
    void ready() {
        WithRuntime::note(std::string{Name} + (tenon::self() ? " ready" : " has no self"));
    }
};

template <char Name> constexpr auto stage(const char* name) {
    return tenon::type<Stage<Name>>(name).template on_post_init<&Stage<Name>::ready>();
}

struct Stages : WithRuntime {
    Stages() {
        failing_level = 0;
        runtime.add_type(stage<'c'>("C").extends("B"));
        runtime.add_type(stage<'b'>("B").extends("A").link("friend"));
        runtime.add_type(stage<'a'>("A"));
    }
};

TEST_F(Stages, BuildRootFirstSeeingTheFinalTypeAndDieLeafFirst) {
    tenon::Ref<> object = runtime.create("C");
    EXPECT_EQ(take_log(), (Log{"+a C", "+b C", "+c C", "a ready", "b ready", "c ready"}));
    object.reset();
    EXPECT_EQ(take_log(), (Log{"-c", "-b", "-a"})) << "it began with one reference";
}

TEST_F(Stages, AFailedConstructorDestroysOnlyWhatWasBuilt) {
    failing_level = 'c';
    EXPECT_FAILS(TN_FAILED, "cannot create C: no good", runtime.create("C"));
    EXPECT_EQ(take_log(), (Log{"+a C", "+b C", "-b", "-a"}));
}

TEST_F(Stages, ChildrenAndLinksGoBeforeTheDestructorsRun) {
    runtime.add_type(stage<'x'>("X"));
    runtime.add_type(stage<'y'>("Y"));
    runtime.add_type(stage<'z'>("Z"));
    tenon::Ref<> object = runtime.create("B");
    object.add_child("older", runtime.create("X"));
    object.add_child("newer", runtime.create("Y"));
    object.set("friend", runtime.create("Z"));
    take_log();
    object.reset();
    EXPECT_EQ(take_log(), (Log{"-y", "-x", "-z", "-b", "-a"}));
}

TEST_F(Inheritance, AFailedPostInitLeavesNoObject) {
    struct Late : Stage<'l'> {
        void refuse() { throw std::runtime_error("too late"); }
    };
    failing_level = 0;
    EXPECT_FAILS(TN_FAILED, "cannot create L: too late",
                 runtime.add_type(tenon::type<Late>("L").on_post_init<&Late::refuse>()).create());
    EXPECT_EQ(take_log(), (Log{"+l L", "-l"}));
}

TEST_F(Inheritance, AFailedSettingUndoesWhatPostInitAttached) {
    struct Eager : Stage<'e'> {
        void attach() {
            tenon::Runtime::current().root().add_child("eager", tenon::self());
            tenon::self().connect<tenon::Notify>([this] { attach(); }).detach();
        }
    };
    failing_level = 0;
    EXPECT_FAILS(TN_NOT_FOUND, "no property typo",
                 runtime.add_type(tenon::type<Eager>("E").on_post_init<&Eager::attach>())
                     .create({{"typo", 1}}));
    EXPECT_EQ(take_log(), (Log{"+e E", "-e"}));
}

TEST_F(Inheritance, ADestructorsErrorGoesToTheErrorHandler) {
    runtime.set_error_handler([](std::uint32_t status, std::string_view message) {
        note(std::to_string(status) + " " + std::string(message));
    });
    add("t.Noisy",
        {code(TN_MEMBER_DESTRUCTOR, [](void*) { tn_raise(tn_error_new(TN_SYSTEM, "disk full")); })})
        .create();
    EXPECT_EQ(take_log(), Log{"13 t.Noisy: disk full"});
}

struct Beast : Speaker {
    Beast() { WithRuntime::note("+beast"); }
    ~Beast() override { WithRuntime::note("-beast"); }
    std::string speak() const override { return "..."; }
    int legs() const override { return leg_count; }
    virtual int weight() const = 0;

    int leg_count = 4;
};

struct Cat : Beast {
    std::string speak() const override { return "miaow"; }
    int weight() const override { return 3; }
};

struct Ballast {
    virtual ~Ballast() = default;
    char filler[40] = {};
};

struct Lion : Ballast, Cat {
    std::string speak() const override { return Cat::speak() + ", loudly"; }
    int weight() const override { return 190; }
};

constexpr auto beast = tenon::abstract_type<Beast>("t.Beast")
                           .implements<Speaker>()
                           .property<&Beast::leg_count>("leg_count")
                           .method<&Beast::weight>("weight");
constexpr auto cat = tenon::type<Cat>("t.Cat").extends(beast);

TEST_F(Inheritance, ACppBaseIsPartOfItsHeirAndVirtualsReachTheHeir) {
    runtime.add_type(tenon::type<Lion>("t.Lion").extends(cat));
    runtime.add_type(cat);
    runtime.add_type(beast);
    EXPECT_EQ(runtime.create<Speaker>("t.Cat")->speak(), "miaow");
    take_log();
    auto lion = runtime.create<Speaker>("t.Lion", {{"leg_count", 3}});
    EXPECT_EQ(lion->speak(), "miaow, loudly");
    EXPECT_EQ(lion->legs(), 3);
    EXPECT_EQ(lion.call("weight").as<int>(), 190);
    EXPECT_EQ(lion.call("t.Cat.speak").as<std::string>(), "miaow");
    EXPECT_TRUE(lion.is("t.Beast"));
    lion.reset();
    EXPECT_EQ(take_log(), (Log{"+beast", "-beast"}));
}

TEST_F(Inheritance, AnAbstractCppClassNeedsACppHeir) {
    runtime.add_type(beast);
    EXPECT_FAILS(TN_WRONG_TYPE, "derive from it in C++",
                 add("t.Stray", {parent("t.Beast")}).create());
}

struct Kitten {
    std::string speak() const { return "tiny " + tenon::inherited<Speaker>("t.Cat")->speak(); }
    int weight() const { return tenon::self().call("t.Cat.weight").as<int>() - 2; }
    double wrong() const { return 0; }
};

TEST_F(Inheritance, AnHeirByNameOverridesSomeMethodsAndChainsUp) {
    runtime.add_type(beast);
    runtime.add_type(cat);
    const auto heir = [](const char* name) { return tenon::type<Kitten>(name).extends("t.Cat"); };
    const auto kitten = runtime
                            .add_type(heir("t.Kitten")
                                          .overrides<&Kitten::speak>("speak")
                                          .overrides<&Kitten::weight>("weight"))
                            .create<Speaker>();
    EXPECT_EQ(kitten->speak(), "tiny miaow");
    EXPECT_EQ(kitten.call("speak").as<std::string>(), "tiny miaow");
    EXPECT_EQ(kitten.call("weight").as<int>(), 1);
    EXPECT_EQ(kitten->legs(), 4);
    EXPECT_EQ(runtime.create<Speaker>("t.Cat")->speak(), "miaow");

    EXPECT_FAILS(TN_NOT_FOUND, "t.A (the host): it overrides a method spaek, but inherits none",
                 runtime.add_type(heir("t.A").overrides<&Kitten::speak>("spaek")).create());
    EXPECT_FAILS(TN_MISMATCH, "method legs is f64() here and i32() in what it replaces",
                 runtime.add_type(heir("t.B").overrides<&Kitten::wrong>("legs")).create());
    EXPECT_FAILS(TN_ALREADY_EXISTS, "it inherits a method weight; list it as an override",
                 runtime.add_type(heir("t.C").method<&Kitten::weight>("weight")).create());
    EXPECT_FAILS(TN_ALREADY_EXISTS, "it inherits a property leg_count from t.Beast",
                 runtime.add_type(heir("t.D").property<&Kitten::weight>("leg_count")).create());
}

} // namespace
} // namespace test
